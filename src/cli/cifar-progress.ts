import type { CifarEvent } from "../cifar/index.js";
import { describeRun, type RunSpec } from "../cifar/run.js";
import { describeData, describeDevice } from "../cifar/table.js";

const REDRAW_MS = 200;

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** A line for each epoch and, on a terminal, a status line that is redrawn in place. */
export function progressPrinter(stream: NodeJS.WriteStream): (event: CifarEvent) => void {
  let runs: readonly RunSpec[] = [];
  let [left, drawn, downloading] = ["", 0, false];
  const clear = stream.isTTY ? "\r\x1b[K" : "";
  const print = (line: string): void => void stream.write(`${clear}${line}\n`);
  const status = (line: string): void => {
    if (!stream.isTTY || performance.now() - drawn < REDRAW_MS) return;
    drawn = performance.now();
    stream.write(clear + line.slice(0, stream.columns - 1));
  };
  const label = (run: number): string => `[${run + 1}/${runs.length}] ${describeRun(runs[run])}`;
  return (event) => {
    switch (event.kind) {
      case "warning":
        return print(event.message);
      case "download":
        if (!downloading) print("Downloading CIFAR-10.");
        downloading = true;
        return status(`${Math.round(event.received / 1e6)} of ${Math.round(event.total / 1e6) || "?"} MB`);
      case "start":
        runs = event.runs;
        print(`Back end: ${describeDevice(event.device)}\nData: ${describeData(event.data)}`);
        return print(`Checkpoints are in ${event.folder}. If this is interrupted, the same command resumes it.`);
      case "workers":
        return event.count > 1 ? print(`Training ${event.count} runs at a time.`) : undefined;
      case "batch":
        left = `up to ${duration(event.secondsLeft)} left`;
        return status(`${label(event.run)}: ${event.epochs.toFixed(2)} epochs, ${left}`);
      case "epoch": {
        const { length } = event.history;
        const { loss, validationLoss, validationAccuracy } = event.history[length - 1];
        const validation = `validation ${validationLoss.toFixed(3)}, accuracy ${validationAccuracy.toFixed(3)}`;
        return print(`${label(event.run)}: epoch ${length}, loss ${loss.toFixed(3)}, ${validation}; ${left}`);
      }
      case "run": {
        const { testAccuracy, history } = event.result;
        const outcome =
          testAccuracy === null
            ? `diverged in epoch ${history.length + 1}`
            : `test accuracy ${testAccuracy.toFixed(4)}`;
        return print(`${label(event.run)}: ${outcome}`);
      }
      case "saved":
        return print(`Results are in ${event.path}.`);
    }
  };
}
