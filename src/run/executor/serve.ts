import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { packagePath } from "../../contract/package.js";
import { vitalSigns } from "../../execute/heartbeat.js";
import { messageOf } from "../../math/input-error.js";
import { divertOutput } from "../../subjects/output.js";
import { trapExits } from "./exit-trap.js";
import { type Call, openSession, type Service, SubjectStopped, type WorkerInit } from "./service.js";

/** The file descriptor on which a worker's monitor thread writes. */
export const MONITOR_CHANNEL = 4;

export type Request = WorkerInit | Call | "close";

/** Each request is answered by `started`, any number of events, and then a result or a fault. */
export type Reply =
  | { kind: "started" }
  | { kind: "event" | "result"; value: unknown }
  | { kind: "fault"; name: string; message: string; stack?: string; stopped: boolean };

/** The main program of a worker process. It answers requests, one at a time, until it is killed. */
export async function serve<Init, Api>(service: Service<Init, Api>): Promise<void> {
  const workerData = { signs: vitalSigns, channel: MONITOR_CHANNEL };
  new Worker(packagePath("dist", "monitor.worker.js"), { workerData });
  const requests = on(process, "message");
  const send = (process.send as (reply: Reply, done: () => void) => void).bind(process);
  // A write fails only when the parent is gone, which the monitor sees to.
  const reply = (message: Reply): void => send(message, () => {});
  process.send = undefined;

  // Slurm signals every process of a task. What to do about it is for the parent to decide.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
  // A subject's steps are synchronous, so what it throws from a timer is no part of any finding.
  process.on("uncaughtException", () => {});
  process.once("uncaughtException", (error) => {
    console.error(`A subject threw outside its steps, which is ignored: ${messageOf(error)}`);
  });
  divertOutput();

  const answer = async (work: () => Promise<unknown>): Promise<void> => {
    reply({ kind: "started" });
    try {
      reply({ kind: "result", value: await work() });
    } catch (error) {
      const { name = "Error", stack } = Object(error) as Partial<Error>;
      reply({ kind: "fault", name, message: messageOf(error), stack, stopped: error instanceof SubjectStopped });
    }
  };
  const [init] = (await requests.next()).value;
  await trapExits(async () => {
    const session = openSession(service as Service<unknown, unknown>, init);
    await answer(() => session.ready);
    for await (const [request] of requests) {
      await answer(() =>
        request === "close" ? session.close() : session.call(request, (value) => reply({ kind: "event", value })),
      );
    }
  });
}
