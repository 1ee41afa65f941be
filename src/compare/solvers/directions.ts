import { CholeskyDecomposition } from "ml-matrix";
import { regress } from "../../math/regression.js";
import { addScaled, combine, dot, norm, scale, type Vector } from "../../math/vector.js";
import { BETAS } from "../../optimizers/solvers/cg.js";
import type { Step } from "../../optimizers/solvers/descent.js";
import { newtonDirection } from "../../optimizers/solvers/newton.js";
import type { Objective } from "../../problems/problem.js";

export interface Iterate {
  x: Vector;
  g: Vector;
  /** The length of the direction that it left along, before any search. */
  fullStep?: number;
}

/** One account of a subject's steps so far: a variant of the algorithm, with the state that it would be in. */
export interface Hypothesis {
  /** Of the hypotheses with the same key, only the one that fits best is kept. */
  key: string;
  /** The directions open to it at `here`, reached from `last`. It is shown the unit direction `u` that was taken. */
  options(here: Iterate, last: Iterate | undefined, u: Vector): Option[];
}

export interface Option {
  name: string;
  direction: Vector;
  next: Hypothesis;
}

export interface DirectionRule {
  formula: string;
  /** Whether it divides by products of the last step and gradients. */
  divides?: boolean;
  start(objective: Objective): Hypothesis[];
  /** Whether the algorithm leaves the direction at the end of this path to the implementation. */
  isFree?(path: Iterate[], objective: Objective): boolean;
}

export const RESTART = "restart";
export const PERIODIC_RESTART = "restart after d steps";
export const FULL_MEMORY = "full memory";

/** The distance between two directions, as unit vectors: the angle, when that is small. */
export function misfit(p: Vector, q: Vector): number {
  const distance = norm(combine(1 / norm(p), p, -1 / norm(q), q));
  return Number.isNaN(distance) ? Infinity : distance;
}

function memoryless(name: string, direction: (here: Iterate) => Vector): Hypothesis[] {
  const next: Hypothesis = { key: name, options: (here) => [{ name, direction: direction(here), next }] };
  return [next];
}

type Pair = Pick<Step, "s" | "y">;

export function pairOf(here: Iterate, last: Iterate): Pair {
  return { s: combine(1, here.x, -1, last.x), y: combine(1, here.g, -1, last.g) };
}

const hagerZhang = (g: Vector, { p, y }: Step): number =>
  (dot(y, g) - (2 * dot(y, y) * dot(p, g)) / dot(p, y)) / dot(p, y);

/** Every step may use any of these, which admits the hybrids that switch between them, and their usual floors. */
const CONJUGATE_BETAS: Record<string, (g: Vector, last: Step) => number> = {
  ...BETAS,
  "conjugate descent": (g, last) => -dot(g, g) / dot(last.p, last.g),
  "liu-storey": (g, last) => -dot(g, last.y) / dot(last.p, last.g),
  "hager-zhang": hagerZhang,
  "floor of −fletcher-reeves": (g, last) => -dot(g, g) / dot(last.g, last.g),
  "floor of hager-zhang": (_, last) => -1 / (norm(last.p) * Math.min(0.01, norm(last.g))),
  "later floor of hager-zhang": (_, last) => (0.4 * dot(last.p, last.g)) / dot(last.p, last.p),
};

function conjugate(p?: Vector): Hypothesis {
  return {
    key: "cg",
    options(here, last, u) {
      const option = (name: string, direction: Vector): Option => ({
        name,
        direction,
        next: conjugate(combine(norm(direction), u)),
      });
      const restart = option(RESTART, combine(-1, here.g));
      if (!p || !last) return [restart];
      const step = { p, g: last.g, ...pairOf(here, last) };
      const options = Object.entries(CONJUGATE_BETAS).flatMap(([name, beta]) => {
        const direction = combine(-1, here.g, beta(here.g, step), p);
        // A direction that climbs may be tried as it is, or reversed.
        return (dot(direction, here.g) > 0 ? [1, -1] : [1]).map((sign) => option(name, combine(sign, direction)));
      });
      return [restart, ...options];
    },
  };
}

/** −Hg, where H is γI after a BFGS update with each pair in turn, written as γ·A + B. */
function quasiNewtonParts(pairs: readonly Pair[], g: Vector): [Vector, Vector] {
  const A = combine(-1, g);
  const B = combine(0, g);
  const alphas = pairs.toReversed().map(({ s, y }) => {
    const alpha = dot(s, A) / dot(s, y);
    addScaled(A, -alpha, y);
    return alpha;
  });
  for (const { s, y } of pairs) {
    addScaled(A, -dot(y, A) / dot(s, y), s);
    addScaled(B, (alphas.pop() as number) - dot(y, B) / dot(s, y), s);
  }
  return [A, B];
}

