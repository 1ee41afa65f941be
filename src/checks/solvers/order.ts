import * as z from "zod";
import { parseInput } from "../../contract/claim-schema.js";
import type { ClassName } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { fitOrder, isSlowing, kindOfConvergence, LEAST_ORDER } from "../../math/convergence-order.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { createRandom, type Random } from "../../math/random.js";
import { norm, squaredDistance, type Vector } from "../../math/vector.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";
import { rayFrom } from "./follow.js";
import { describeThrow, type History, record, setupOf } from "./history.js";
import { drawScenario, type Scenario, scenarioSchema } from "./scenario.js";

/** The hardest profile of each class. Each has a Lipschitz Hessian, which every such theorem assumes. */
const PROFILES: Partial<Record<ClassName, Scenario["profile"]>> = {
  quadratic: "quadratic",
  "smooth-strongly-convex": "skewed",
  "smooth-convex": "quartic",
  smooth: "quartic",
};

/** The minimiser is the origin and the start is this far off, so that an absolute tolerance leaves many digits. */
const WIDTH = 1e4;
/** Errors are fitted from the last above this share of the width, where f is not yet near its quadratic model, */
const ASYMPTOTIC = 0.2;
/** to the first below this. One step of cancellation gains at most 1/roundoff, and guards of 1e-8 are common. */
const DEEPEST = 1e-10;
const LARGEST_GAIN = 1e7;
const LIMITS = { calls: 2500, steps: 60 };
/** Problems are added in batches until the interval is clear of the threshold. */
const [BATCH, MAX_BATCHES] = [12, 4];
/** With 12 or more problems, Student's t passes this with probability 1e-5 or less. */
const STANDARD_ERRORS = 7;

type OrderClaim = ResolvedClaim & { rate: keyof typeof LEAST_ORDER };

function drawProblem(subject: ResolvedSubject, claim: OrderClaim, random: Random): Scenario {
  const shape = { profile: PROFILES[claim.class] ?? "skewed", dimension: 3, curvature: 3, kappa: 6 };
  const drawn = drawScenario(subject, random, shape, claim.hyper);
  const x0 = drawn.x0.map((v, i) => ((v - drawn.minimizer[i]) * WIDTH) / 10);
  return { ...drawn, x0, minimizer: x0.map(() => 0), width: WIDTH };
}

/** A `solve` is taken to move to where it asks for a Hessian, or else to the lowest point of each line it searches. */
function iteratesOf({ visits, roundoff }: History, scenario: Scenario): Vector[] {
  const { value } = setupOf(scenario).objective;
  const path: Vector[] = [Float64Array.from(scenario.x0)];
  const of = (...kinds: string[]) => visits.filter(({ kind }) => kinds.includes(kind));
  const shown = of("yield").length > 0 ? of("yield") : of("hessian").length > 0 ? of("hessian", "return") : undefined;
  if (shown)
    return [...path, ...shown.map(({ x }) => x)].filter((x, k, all) => !k || squaredDistance(x, all[k - 1]) > 0);
  const asked = of("gradient").length > 0 ? of("gradient", "return") : visits;
  for (let i = 0; i < asked.length; ) {
    const base = path[path.length - 1];
    const ray = squaredDistance(asked[i].x, base) > 0 ? rayFrom(base, asked, i, roundoff) : [asked[i]];
    const lowest = ray.reduce((a, b) => (value(b.x) < value(a.x) ? b : a)).x;
    if (value(lowest) < value(base)) path.push(lowest);
    i += ray.length;
  }
  return path;
}

interface Measured {
  scenario: Scenario;
  /** Distances from the minimiser, as shares of the width. */
  errors: number[];
  /** Infinite if it lands on the minimiser, 1 if it stalls short of it, and absent if it stops too soon to tell. */
  order?: number;
  error?: string;
}

function measure(subject: ResolvedSubject, scenario: Scenario): Measured {
  const history = record(subject, setupOf(scenario), { ...LIMITS, until: (x) => !(norm(x) > DEEPEST * WIDTH) });
  const errors = iteratesOf(history, scenario).map((x) => norm(x) / WIDTH);
  const last = errors.findIndex((e) => !(e > DEEPEST));
  if (last >= 0) errors.length = last + 1;
  const final = errors[errors.length - 1];
  if (!(final < ASYMPTOTIC)) return { scenario, errors, order: 1, error: history.error };
  const tail = errors.slice(
    Math.max(
      0,
      errors.findLastIndex((e) => e > ASYMPTOTIC),
    ),
  );
  const hasLanded = final * Math.min(LARGEST_GAIN, 1e-2 / history.roundoff) < tail[tail.length - 2];
  if (hasLanded) tail.pop();
  if (tail.length >= 4 || (hasLanded && tail.length === 3)) return { scenario, errors, order: fitOrder(tail) };
  return { scenario, errors, order: hasLanded || last >= 0 ? Infinity : undefined, error: history.error };
}

