import type { Setup } from "../../../compare/solvers/history.js";
import { combine, dot, norm, squaredDistance, type Vector } from "../../../math/vector.js";
import { identity, updateInverse } from "../../../optimizers/solvers/bfgs.js";
import type { Objective } from "../../../problems/problem.js";
import { gradientOf } from "../../../scenarios/solver.js";
import { builtIn } from "../../../subjects/resolve.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { supports } from "../../../subjects/scope.js";
import { atLeast, atMost, near } from "../../facts.js";
import { contourPlot, seriesOf } from "../../figures.js";
import { diagonal, isBuiltInNamed, pathOf, type WorkedExample } from "./example.js";

/** A search that compares values is exact only to about the root of the roundoff. */
const NEARLY = 1e-5;
const EXACT = { lineSearch: "exact" };

const methodWith =
  (option: string, ...algorithms: string[]) =>
  (subject: ResolvedSubject): boolean =>
    Boolean(subject.method) &&
    algorithms.includes(subject.algorithm ?? "") &&
    supports(subject, option) &&
    !subject.precision;

const steps = <T>(path: Vector[], of: (to: Vector, from: Vector) => T): T[] =>
  path.slice(1).map((to, t) => of(to, path[t]));
const distance = (a: Vector, b: Vector): number => Math.sqrt(squaredDistance(a, b));

export const zigzagExample: WorkedExample = {
  id: "exact-line-search",
  statement: "on (u² + 10v²)/2 from (1, 0.1), steepest descent zigzags, and each step attains ((κ − 1)/(κ + 1))²",
  applies: methodWith("exactLineSearch", "steepest-descent"),
  run(subject) {
    const objective = diagonal([1, 10]);
    const path = pathOf(subject, { objective, x0: [1, 0.1], hyper: EXACT }, 15);
    const factors = steps(path, (to, from) => objective.value(to) / objective.value(from));
    const cosines = steps(path, (...ends) => {
      const [g, h] = ends.map((x) => gradientOf(objective, x));
      return Math.abs(dot(g, h)) / (norm(g) * norm(h));
    });
    const levels = path.slice(0, 8).map((x) => Number(objective.value(x).toPrecision(4)));
    return {
      facts: [
        near("The least factor by which a step multiplies the gap", Math.min(...factors), (9 / 11) ** 2, NEARLY),
        near("The greatest", Math.max(...factors), (9 / 11) ** 2, NEARLY),
        atMost("The largest cosine between successive gradients", Math.max(...cosines), NEARLY),
      ],
      plots: [
        contourPlot(
          "Steepest descent zigzags at κ = 10",
          objective.value,
          { x: [-0.15, 1.1], y: [-0.4, 0.4], levels: levels.reverse() },
          [seriesOf(subject.name, "path", path)],
        ),
      ],
    };
  },
};

function oneDimensional(...[value, slope, curvature]: ((x: number) => number)[]): Objective {
  return {
    value: ([x]) => value(x),
    gradient: ([x], out) => out.set([slope(x)]),
    hessian: ([x]) => [Float64Array.of(curvature(x))],
  };
}

export const newtonExample: WorkedExample = {
  id: "newton",
  statement: "Newton's unit step solves a quadratic, squares the error near a minimum, and can diverge far from one",
  applies: methodWith("unitSteps", "newton"),
  run(subject) {
    const from = (x0: number[], objective: Objective, count: number): Vector[] =>
      pathOf(subject, { objective, x0, hyper: { lineSearch: "none" } }, count);
    const logarithmic = oneDimensional(
      (x) => x - Math.log(x),
      (x) => 1 - 1 / x,
      (x) => x ** -2,
    );
    const hyperbola = oneDimensional(
      (x) => Math.hypot(1, x),
      (x) => x / Math.hypot(1, x),
      (x) => Math.hypot(1, x) ** -3,
    );
    // The skewed profile has μ ≥ 0.7, and its third derivative is at most M = 1.2.
    const contractions = steps(from([1.5, -0.8], diagonal([1, 1], "skewed"), 4), (to, at) => norm(to) / dot(at, at));
    return {
      facts: [
        atMost(
          "The distance left after one step on a quadratic",
          norm(from([3, -2, 1], diagonal([1, 30, 900]), 1)[1]),
          1e-12,
        ),
        near(
          "On x − ln x from 1/2, 1 − x after 4 steps, times 2¹⁶",
          (1 - from([0.5], logarithmic, 4)[4][0]) * 2 ** 16,
          1,
          1e-9,
        ),
        near("On √(1 + x²), where x becomes −x³, x₂ from 0.5", from([0.5], hyperbola, 2)[2][0], 0.5 ** 9, 1e-12),
        near("And x₃ from 1.1", from([1.1], hyperbola, 3)[3][0], -(1.1 ** 27), 1e-9),
        atMost("The largest ‖x_{t+1} − x*‖/‖x_t − x*‖², against M/(2μ)", Math.max(...contractions), 1.2 / (2 * 0.7)),
      ],
    };
  },
};

