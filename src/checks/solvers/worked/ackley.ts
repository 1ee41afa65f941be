import { Matrix, solve } from "ml-matrix";
import { record } from "../../../compare/solvers/history.js";
import { firstSimplex } from "../../../compare/solvers/simplex.js";
import type { Hyper } from "../../../contract/hyper.js";
import type { Plot } from "../../../contract/plot.js";
import { createRandom } from "../../../math/random.js";
import { combine, dot, norm, type Vector } from "../../../math/vector.js";
import { simplices } from "../../../optimizers/solvers/nelder-mead.js";
import { ackley } from "../../../problems/test-functions/ackley.js";
import { drawTowardsEnds } from "../../../scenarios/settings.js";
import { settingsOf } from "../../../scenarios/solver.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import { isKnownSolver } from "../../../subjects/scope.js";
import { isBuiltIn } from "../../../subjects/settings.js";
import { atLeast, atMost, near } from "../../facts.js";
import { contourPlot, seriesOf } from "../../figures.js";
import type { WorkedExample } from "./example.js";

const f = ackley();
const triangle = (...coordinates: number[]): Vector[] =>
  [0, 2, 4].map((i) => Float64Array.from(coordinates.slice(i, i + 2)));
const COLLINEAR = triangle(2, 3, 4, 3, 3, 3);
const TRAPPED = triangle(-1, -1, -0.9, -1, -1, -0.9);
const WIDE = triangle(2, 3, 4, 3, 3, 4);
const LOCAL = { u: -0.96847766, value: 3.574452 };
const PRINTED = Float64Array.of(-0.96851623, -0.96850533);

/**
 * Where the subject ends from a given simplex. It chooses its own first simplex, but its steps commute with affine
 * maps, so it is given Ackley's function through the map that takes its simplex to the one wanted.
 */
function endFrom(subject: ResolvedSubject, hyper: Hyper, wanted: Vector[]): Vector | undefined {
  const setup = { objective: f, x0: [8, 8], hyper };
  const own = firstSimplex(record(subject, setup, { calls: 12 }));
  if (!own) return undefined;
  const edges = ([first, ...others]: Vector[]): Matrix => new Matrix(others.map((x) => combine(1, x, -1, first)));
  const rows = solve(edges(own), edges(wanted)).transpose().to2DArray();
  const map = (x: Vector): Vector => wanted[0].map((origin, i) => origin + dot(rows[i], combine(1, x, -1, own[0])));
  const objective = { ...f, value: (x: Vector) => f.value(map(x)) };
  const { end } = record(subject, { ...setup, objective }, { calls: 1000, steps: 150 });
  return end && map(end);
}

function plotOf(): Plot {
  const outline = (start: Vector[], steps: number): Vector[] => {
    const points = [...start, start[0]];
    for (const simplex of simplices(start, f, {})) {
      if (points.push(...[0, 1, 2, 0].map((i) => simplex[i].x)) > 4 * steps) break;
    }
    return points;
  };
  const box: Parameters<typeof contourPlot>[2] = { x: [-2, 4.5], y: [-2, 4.5], levels: [2, 4, 5.5, 7, 8.5, 10, 11.5] };
  return contourPlot("Nelder–Mead's simplices on Ackley's function", f.value, box, [
    seriesOf("from (2, 3), (4, 3), (3, 4)", "path", outline(WIDE, 20)),
    seriesOf("from beside (−1, −1): trapped", "path", outline(TRAPPED, 8)),
  ]);
}

export const ackleyExample: WorkedExample = {
  id: "nelder-mead-ackley",
  statement: "on Ackley's function, where Nelder–Mead ends depends on its first simplex",
  applies: (subject) => isKnownSolver(subject) && subject.algorithm === "nelder-mead",
  run(subject) {
    const hyper = drawTowardsEnds(settingsOf(subject), {}, createRandom(0));
    const trapped = endFrom(subject, hyper, TRAPPED);
    if (!trapped) return { facts: [] };
    const what = "From (−1, −1), (−0.9, −1), (−1, −0.9), the last f";
    // The other two simplices have ties, which a user's code may break another way. It may also restart and escape.
    if (!isBuiltIn(subject)) return { facts: [atMost(what, f.value(trapped), LOCAL.value + 0.01)] };
    const [collinear, wide] = [COLLINEAR, WIDE].map((start) => endFrom(subject, hyper, start) as Vector);
    const apart = (x: Vector, u: number, v: number): number => Math.max(Math.abs(x[0] - u), Math.abs(x[1] - v));
    return {
      facts: [
        near(what, f.value(trapped), LOCAL.value, 1e-6),
        atMost("Its distance from the local minimum at u = v = −0.96847766", apart(trapped, LOCAL.u, LOCAL.u), 1e-7),
        atMost("From (2, 3), (4, 3), (3, 4), the last distance from the origin", norm(wide), 1e-7),
        near("From the collinear (2, 3), (4, 3), (3, 3), the last f", f.value(collinear), 6.914978, 1e-6),
        atMost("Its distance from (0, 3)", apart(collinear, 0, 3), 1e-6),
        atLeast(
          "Its distance from (−0.96852, −0.96851), which has been printed as its end",
          apart(collinear, PRINTED[0], PRINTED[1]),
          1,
        ),
        atMost("The distance of that point from the local minimum", apart(PRINTED, LOCAL.u, LOCAL.u), 4e-5),
        near(
          "With +0.2 for −0.2, as has been printed, f(10, 10)",
          ackley(-0.2).value(Float64Array.of(10, 10)),
          -127.78,
          0.005,
        ),
      ],
      plots: [plotOf()],
    };
  },
};
