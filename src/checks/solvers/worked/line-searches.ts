import { runSearch } from "../../../compare/solvers/line-conditions.js";
import type { Hyper } from "../../../contract/hyper.js";
import type { Line } from "../../../contract/subject.js";
import { backtracking } from "../../../optimizers/line-searches/backtracking.js";
import { lineOf } from "../../../scenarios/lines.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { supports } from "../../../subjects/scope.js";
import { settingsFor } from "../../../subjects/settings.js";
import { atLeast, atMost, near } from "../../facts.js";
import { isBuiltInNamed, type WorkedExample } from "./example.js";

/** The line along −∇f from x = 1, on f = Lx²/2. */
const descentOn = (L: number): Line => lineOf({ knots: [[0, L / 2, -L * L]], curvature: L ** 3, quartic: 0 });

const stepOn = (subject: ResolvedSubject, L: number, hyper: Partial<Hyper>): number =>
  runSearch(subject, hyper as Hyper, descentOn(L)).step;

export const backtrackingExample: WorkedExample = {
  id: "backtracking",
  statement: "along −∇f, backtracking accepts a ≥ min(1, 2ρ(1 − c1)/L), and a smaller c1 accepts more",
  applies: isBuiltInNamed("backtracking"),
  run(subject) {
    const [c1, factor] = [0.3, 0.5];
    const shares = Array.from({ length: 200 }, (_, k) => {
      const L = 0.1 * 1.05 ** k;
      return stepOn(subject, L, { c1, factor }) / Math.min(1, (2 * factor * (1 - c1)) / L);
    });
    return {
      facts: [
        atLeast("The least ratio of the step to that bound, for L from 0.1 to 1,600", Math.min(...shares), 1),
        near("The step on 0.75x² from 1 with c1 = 0.4", stepOn(subject, 1.5, { c1: 0.4, factor }), 0.5, 0),
        near("With c1 = 0.1, which raises the acceptance line", stepOn(subject, 1.5, { c1: 0.1, factor }), 1, 0),
      ],
    };
  },
};

export const wolfeExample: WorkedExample = {
  id: "wolfe",
  statement: "a Wolfe step lowers f by c1(1 − c2)φ′(0)²/(L‖p‖²) or more, which backtracking alone does not secure",
  applies: ({ algorithm, lineSearch }) => algorithm === "wolfe" && lineSearch !== undefined,
  run(subject) {
    const fixed = (key: string, usual: number): number => {
      const setting = settingsFor(subject, "smooth")[key];
      return typeof setting === "number" ? setting : usual;
    };
    const hyper = { c1: fixed("c1", 1e-4), c2: fixed("c2", 0.9) };
    const L = 0.01;
    const phi = descentOn(L);
    const slopeShare = (a: number): number => phi.slope(a) / phi.slope(0);
    const step = stepOn(subject, L, hyper);
    return {
      facts: [
        atMost("On 0.005x² from 1, φ′(a)/φ′(0) at its step", slopeShare(step), hyper.c2),
        atLeast("The fall in f", phi.value(0) - phi.value(step), hyper.c1 * (1 - hyper.c2) * L),
        near(
          "A search that only backtracks fails, with φ′(a)/φ′(0)",
          slopeShare(backtracking(hyper)(phi)),
          0.99,
          1e-12,
        ),
      ],
    };
  },
};

export const interpolationExample: WorkedExample = {
  id: "quadratic-interpolation",
  statement: "the first backtrack is a = −φ′(0)/(2K), with K = φ(1) − φ(0) − φ′(0), which is exact on a quadratic",
  applies: (subject) => subject.algorithm === "armijo" && supports(subject, "quadraticInterpolation"),
  run(subject) {
    const c1 = 0.3;
    const phi = descentOn(4);
    const K = phi.value(1) - phi.value(0) - phi.slope(0);
    const printed = phi.slope(0) / (2 * K);
    // Any c₁ rejects this unit step, which leaves f as it was.
    const longest = stepOn(subject, 2, { c1 });
    return {
      facts: [
        near("The step on 2x² from 1", stepOn(subject, 4, { c1 }), 0.25, 1e-6),
        near("The step on 3x² from 1, which halving would miss", stepOn(subject, 6, { c1 }), 1 / 6, 1e-6),
        atMost("The step after rejecting 1 on x², with c1 = 0.3", longest, 1 / (2 * (1 - c1))),
        near("The parabola's second derivative, as a multiple of K", (phi.slope(1) - phi.slope(0)) / K, 2, 1e-12),
        near("Without the minus sign, the step on 2x²", printed, -0.25, 1e-12),
        atLeast("That step multiplies f by", phi.value(printed) / phi.value(0), 1),
      ],
    };
  },
};
