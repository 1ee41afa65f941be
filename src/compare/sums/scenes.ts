import type { HyperSpec } from "../../contract/hyper.js";
import type { Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { splittingMethod } from "../../optimizers/methods/splitting.js";
import { fixedInstance } from "../../problems/parts/fixed-instance.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { ownSettings } from "../../subjects/settings.js";
import { sumSettingsFor } from "../../subjects/sum-claims.js";
import { pathOn, type Scene, type SumPath, sceneAt } from "./path.js";

const PROBE_STEPS = 2;

/** The classes that the subject's claims name, and those that suit its algorithm, with its step drawn if it has one. */
export function scenesOf(subject: ResolvedSubject): Scene[] {
  const { classes = [], steps } = splittingMethod(subject.algorithm) ?? {};
  const drawn: HyperSpec = steps && !("learningRate" in ownSettings(subject)) ? { learningRate: steps } : {};
  const all: Scene[] = [
    ...classes.map((name) => ({ class: name, hyper: sumSettingsFor(subject, name, drawn) })),
    ...subject.sumClaims,
  ];
  return all.filter((scene, i) => all.findIndex((other) => other.class === scene.class) === i);
}

/** A short run on a fixed problem. There is none if the code throws, as it may on a class that lacks what it asks for. */
export function probeOn(subject: Subject, scene: Scene, steps = PROBE_STEPS, index = 0): SumPath | undefined {
  const setting = sceneAt(scene, steps);
  return tryRunning(() => pathOn(subject, setting, fixedInstance(setting, index)));
}

/**
 * The scenes for which the code is written: it runs on them, and asks something of each part. Code that is written for
 * none is held to the first on which it runs, or else to the first of all, where its fault will show.
 */
export function ownScenes(subject: ResolvedSubject): Scene[] {
  const scenes = scenesOf(subject);
  const paths = scenes.map((scene) => probeOn(subject, scene));
  const written = scenes.filter((scene, i) => {
    const { parts, terms } = sceneAt(scene, 1);
    const asked = paths[i]?.exchanges.flatMap(({ call }) => (call.oracle === "start" ? [] : terms[call.term].part));
    return new Set(asked).size === parts.length;
  });
  return written.length > 0 ? written : [scenes[Math.max(0, paths.findIndex(Boolean))]];
}
