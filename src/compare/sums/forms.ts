// Code can be a splitting method and still differ from the built-in: it may have its step written into it, take the two
// parts in the other order, or yield another of the method's points as its x.

import type { HyperSpec } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { norm, squaredDistance } from "../../math/vector.js";
import { type SplittingMethod, splittingMethod } from "../../optimizers/methods/splitting.js";
import { fixedInstance } from "../../problems/parts/fixed-instance.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { driftAfter, type Pairing, partingOf, pathOn, type Scene, type SumPath, sceneAt } from "./path.js";
import { probeOn } from "./scenes.js";

export interface Form {
  /** The step that is written into the code, as a number or as a multiple of 1/L. */
  step?: number | string;
  isSwapped: boolean;
  /** The built-in's settings that make it this form. */
  variant: HyperSpec;
  /** Which of the built-in's points the code yields as x. */
  pairing: Pairing;
  /** Maps each of the built-in's points that the code yields in the same step to the code's name for it. */
  names: Map<string, string>;
  /** The code followed the built-in in this form on every probe. */
  isFollowed: boolean;
}

const PROBE_STEPS = 5;
const PROBES = [0, 1, 2];
/** Two steps that agree to this many digits are one step, rounded to single precision. */
const STEP_DIGITS = 6;

/** The step of the first resolvent that has one, or else how far the code moves along its first answer. */
function stepTaken({ exchanges }: SumPath, scene: Scene): number | undefined {
  const { terms } = sceneAt(scene, 1);
  const asked = exchanges.filter(({ call }) => call.oracle === "image" || call.oracle === "resolvent");
  const first = asked.findIndex(({ call }) => terms[call.term].class.kind !== "set");
  if (first < 0 || terms[0].class.kind === "map") return undefined;
  const { call, answer } = asked[first];
  if (call.oracle === "resolvent") return call.step;
  const moves = asked.slice(first).map((next) => squaredDistance(next.call.at[0], call.at[0]));
  return Math.sqrt(moves.find(Boolean) ?? 0) / norm(answer) || undefined;
}

/** The step that the code takes whatever its learningRate is. */
function builtInStep(subject: Subject, scene: Scene): Form["step"] {
  const hasL = "L" in sceneAt(scene, 1).scope;
  const stepAt = (learningRate: number, L: number): number | undefined => {
    const tuned = { ...scene, hyper: { ...scene.hyper, learningRate, ...(hasL && { L }) } };
    const path = probeOn(subject, tuned);
    return path && stepTaken(path, tuned);
  };
  const [step, retuned, steeper] = [stepAt(0.37, 1), stepAt(0.23, 1), stepAt(0.23, 2)];
  if (step === undefined || step !== retuned || steeper === undefined) return undefined;
  const isSame = (other: number): boolean => Math.abs(other / step - 1) < 10 ** (1 - STEP_DIGITS);
  const shown = Number(step.toPrecision(14));
  return isSame(steeper) ? shown : isSame(2 * steeper) ? `${shown} / L` : undefined;
}

function swapped(subject: Subject): Subject {
  const exchanged = (f: Oracle): Oracle => ({ ...f, part: (index) => f.part?.(1 - Number(index)) as Oracle });
  return { ...subject, method: (x0, f, known, hyper) => subject.method?.(x0, exchanged(f), known, hyper) ?? [] };
}

/** The built-in in this form, on the answers that the subject got. It takes one step more, for a point that leads. */
export function builtInPath(
  subject: ResolvedSubject,
  { step, isSwapped, variant }: Pick<Form, "step" | "isSwapped" | "variant">,
  scene: Scene,
  { positions, instance }: { positions?: Record<string, number>; instance: Instance },
  path: SumPath,
): SumPath | undefined {
  const builtIn = (splittingMethod(subject.algorithm) as SplittingMethod).subject;
  const steps = path.records.length - 1;
  const hyper = { ...scene.hyper, ...variant, ...(step !== undefined && { learningRate: step }) };
  const setting = sceneAt({ ...scene, hyper }, steps, positions);
  const longer = { ...setting, question: { ...setting.question, steps: steps + 1 } };
  const echo = [path, driftAfter(subject, steps)] as const;
  return tryRunning(() => pathOn(isSwapped ? swapped(builtIn) : builtIn, longer, instance, echo));
}

function pointsOf({ records }: SumPath): string[] {
  return ["x", ...Object.keys(records[1]).filter((name) => name !== "x" && typeof records[1][name] === "object")];
}

/** The form of its built-in that the code follows for longest on a few fixed problems. Ties go to the textbook's. */
export function formOf(subject: ResolvedSubject, scene: Scene): Form {
  const { steps, variants = [], isSymmetric } = splittingMethod(subject.algorithm) as SplittingMethod;
  const step = steps ? builtInStep(subject, scene) : undefined;
  const probes = PROBES.flatMap((index) => {
    const path = probeOn(subject, scene, PROBE_STEPS, index);
    return path ? [{ path, instance: fixedInstance(sceneAt(scene, 1), index) }] : [];
  });
  const forms = [false, ...(isSymmetric ? [true] : [])].flatMap((isSwapped) =>
    [{}, ...variants].flatMap((variant) => {
      const pairs = probes.flatMap(({ path, instance }) => {
        const other = builtInPath(subject, { step, isSwapped, variant }, scene, { instance }, path);
        return other ? [[path, other] as const] : [];
      });
      if (pairs.length === 0) return [];
      const misses = (pairing: Pairing): number =>
        pairs.reduce(
          (sum, pair) => sum + PROBE_STEPS + 1 - (partingOf(subject, ...pair, pairing)?.t ?? PROBE_STEPS + 1),
          0,
        );
      const [own, others] = pairs[0].map(pointsOf);
      const names = new Map(
        others.flatMap((other) => {
          const name = own.find((each) => misses({ own: each, other, lead: 0 }) === 0);
          return name ? [[other, name]] : [];
        }),
      );
      // The first resolvent of the next step is often taken early, and yielded as the answer so far.
      const pairings = others.flatMap((other) =>
        (other === "p" ? [0, 1] : [0]).map((lead) => ({ own: "x", other, lead })),
      );
      return pairings.map((pairing) => ({ isSwapped, variant, pairing, names, missed: misses(pairing) }));
    }),
  );
  const textbook = {
    isSwapped: false,
    variant: {},
    pairing: { own: "x", other: "x", lead: 0 },
    names: new Map(),
    missed: 1,
  };
  const { missed, ...best } = forms.toSorted((a, b) => a.missed - b.missed)[0] ?? textbook;
  if (best.pairing.lead === 0) best.names.set(best.pairing.other, "x");
  return { ...best, step, isFollowed: missed === 0 };
}

/**
 * Describes a form, as in "the step 0.5 built in, and the parts in the other order". It is empty for the built-in's
 * own.
 */
export function describeForm({ step, isSwapped, variant, pairing: { other, lead } }: Form): string {
  return [
    ...(step === undefined ? [] : [`the step ${step} built in`]),
    ...(isSwapped ? ["the parts in the other order"] : []),
    ...Object.keys(variant),
    ...(other === "x" ? [] : [`${lead ? "the next step's " : ""}${other} as its x`]),
  ].join(", and ");
}
