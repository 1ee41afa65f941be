// Runs as a process of its own. A program is started in a new process group, so that all it starts can be ended with
// it, but then Ctrl-C does not reach it. This passes Ctrl-C on, and ends the group if ratecheck itself is killed.
import { writeSync } from "node:fs";

const group = Number(process.argv[2]);

function reap(): void {
  try {
    process.kill(-group, "SIGKILL");
  } finally {
    process.exit();
  }
}

process.stdin.on("close", reap).resume();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
  process.on(signal, () => {
    try {
      writeSync(1, "interrupted");
    } finally {
      reap();
    }
  });
}
