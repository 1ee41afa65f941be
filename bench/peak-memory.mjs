// For `node --import`: prints the process's peak memory in KB as its last line.
import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) process.on("exit", () => writeSync(1, `\n${process.resourceUsage().maxRSS}`));
