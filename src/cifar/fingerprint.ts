import { createHash } from "node:crypto";
import type { Hyper } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import { execute } from "../execute/execute.js";
import { probeRun } from "../subjects/probe.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { RunSpec } from "./run.js";

const PROBE_STEPS = 200;

export function digestOf(data: unknown): string {
  return createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, 16);
}

/**
 * Changes with the optimizer's text, its first steps or the hash of its `sources`, so that a run is not resumed with
 * other code than it began with. The steps show nothing if it draws unseeded numbers.
 */
export function codeFingerprint(subject: Subject, spec: RunSpec, sources?: string): string {
  // The version stands for a built-in's code. Its loop would run slower for having seen the probe's float64 gradients.
  if (isBuiltIn(subject)) return subject.name;
  const hyper = { ...spec.hyper, learningRate: spec.learningRate } as Hyper;
  const behaviour = (): string => {
    try {
      return digestOf(execute(subject, { ...probeRun("smooth", {}, PROBE_STEPS), hyper }).rows.at(-1));
    } catch {
      return "threw"; // Training says why, if it throws there too.
    }
  };
  const first = behaviour();
  return digestOf([sources, String(subject.create), first === behaviour() && first]);
}
