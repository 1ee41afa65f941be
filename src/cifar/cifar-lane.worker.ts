// Runs as a child process: trains the runs that it is sent, one after another, until it is ended.
import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { messageOf } from "../math/input-error.js";
import { divertOutput } from "../subjects/output.js";
import { pickSubject } from "../subjects/target.js";
import { OPENERS } from "./backends/openers.js";
import type { Dataset } from "./data/dataset.js";
import type { Briefing, Order, Report } from "./lanes.js";
import { PIXELS } from "./models.js";
import { withRules } from "./rules.js";
import { train } from "./train.js";

const PROGRESS_MS = 100;

const messages = on(process, "message");
const receive = async <T>(): Promise<T> => (await messages.next()).value[0];
const report = (message: Report): void => void process.send?.(message, undefined, {}, () => {});

async function readData({ label, labels }: Briefing): Promise<Dataset> {
  const pixels = new Uint8Array((label.train + label.test) * PIXELS);
  let at = 0;
  for await (const chunk of process.stdin) {
    pixels.set(chunk, at);
    at += chunk.length;
  }
  if (at !== pixels.length) throw new Error("The images did not all reach a worker.");
  return {
    label,
    train: { pixels: pixels.subarray(0, label.train * PIXELS), labels: labels[0] },
    test: { pixels: pixels.subarray(label.train * PIXELS), labels: labels[1] },
  };
}

async function serve(briefing: Briefing): Promise<never> {
  const [data, backend] = await Promise.all([readData(briefing), OPENERS[briefing.backend]()]);
  return withRules(briefing.rules, async (subjects) => {
    report({ ready: backend.device });
    let reported = -Infinity;
    for (;;) {
      const { spec, checkpoint } = await receive<Order>();
      const result = await train(spec, {
        subject: pickSubject(subjects, spec.optimizer),
        data,
        backend,
        checkpoint,
        onBatch(epochs) {
          if (performance.now() - reported < PROGRESS_MS) return;
          reported = performance.now();
          report({ epochs });
        },
        onEpoch: (history) => report({ history }),
        warn: (warning) => report({ warning }),
      });
      report({ result });
    }
  });
}

// Ctrl-C is for the parent, which may want to go on. Another thread watches for its end, since a step may hang.
process.on("SIGINT", () => {});
const watch = `setInterval(() => process.ppid === ${Number(process.argv[2])} || process.kill(process.pid, "SIGKILL"), 100)`;
new Worker(watch, { eval: true });
divertOutput();
await serve(await receive<Briefing>()).catch((error) =>
  report({ fault: { name: error?.name, message: messageOf(error), stack: error?.stack } }),
);
