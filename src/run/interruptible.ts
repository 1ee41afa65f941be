import { runInNewContext } from "node:vm";

/**
 * Runs synchronous work that Ctrl-C may cut short, even in a loop that never ends, and says whether it finished.
 * A signal handler cannot do this: it waits for the event loop.
 */
export function runUntilInterrupted(work: () => void): boolean {
  try {
    runInNewContext("work()", { work }, { breakOnSigint: true, displayErrors: false });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") return false;
    throw error;
  }
}
