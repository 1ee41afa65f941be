import { isAtLastIterate } from "../../contract/claim.js";
import { better } from "../../math/evolution.js";
import { freshVector } from "../../math/vector.js";
import { oracleOf } from "../../problems/problem.js";
import type { Question } from "../question.js";
import { type Code, iteratesOf } from "../run.js";
import { type Attained, attempt, reachOf } from "../search.js";

/**
 * How many steps before the horizon the method reaches the minimiser, and for what share of its last move the wall keeps
 * getting steeper. A wall that levels off leaves a large gradient even after a step of 1/L.
 */
const WALLS = [
  { lead: 1, share: 0.5 },
  { lead: 2, share: 0.5 },
  { lead: 2, share: 1e3 },
];

/**
 * The exact worst cases of momentum methods often have one shape: a long gentle slope, on which the method gathers speed,
 * and a steep wall that it hits at the last moment. This builds that function for any horizon. A run on a constant
 * gradient shows how far the method goes, and so how gentle the slope must be. It is for `smooth-convex` alone.
 */
export function searchWalls(code: Code, question: Question): Attained | undefined {
  if (question.class !== "smooth-convex" || !isAtLastIterate(question) || question.start.gap > 0) return undefined;
  const constant = oracleOf({ value: (x) => x[0], gradient: (_, out) => out.fill(1) }, code.seed);
  const { points } = iteratesOf(code, question, freshVector(1), constant);
  const x0 = reachOf(question);
  const far = 4 * x0;
  const found = WALLS.flatMap(({ lead, share }) => {
    const [before, reached] = [1, 0].map((back) => -(points[question.steps - lead - back]?.[0] ?? Number.NaN));
    if (!(reached > before && before >= 0 && reached < Number.POSITIVE_INFINITY)) return [];
    const slope = x0 / (reached + 1);
    const heights = [far * slope, far * slope * share * (reached - before)];
    return attempt(code, question, { x0: [x0], envelope: { points: [[far], [-far]], heights } });
  });
  return found.length > 0 ? found.reduce(better) : undefined;
}
