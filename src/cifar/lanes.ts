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
  | { ready: Device }
  | { epochs: number }
  | { history: readonly Epoch[] }
  | { warning: string }
  | { result: RunResult }
  | { fault: Pick<Error, "name" | "message" | "stack"> };

export interface Worker {
  /** Resolves once it has the images, which flow only while this process is idle, and is on the same device. */
  ready: Promise<Lane>;
  /** Resolves once it is gone. */
  end(): Promise<unknown>;
}

export function startWorker(rules: RuleOptions, device: Device, { label, train, test }: Dataset): Worker {
  const child = fork(packagePath("dist", "cifar-lane.worker.js"), [`${process.pid}`], {
    stdio: ["pipe", 2, 2, "ipc"],
    serialization: "advanced",
    execArgv: [],
  });
  const ended = once(child, "exit").then(([status, name]) => name ?? `exit status ${status}`, String);

  /** Passes each report to `hear`, until that returns an answer. `lost` words the fault if the worker ends first. */
  const ask = <T>(
    message: Briefing | Order,
    hear: (report: Report) => T | undefined,
    lost: (how: string) => string,
  ): Promise<T> =>
    new Promise((resolve, reject) => {
      child.removeAllListeners("message").on("message", (report: Report) => {
        try {
          if ("fault" in report) throw Object.assign(new InputError(report.fault.message), report.fault);
          const answer = hear(report);
          if (answer) resolve(answer);
        } catch (error) {
          reject(error);
        }
      });
      ended.then((how) => reject(new InputError(lost(how))));
      child.send(message, () => {}); // A write fails only to a worker that has ended.
    });

  const lane: Lane = (spec, checkpoint, { onBatch, onEpoch, warn }) => {
    const hear = (report: Report): RunResult | undefined => {
      if ("epochs" in report) onBatch?.(report.epochs);
      if ("history" in report) onEpoch?.(report.history);
      if ("warning" in report) warn?.(report.warning);
      return "result" in report ? report.result : undefined;
    };
    const advice = "If memory ran out, give fewer --workers; the same command then resumes its runs.";
    return ask(
      { spec, checkpoint },
      hear,
      (how) => `A worker ended (${how}) while it trained ${spec.optimizer}. ${advice}`,
    );
  };
  const greet = (report: Report): Lane | undefined => {
    if (!("ready" in report)) return undefined;
    if (report.ready.name !== device.name) throw new InputError(`It found another device, ${report.ready.name}.`);
    return lane;
  };

  const briefing: Briefing = { rules, backend: device.backend, label, labels: [train.labels, test.labels] };
  child.stdin?.on("error", () => {}).write(train.pixels);
  child.stdin?.end(test.pixels);
  return {
    ready: ask(briefing, greet, (how) => `It ended (${how}).`),
    end() {
      child.kill("SIGKILL");
      return ended;
    },
  };
}