/** Powell's damping changes the update when s·y is below this share of s·Bs; others skip it or start afresh. */
const POOR_CURVATURE = 0.2;
/** A step pins γ down if doubling γ would turn its direction by this angle. */
const TELLING_ANGLE = 0.02;

function isPoor({ s, y }: Pair, last: Iterate): boolean {
  // With s = a·p and Bp = −g, s·Bs = a·|s·g|.
  const a = Math.max(1, norm(s) / (last.fullStep ?? Infinity));
  return dot(s, y) < POOR_CURVATURE * a * Math.abs(dot(s, last.g));
}

/** How many pairs are kept. One that is `unknown` has not overflowed yet, and may turn out to be any number. */
type Memory = number | "unknown";

/** H₀ = γI, where γ is any positive constant or, with a limited memory, is renewed from the latest step. */
function quasiNewton(memory: Memory, pairs: readonly Pair[] = [], gamma?: number): Hypothesis {
  return {
    key: `${memory} ${pairs.length}`,
    options(here, last, u) {
      const restart = { name: RESTART, direction: combine(-1, here.g), next: quasiNewton(memory) };
      if (!last) return [restart];
      const pair = pairOf(here, last);
      const using = (kept: readonly Pair[], size = memory): Option[] => {
        if (kept.length === 0) return [];
        const [A, B] = quasiNewtonParts(kept, here.g);
        const { s, y } = kept[kept.length - 1];
        const gammas = size === Infinity ? [] : [dot(s, y) / dot(y, y), dot(s, s) / dot(s, y)];
        if (gamma === undefined) {
          const [a, b] = regress([A, B], u).coefficients;
          gammas.push(1, a / b);
        } else gammas.push(gamma);
        const name = Number.isFinite(size) ? `memory ${size}` : FULL_MEMORY;
        return gammas
          .filter((each) => each > 0)
          .map((each) => {
            const direction = combine(each, A, 1, B);
            const isTelling = misfit(direction, combine(2 * each, A, 1, B)) > TELLING_ANGLE;
            return { name, direction, next: quasiNewton(size, kept, isTelling ? each : gamma) };
          });
      };
      const all = [...pairs, pair];
      const updated =
        memory === "unknown" ? [...using(all), ...using(all.slice(1), pairs.length)] : using(all.slice(-memory));
      if (isPoor(pair, last)) return [...updated, ...using(pairs), restart];
      // Older books start afresh after every d steps.
      return memory === Infinity && all.length >= u.length
        ? [...updated, { ...restart, name: PERIODIC_RESTART }]
        : updated;
    },
  };
}

const hasPoorStep = (path: Iterate[]): boolean => path.slice(1).some((to, k) => isPoor(pairOf(to, path[k]), path[k]));

const conjugateRule: DirectionRule = {
  formula: "p = −g + βp, for one of the known β",
  divides: true,
  start: () => [conjugate()],
};

export const DIRECTION_RULES: Record<string, DirectionRule> = {
  "steepest-descent": {
    formula: "p = −g",
    start: () => memoryless("steepest", ({ g }) => scale(g.slice(), -1)),
  },
  newton: {
    formula: "p = −H⁻¹g",
    start: (objective) => memoryless("newton", ({ x, g }) => newtonDirection(objective.hessian?.(x) ?? [], g)),
    isFree: (path, objective) => {
      // Near singularity, implementations begin to shift or clip the eigenvalues.
      const H = objective.hessian?.(path[path.length - 1].x) ?? [];
      const margin = 1e-2 * Math.max(...H.map(norm));
      const lowered = H.map((row, i) => Array.from(row, (v, k) => (v + H[k][i]) / 2 - (i === k ? margin : 0)));
      return !new CholeskyDecomposition(lowered).isPositiveDefinite();
    },
  },
  cg: conjugateRule,
  "linear-cg": conjugateRule,
  bfgs: {
    formula: "p = −Hg, with H from the BFGS update",
    divides: true,
    start: () => [quasiNewton(Infinity)],
    isFree: hasPoorStep,
  },
  lbfgs: {
    formula: "p = −Hg, with H from BFGS updates with the latest steps",
    divides: true,
    start: () => [quasiNewton("unknown")],
    isFree: hasPoorStep,
  },
};