const CURVATURES = [1, 2, 4, 7, 11];
const QUADRATIC: Setup = { objective: diagonal(CURVATURES), x0: [1, -1, 1, -1, 1], hyper: EXACT };

export const bfgsExample: WorkedExample = {
  id: "bfgs",
  statement: "with exact searches on a quadratic, BFGS repeats CG's iterates, and after d steps H = A⁻¹",
  applies: methodWith("exactLineSearch", "bfgs"),
  run(subject) {
    const d = CURVATURES.length;
    const path = pathOf(subject, QUADRATIC, d);
    const conjugate = pathOf(builtIn("linear-cg"), QUADRATIC, d);
    const H = identity(d);
    const secantErrors = steps(path, (to, from) => {
      const s = combine(1, to, -1, from);
      const y = gradientOf(QUADRATIC.objective, s);
      updateInverse(H, s, y);
      return (
        distance(
          y.map((_, i) => dot(H[i], y)),
          s,
        ) / norm(s)
      );
    });
    const inverseErrors = identity(d).map((unit, i) => distance(combine(CURVATURES[i], H[i]), unit));
    return {
      facts: [
        atMost(
          "Its greatest distance from CG's iterates",
          Math.max(...path.map((x, t) => distance(x, conjugate[t]))),
          NEARLY,
        ),
        atMost("The largest ‖Hy − s‖/‖s‖ after an update with its steps", Math.max(...secantErrors), NEARLY),
        atMost("The largest error in a row of AH = I after 5 of them", Math.max(...inverseErrors), 100 * NEARLY),
      ],
    };
  },
};

export const limitedMemoryExample: WorkedExample = {
  id: "bfgs",
  statement: "with the same fixed H₀, L-BFGS is BFGS until its memory overflows",
  applies: isBuiltInNamed("lbfgs"),
  run(subject) {
    const hyper = { lineSearch: "wolfe", initialInverse: "identity", memory: 3 };
    const setup = { ...QUADRATIC, objective: diagonal(CURVATURES, "skewed"), hyper };
    const [limited, full] = [subject, builtIn("bfgs")].map((each) => pathOf(each, setup, 5));
    const apart = limited.map((x, t) => distance(x, full[t]));
    return {
      facts: [
        atMost("With memory 3, its greatest distance from BFGS in 4 steps", Math.max(...apart.slice(0, 5)), 1e-12),
        atLeast("Its distance after 5", apart[5], 1e-4),
      ],
    };
  },
};

export const conjugateGradientExample: WorkedExample = {
  id: "conjugate-gradient",
  statement: "with exact searches, CG solves a quadratic in as many steps as it has distinct eigenvalues",
  applies: methodWith("exactLineSearch", "cg", "linear-cg"),
  run(subject) {
    const objective = diagonal([1, 1, 3, 3, 3, 10, 10]);
    const path = pathOf(subject, { objective, x0: [1, 2, -1, 1, 3, -2, 1], hyper: EXACT }, 3);
    const [two, three] = [2, 3].map((t) => objective.value(path[t]) / objective.value(path[0]));
    return {
      facts: [
        atMost(
          "With 3 distinct eigenvalues in 7 dimensions, the share of the gap left after 3 steps",
          three,
          NEARLY ** 2,
        ),
        atLeast("After 2 steps", two, 1e-3),
      ],
    };
  },
};
