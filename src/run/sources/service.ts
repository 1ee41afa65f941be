import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { probeOn, scenesOf } from "../../compare/sums/scenes.js";
import { statIfAny } from "../../contract/stat.js";
import { probePath, probeRun } from "../../subjects/probe.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { runsOnlyOnSums } from "../../subjects/sum-claims.js";
import { isPythonTarget, loadTarget, pickSubject, subjectOf } from "../../subjects/target.js";
import { chainOf } from "../../subjects/transport/index.js";
import type { Service } from "../executor/service.js";

const STEPS = 3;

/** A program in another language logs nothing, so its files are read for it: all that its command names. */
async function readCommands(target: string): Promise<void> {
  for (const { command } of isPythonTarget(target) ? [] : (await loadTarget(target)).flatMap(chainOf)) {
    for (const word of Array.isArray(command) ? command : []) {
      const path = resolve(dirname(target), `${word}`);
      if (statIfAny(path)?.isFile() && path !== process.execPath) readFileSync(path);
    }
  }
}

function takeSteps(subject: ResolvedSubject): void {
  const { class: name = "smooth-strongly-convex", hyper = subject.hyper ?? {} } = subject.claims.at(0) ?? {};
  try {
    if (!runsOnlyOnSums(subject)) probePath(subject, probeRun(name, hyper, STEPS));
    for (const scene of scenesOf(subject)) probeOn(subject, scene, STEPS);
  } catch {
    // The checks report a subject that cannot be run.
  }
  if (subject.reference) takeSteps(subject.reference);
}

/** Loads a target and takes a few steps with a subject, which may import something only then. */
export const sourcesService: Service<undefined, { takeSteps(name: string): void }> = {
  worker: "sources",
  async open({ entries, target }) {
    await readCommands(target as string);
    return { takeSteps: (name) => takeSteps(subjectOf(pickSubject(entries, name))) };
  },
};
