// A thread of each worker process, which goes on when a subject blocks the main one. It tells the parent whether the
// subject is making progress. A write fails once the parent is gone, however it went, and then so must the worker.
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { progressMeter, TICK_MS } from "../../execute/heartbeat.js";
import { killTree, processTree } from "../../subjects/process-tree.js";

const { signs, channel } = workerData as { signs: Int32Array; channel: number };
const progressed = progressMeter(signs);

setInterval(() => {
  try {
    writeSync(channel, progressed() ? "+" : "-");
  } catch {
    killTree(processTree(process.pid));
  }
}, TICK_MS);
