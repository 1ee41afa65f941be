// Methods that ask a problem for its parts: resolvents, maps, and linear minimisation.

import type { StatedClaim } from "../../contract/claim.js";
import type { Hyper, HyperSetting, HyperSpec } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { addScaled, combine, copyOf, dot, scale, type Vector } from "../../math/vector.js";
import type { PartOracle } from "../../problems/parts/part-class.js";
import type { Part } from "../../problems/parts/sum.js";
import { proximalStep, requireConstant, stepSize } from "./method.js";

export interface SplittingMethod {
  subject: Subject;
  /** Whether these parts have the oracles that it asks for. */
  suits(parts: readonly Part[]): boolean;
  /** This completes "It needs …". */
  needs: string;
  /** Classes that suit it. Code that is like it may be written for any one of them. */
  classes: readonly string[];
  /** Other settings under which code still is this method. */
  variants?: readonly HyperSpec[];
  /** The values of `learningRate` at which code is compared with it. */
  steps?: HyperSetting;
  /** The start and the measure on a class on which it has no theorem, where the class's own would leave no bound. */
  usual?: Pick<StatedClaim, "class" | "start" | "measure">;
  /** Code may take its two parts in either order. */
  isSymmetric?: true;
}

function resolventsOf(name: string, f: Oracle, { learningRate = 1 }: Hyper, count: number): ((z: Vector) => Vector)[] {
  const step = stepSize(name, {}, { learningRate });
  return Array.from({ length: count }, (_, index) => {
    const part = f.part?.(index) as Required<Oracle>;
    return (z) => part.resolvent(z, step);
  });
}

const has = (part: Part | undefined, oracle: PartOracle): boolean =>
  Boolean(part?.class.oracles.includes(oracle) && !(part.isFiniteSum && oracle !== "image"));
const haveResolvents = (count: number) => (parts: readonly Part[]) =>
  parts.length === count && parts.every((part) => has(part, "resolvent"));

const ANY_STEP = { min: 0.01, max: 100 };

const proximalPoint: SplittingMethod = {
  steps: ANY_STEP,
  suits: haveResolvents(1),
  needs: "one part, with a prox or a resolvent",
  classes: ["convex", "monotone"],
  subject: {
    name: "proximal-point",
    description: "The proximal point method: a prox or a resolvent at each step",
    hyper: { learningRate: 1 },
    *method(x0, f, _, hyper) {
      const [J] = resolventsOf("proximal-point", f, hyper, 1);
      for (let x = J(x0); ; x = J(x)) yield x;
    },
  },
};

const halpern: SplittingMethod = {
  steps: ANY_STEP,
  suits: (parts) => parts[0].class.kind === "map" || haveResolvents(1)(parts),
  needs: "a map, or one part with a resolvent",
  classes: ["nonexpansive", "monotone"],
  subject: {
    name: "halpern",
    description: "Halpern's iteration: a step of a map, or of a reflected resolvent, pulled back to x₀ by 1/(t + 1)",
    *method(x0, f, _, hyper) {
      const [J] = f.part?.(0).resolvent ? resolventsOf("halpern", f, hyper, 1) : [];
      for (let t = 1, z = x0; ; t++) {
        const x = J?.(z);
        z = combine(1 / (t + 1), x0, t / (t + 1), x ? combine(2, x, -1, z) : (f as Required<Oracle>).operator(z));
        yield x ? { x, z } : z;
      }
    },
  },
};

const TWO_RESOLVENTS: Omit<SplittingMethod, "subject"> = {
  steps: ANY_STEP,
  isSymmetric: true,
  suits: haveResolvents(2),
  needs: "two parts, each with a prox or a resolvent",
  classes: ["monotone + monotone", "convex + convex", "composite-smooth-convex"],
};