/** Orders are capped here, so that landing on the minimiser can be averaged with the rest. */
const HIGHEST = 3;

function conclude(subject: ResolvedSubject, claim: OrderClaim, runs: Measured[]): Outcome {
  const statement = statementOf(claim);
  const counterexample = { claim: claim.id, problems: runs.map(({ scenario }) => scenario) };
  const base = { statement, claim, tried: runs.length };
  const failed = runs.find(({ error }) => error !== undefined);
  if (failed) {
    const details = [describeThrow(subject, failed.scenario.hyper, failed.error as string)];
    return { ...base, verdict: "refuted", details, counterexample };
  }
  const orders = runs.flatMap(({ order }) => (order === undefined ? [] : Math.min(order, HIGHEST)));
  if (orders.length < BATCH / 2) {
    return {
      ...base,
      verdict: "skipped",
      details: ["It stops after too few visible iterations for an order to be fitted."],
    };
  }
  const estimate = orders.reduce((sum, p) => sum + p) / orders.length;
  const variance = orders.reduce((sum, p) => sum + (p - estimate) ** 2, 0) / (orders.length - 1);
  const margin = STANDARD_ERRORS * Math.sqrt(variance / orders.length);
  const interval: [number, number] = [estimate - margin, estimate + margin];
  const kind = kindOfConvergence(estimate, runs.filter(({ errors }) => isSlowing(errors)).length > runs.length / 2);
  const least = LEAST_ORDER[claim.rate];
  const verdict = estimate >= least ? "holds" : interval[1] < least ? "refuted" : "inconclusive";
  const [low, high] = interval.map((end) => formatNumber(end, 3));
  const found = runs.every(({ errors }) => !(errors[errors.length - 1] < ASYMPTOTIC))
    ? "It never comes near the minimiser."
    : `Convergence is ${kind}: the order is ${formatNumber(estimate, 3)} (${low} to ${high}) over ${formatCount(orders.length, "problem")}.`;
  return {
    ...base,
    verdict,
    details:
      verdict === "holds" ? [found] : [found, `It takes an order of ${least} or more to count as ${claim.rate}.`],
    rate: { kind: "order", estimate, interval, ...(claim.rate === "quadratic" && { claimed: 2 }) },
    plots: [plotOf(subject, runs)],
    ...(verdict === "refuted" && { counterexample }),
  };
}

function statementOf({ rate, class: name }: OrderClaim): string {
  return `‖x_t − x*‖ converges ${rate === "quadratic" ? "quadratically" : "superlinearly"} in iterations, on ${name}`;
}

function plotOf({ name }: ResolvedSubject, runs: Measured[]): Plot {
  return {
    title: `${name}: order of convergence`,
    x: { label: "iteration", scale: "linear" },
    y: { label: "‖x_t − x*‖ / ‖x₀ − x*‖", scale: "log" },
    series: runs.slice(0, 3).map(({ errors }, k) => {
      const y = errors.filter((e) => e > 0).map((e) => Number((e / errors[0]).toPrecision(4)));
      return { label: `problem ${k + 1}`, role: "measured", x: y.map((_, t) => t), y };
    }),
  };
}

function orderClaims({ claims }: ResolvedSubject): OrderClaim[] {
  return claims.filter((claim): claim is OrderClaim => claim.rate === "superlinear" || claim.rate === "quadratic");
}

export const orderCheck: Check = {
  name: "order",
  plan: (subject) =>
    orderClaims(subject).map((claim) => ({
      id: claim.id,
      run({ seed }) {
        const excuse = PROFILES[claim.class]
          ? claim.excused
          : "An order is fitted only on smooth, deterministic classes.";
        if (excuse) return { verdict: "skipped", statement: statementOf(claim), details: [excuse], claim };
        const random = createRandom(seed);
        const runs: Measured[] = [];
        for (let batch = 1; ; batch++) {
          for (let k = 0; k < BATCH; k++) runs.push(measure(subject, drawProblem(subject, claim, random)));
          const outcome = conclude(subject, claim, runs);
          if (outcome.verdict !== "inconclusive" || batch === MAX_BATCHES) return outcome;
        }
      },
    })),
  replay(subject, counterexample) {
    const schema = z.object({
      claim: z.string(),
      problems: z
        .array(scenarioSchema)
        .min(1)
        .max(BATCH * MAX_BATCHES),
    });
    const { claim: id, problems } = parseInput("The counterexample", schema, counterexample);
    const claim = orderClaims(subject).find((each) => each.id === id);
    if (!claim) return { verdict: "skipped", statement: id, details: [`${subject.name} makes no such claim.`] };
    return conclude(
      subject,
      claim,
      problems.map((problem) => measure(subject, problem)),
    );
  },
};
