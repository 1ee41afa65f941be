// Runs as a child process of `hashSources`: loads a target and takes a few steps with each subject, which may import
// something only then.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { runInNewContext } from "node:vm";
import { statIfAny } from "../contract/stat.js";
import type { Subject } from "../contract/subject.js";
import { probePath, probeRun } from "./probe.js";
import type { ResolvedSubject } from "./resolved.js";
import { isPythonTarget, loadTarget, openTarget, type TargetOptions } from "./target.js";
import { chainOf } from "./transport/index.js";
import { DEFAULT_TIMEOUT } from "./transport/launch.js";

const STEPS = 3;
const [target, settings] = process.argv.slice(2);
const options: TargetOptions = JSON.parse(settings);

/** A program in another language logs nothing, so its files are read for it: all that its command names. */
function readCommand({ command }: Subject): void {
  for (const word of Array.isArray(command) ? command : []) {
    const path = resolve(dirname(target), `${word}`);
    if (statIfAny(path)?.isFile() && path !== process.execPath) readFileSync(path);
  }
}

function takeSteps(subject: ResolvedSubject): void {
  const { class: name = "smooth-strongly-convex", hyper = subject.hyper ?? {} } = subject.claims.at(0) ?? {};
  const work = (): void => {
    probePath(subject, probeRun(name, hyper, STEPS));
  };
  try {
    runInNewContext("work()", { work }, { timeout: Math.ceil(1000 * STEPS * (options.timeout ?? DEFAULT_TIMEOUT)) });
  } catch {
    // The checks report a subject that cannot be run.
  }
  if (subject.reference) takeSteps(subject.reference);
}

if (!isPythonTarget(target)) (await loadTarget(target)).flatMap(chainOf).forEach(readCommand);
const { entries, close } = await openTarget(target, options);
writeFileSync(join(process.env.RATECHECK_READS as string, "loaded"), "");
for (const entry of entries) {
  if ("subject" in entry) takeSteps(entry.subject);
}
await close();
process.exit();