const douglasRachford: SplittingMethod = {
  ...TWO_RESOLVENTS,
  usual: { class: "composite-smooth-convex", start: "|prox(f, x0, learningRate) - x*|^2" },
  subject: {
    name: "douglas-rachford",
    description: "Douglas–Rachford splitting: p from the first part's resolvent, x from the second's, and z += x − p",
    hyper: { learningRate: 1 },
    *method(x0, f, _, hyper) {
      const [first, second] = resolventsOf("douglas-rachford", f, hyper, 2);
      for (const z = x0; ; ) {
        const p = first(z);
        const x = second(combine(2, p, -1, z));
        yield { x, p, z: addScaled(addScaled(z, 1, x), -1, p) };
      }
    },
  },
};

const admm: SplittingMethod = {
  ...TWO_RESOLVENTS,
  subject: {
    name: "admm",
    description: "ADMM on f(p) + g(x) with p = x, whose penalty is 1/learningRate and whose multiplier starts at 0",
    hyper: { learningRate: 1 },
    *method(x0, f, _, hyper) {
      const [first, second] = resolventsOf("admm", f, hyper, 2);
      for (let x = x0, u = scale(copyOf(x0), 0); ; ) {
        const p = first(combine(1, x, -1, u));
        x = second(addScaled(u, 1, p));
        u = combine(1, u, -1, x);
        yield { x, p };
      }
    },
  },
};

const frankWolfe: SplittingMethod = {
  suits: (parts) =>
    parts.filter((part) => has(part, "linearMinimizer")).length === 1 &&
    parts.filter((part) => has(part, "image")).length === Math.max(1, parts.length - 1),
  needs: "a gradient, and a set that is bounded and so has a linearMinimizer",
  classes: ["smooth-convex + compact-set"],
  variants: [{ shortSteps: true }],
  subject: {
    name: "frank-wolfe",
    description: "Frank–Wolfe: a step of 2/(t + 1) to the best vertex, or of learningRate, or with shortSteps by L",
    *method(x0, f, known, { learningRate, shortSteps }) {
      if (learningRate !== undefined && !(learningRate > 0 && learningRate <= 1))
        throw new InputError(`frank-wolfe: learningRate must be above 0 and at most 1, but is ${learningRate}.`);
      const L = shortSteps ? requireConstant("frank-wolfe", known, "L") : 0;
      for (let t = 1, x = x0; ; t++) {
        const g = f.gradient(x);
        const vertex = (f as Required<Oracle>).linearMinimizer(g);
        const d = shortSteps && combine(1, vertex, -1, x);
        const step = d ? Math.min(1, Math.max(0, -dot(g, d) / (L * dot(d, d)) || 0)) : (learningRate ?? 2 / (t + 1));
        x = addScaled(scale(x, 1 - step), step, vertex);
        yield x;
      }
    },
  },
};

const extragradient: SplittingMethod = {
  steps: { min: "0.05 / L", max: "0.95 / L" },
  suits: ([first, ...others]) =>
    has(first, "image") &&
    first.class.kind !== "map" &&
    (others.length === 0 || (haveResolvents(1)(others) && !has(others[0], "image"))),
  needs: "an operator that it can evaluate, and after it at most a set or a part with only a resolvent",
  classes: ["lipschitz-monotone", "constrained-lipschitz-monotone"],
  usual: {
    class: "constrained-lipschitz-monotone",
    measure: "|x - resolvent(C, x - learningRate grad(A, x), learningRate)|^2",
  },
  subject: {
    name: "extragradient",
    description: "Korpelevich's extragradient method: a trial step to y, then a step from x along the operator at y",
    hyper: { learningRate: "1 / (2 L)" },
    *method(x0, f, known, hyper) {
      const step = stepSize("extragradient", known, hyper);
      for (let x = x0; ; ) {
        const from = (at: Vector): Vector => proximalStep(f, addScaled(scale(f.gradient(at), -step), 1, x), step);
        x = from(from(x));
        yield x;
      }
    },
  },
};

export const SPLITTING_METHODS = [proximalPoint, halpern, douglasRachford, admm, frankWolfe, extragradient];

export function splittingMethod(name: string | undefined): SplittingMethod | undefined {
  return SPLITTING_METHODS.find(({ subject }) => subject.name === name);
}
