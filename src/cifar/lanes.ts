import { fork } from "node:child_process";
import { once } from "node:events";
import { packagePath } from "../contract/package.js";
import { InputError } from "../math/input-error.js";
import type { Device } from "./backends/backend.js";
import type { Dataset } from "./data/dataset.js";
import type { RuleOptions } from "./rules.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import type { Training } from "./train.js";

export type Listeners = Pick<Training, "onBatch" | "onEpoch" | "warn">;

/** A process that trains one run at a time. */
export type Lane = (spec: RunSpec, checkpoint: string, listeners: Listeners) => Promise<RunResult>;

/** A worker's first message. The pixels follow on its standard input, which saves two copies of them. */
export interface Briefing {
  rules: RuleOptions;
  backend: Device["backend"];
  label: Dataset["label"];
  labels: [train: Uint8Array, test: Uint8Array];
}
export type Order = { spec: RunSpec; checkpoint: string };
export type Report =
  | { epochs: number }
  | { history: readonly Epoch[] }
  | { warning: string }
  | { result: RunResult }
  | { fault: string; isInput: boolean };

export interface Worker {
  lane: Lane;
  /** Resolves once it has the images. They flow only while this process is idle. */
  fed: Promise<unknown>;
  /** Resolves once it is gone. */
  end(): Promise<unknown>;
}

export function startWorker(rules: RuleOptions, { backend }: Device, { label, train, test }: Dataset): Worker {
  const child = fork(packagePath("dist", "cifar-lane.worker.js"), {
    stdio: ["pipe", "inherit", "inherit", "ipc"],
    serialization: "advanced",
    execArgv: [],
  });
  const ended = once(child, "exit").then(([status, name]) => name ?? `exit status ${status}`, String);
  // A write fails only to a worker that has ended, which `ended` reports.
  const send = (message: Briefing | Order): boolean => child.send(message, () => {});
  send({ rules, backend, label, labels: [train.labels, test.labels] });
  child.stdin?.on("error", () => {}).write(train.pixels);
  const fed = new Promise((resolve) => child.stdin?.end(test.pixels).on("close", resolve));

  const lane: Lane = (spec, checkpoint, { onBatch, onEpoch, warn }) =>
    new Promise((resolve, reject) => {
      const hear = (report: Report): void => {
        if ("epochs" in report) onBatch?.(report.epochs);
        else if ("history" in report) onEpoch?.(report.history);
        else if ("warning" in report) warn?.(report.warning);
        else if ("result" in report) resolve(report.result);
        else throw report.isInput ? new InputError(report.fault) : new Error(report.fault);
      };
      child.removeAllListeners("message").on("message", (report: Report) => {
        try {
          hear(report);
        } catch (error) {
          reject(error);
        }
      });
      const advice = "If memory ran out, give fewer --workers; the same command then resumes its runs.";
      ended.then((how) =>
        reject(new InputError(`The worker that trained ${spec.optimizer} ended (${how}). ${advice}`)),
      );
      send({ spec, checkpoint });
    });
  const end = (): Promise<unknown> => {
    child.kill("SIGKILL");
    return ended;
  };
  return { lane, fed, end };
}
