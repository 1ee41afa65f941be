import { createRandom, deriveSeed } from "../../math/random.js";
import type { Instance } from "./instance.js";
import type { MemberData } from "./part-class.js";
import type { Setting } from "./setting.js";

const DIMENSION = 4;
const PIECES = 7;

/**
 * The problem of this number: quadratics, linear operators and balls if it is even, and piecewise members if it is odd.
 * Baselines depend on it, so it uses nothing of a class's own generator, which may change.
 */
export function fixedInstance({ terms }: Setting, index: number): Instance {
  const { uniform } = createRandom(deriveSeed(0, "fixed instance", index));
  const row = (size: number): number[] => Array.from({ length: DIMENSION }, () => size * (2 * uniform() - 1));
  const members = terms.map(({ class: { kind } }): MemberData => {
    const isOperator = kind === "operator" || kind === "map";
    if (index % 2 === 0) {
      // An operator's numbers are the real and imaginary parts of its eigenvalues, and slow rotations are the hardest.
      const numbers = Array.from({ length: DIMENSION }, (_, i) => 10 ** (-(isOperator && i % 2 ? 1 : 2) * uniform()));
      return { form: "simple", vectors: [row(1)], numbers: kind === "set" ? [0.7] : numbers };
    }
    const vectors = Array.from({ length: PIECES }, () => {
      const point = row(kind === "function" ? 0.5 : 1);
      return isOperator ? [...point, ...row(0.4).map((drift, i) => drift + 0.8 * point[i])] : point;
    });
    return { form: "piecewise", vectors, numbers: vectors.map(() => 0.02 * uniform()) };
  });
  const [solution, starts, tilts, errors] = [row(0.5), [row(0.8), row(0.8)], terms.map(() => row(0.1)), [row(0.1)]];
  return { size: 1, solution, starts, tilts, members, errors, bias: 0.1, level: 0.3 };
}
