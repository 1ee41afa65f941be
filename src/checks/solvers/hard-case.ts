import * as z from "zod";
import { record, type Setup } from "../../compare/solvers/history.js";
import type { Hyper } from "../../contract/hyper.js";
import { formatNumber, formatVector } from "../../math/format.js";
import { createRandom } from "../../math/random.js";
import type { Objective } from "../../problems/problem.js";
import { drawTowardsEnds, hyperSchema } from "../../scenarios/settings.js";
import { settingsOf } from "../../scenarios/solver.js";
import type { Property } from "../property.js";

// The "hard case" of a trust region (Moré and Sorensen): the gradient has no part along the direction of negative
// curvature. The step is then a downhill one plus a multiple of that direction, and so is still downhill. A method that
// only shifts the Hessian never leaves the axis, and shows nothing here.

/** f(u, v) = u²/2 − v²/2 + v⁴/4. On the axis v = 0 its gradient is along u, and its negative curvature along v. */
const SADDLE: Objective = {
  value: ([u, v]) => (u * u - v * v) / 2 + v ** 4 / 4,
  gradient: ([u, v], out) => out.set([u, v ** 3 - v]),
  hessian: ([, v]) => [Float64Array.of(1, 0), Float64Array.of(0, 3 * v * v - 1)],
};
const KNOWN = { L: 4, mu: 1, radius: 2, lipschitz: 4, noise: 0, terms: 1, horizon: 1000 };
/** The case arises only if the radius is longer than the step along u, so the starts come nearer and nearer. */
const STARTS = [1, 0.1, 0.01];
/** A move of less than this share of u may be a finite difference. */
const CLEAR_MOVE = 0.01;
/** The first trial is among this many calls. */
const CALLS = 12;

interface Input {
  start: number;
  hyper: Hyper;
}

export const hardCase: Property<Input> = {
  id: "hard-case",
  statement: "a step along negative curvature does not go against the gradient",
  applies: (subject) =>
    Boolean(subject.method ?? subject.solve) &&
    subject.algorithm === undefined &&
    subject.claims.some(({ rate }) => rate === "quadratic" || rate === "superlinear"),
  referenceFree: true,
  schema: z.object({ start: z.number().positive(), hyper: hyperSchema }),
  inputs(subject, { seed }) {
    const random = createRandom(seed);
    return STARTS.map((start) => ({ start, hyper: drawTowardsEnds(settingsOf(subject), KNOWN, random) }));
  },
  judge(subject, { start, hyper }) {
    const setup: Setup = { objective: SADDLE, x0: [start, 0], hyper, known: KNOWN };
    const { visits } = record(subject, setup, { calls: CALLS, steps: 1 });
    const first = visits.findIndex(({ x: [u, v] }) => Math.hypot(u - start, v) > CLEAR_MOVE * start);
    const sawHessian = visits.slice(0, Math.max(0, first)).some(({ kind }) => kind === "hessian");
    const [u, v] = visits[first]?.x ?? [];
    if (!sawHessian || !(Math.abs(v) > CLEAR_MOVE * start)) return { evidence: 0 };
    if (u <= (1 + CLEAR_MOVE) * start) return {};
    const step = formatVector([u - start, v]);
    return {
      fault: [
        `Its first step is ${step}, which goes uphill along the gradient ${formatVector([start, 0])}.`,
        `With ${formatNumber(start - u)} as its first entry, the step would be as long and would lower f further.`,
      ],
    };
  },
  describe: ({ start }) => `Problem: f(u, v) = u²/2 − v²/2 + v⁴/4, x₀ = ${formatVector([start, 0])}.`,
  summary: (evidence) =>
    evidence === 0 ? "It takes no step along negative curvature." : "Its first step near a saddle goes downhill.",
};
