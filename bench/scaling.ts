// Time and peak memory of `check` against the number of workers, runs, steps and dimensions.
import { CLI, timeProcess } from "./timing.js";

const REPORT_MEMORY = new URL("peak-memory.mjs", import.meta.url).href;

function measure(...args: string[]): { seconds: number; text: string } {
  const { seconds, stdout } = timeProcess([process.execPath, "--import", REPORT_MEMORY, CLI, ...args], { repeats: 1 });
  return {
    seconds,
    text: `${seconds.toFixed(2)} s, ${Math.round(Number(stdout.trim().split("\n").at(-1)) / 1024)} MB in the main process`,
  };
}

function compare(label: string, common: string[], flag: string, values: [number, number]): void {
  const [first, second] = values.map((value) => measure(...common, flag, String(value)));
  console.log(
    `${label} ${values[0]}: ${first.text}; ${values[1]}: ${second.text}; ${(second.seconds / first.seconds).toFixed(2)} times as long`,
  );
}

const bound = ["check", "nesterov", "--class", "smooth-convex", "--bound", "2 L R^2 / (t + 1)^2"];
const single = [...bound, "--workers", "1"];
console.log(`--help: ${measure("--help").text}`);
for (const name of ["gd", "nesterov", "adam"]) console.log(`check ${name}: ${measure("check", name).text}`);
console.log(`check, the whole catalogue: ${measure("check").text}`);
compare("workers", [...bound, "--runs", "60000"], "--workers", [2, 1]);
compare("runs", single, "--runs", [1000, 10_000]);
compare("steps", [...single, "--runs", "20", "--dimension", "8"], "--steps", [10_000, 100_000]);
compare("dimension", [...single, "--runs", "20", "--steps", "200"], "--dimension", [1000, 10_000]);
