// A thread that stops a subject that was given in code. A `node:vm` timeout would limit a whole job, and so stop a slow
// subject as well as a hung one; the inspector can wait until no step has been finished for a time.
import { Session } from "node:inspector";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { progressMeter, TICK_MS } from "../../execute/heartbeat.js";

/**
 * Node aborts if the stack is unwound while it believes that a promise's callback is still running. It forgets that
 * when it handles an uncaught error, so it is given one to handle, which the program's own listeners must not hear of.
 * A capture callback would do for that, but none can be set once `node:domain` is loaded, as it is in the REPL.
 */
const LEAVE_CALLBACKS = `{
  const { emit } = process;
  process.emit = () => true;
  try {
    process._fatalException(new Error("A subject is being stopped."));
  } finally {
    process.emit = emit;
  }
}`;

const port = parentPort as MessagePort;
const progressed = progressMeter(workerData as Int32Array);
let watch: NodeJS.Timeout | undefined;

// Each message is the limit in seconds from now on, or 0 for none.
port.on("message", (limit: number) => {
  clearInterval(watch);
  if (limit === 0) return;
  let ticks = 0;
  watch = setInterval(() => {
    ticks = progressed() ? 0 : ticks + 1;
    if (ticks * TICK_MS <= 1000 * limit) return;
    ticks = 0;
    const session = new Session();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: LEAVE_CALLBACKS });
    session.post("Runtime.terminateExecution", () => {
      session.disconnect();
      port.postMessage("stopped");
    });
  }, TICK_MS);
});
