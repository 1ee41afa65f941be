import * as z from "zod";
import { DIRECTION_RULES, PERIODIC_RESTART } from "../../compare/solvers/directions.js";
import { follow, recordSteps } from "../../compare/solvers/follow.js";
import { describeThrow } from "../../compare/solvers/traits.js";
import { claimSchema } from "../../contract/claim-schema.js";
import type { ClassName } from "../../contract/classes.js";
import type { Outcome } from "../../contract/finding.js";
import { parseInput } from "../../contract/input.js";
import type { Plot } from "../../contract/plot.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { Tally } from "../../math/mean-test.js";
import { createRandom, type Random } from "../../math/random.js";
import { drawScenario, type Scenario, scenarioSchema } from "../../scenarios/solver.js";
import { excuseOf } from "../../subjects/excuses.js";
import { resolveClaim } from "../../subjects/plain-claims.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";
import { isSlowing, kindOfConvergence, QUADRATIC_ORDER, SUPERLINEAR_ACCELERATION } from "./convergence-order.js";
import { type Measured, measure } from "./order-run.js";

/** The hardest profile of each class. Each has a Lipschitz Hessian, which every such theorem assumes. */
const PROFILES: Partial<Record<ClassName, Scenario["profile"]>> = {
  quadratic: "quadratic",
  "smooth-strongly-convex": "skewed",
  "smooth-convex": "quartic",
  smooth: "quartic",
};

/** The start is this far from the minimiser, so that an absolute tolerance leaves many digits to see. */
const WIDTH = 1e7;
/** Problems are added in batches until the verdict is clear. */
const [BATCH, MAX_BATCHES] = [12, 4];
/** With 12 or more problems, Student's t passes this with probability 1e-5 or less. */
const STANDARD_ERRORS = 7;

type OrderClaim = ResolvedClaim & { rate: "superlinear" | "quadratic" };

function measureDrawn(subject: ResolvedSubject, claim: OrderClaim, random: Random, shifted: boolean): Measured {
  const shape = { profile: PROFILES[claim.class] ?? "skewed", dimension: 8, curvature: 3, kappa: 6 };
  const drawn = drawScenario(subject, random, shape, claim.hyper);
  const at = (width: number): Measured => {
    const x0 = drawn.x0.map((v, i) => ((v - drawn.minimizer[i]) * width) / 10);
    return measure(subject, { ...drawn, x0, minimizer: x0.map(() => 0), width });
  };
  if (shifted) {
    // Orders are fitted about the origin, where many digits can be seen, and where a pull towards 0 would be a help.
    const x0 = drawn.x0.map((v, i) => drawn.minimizer[i] + (v - drawn.minimizer[i]) / 10);
    const moved = measure(subject, { ...drawn, x0, width: 1 });
    if (!moved.isNear && at(1).isNear) return moved;
  }
  const wide = at(WIDTH);
  // A solver may cap the length of its steps.
  return wide.isNear ? wide : at(1);
}

function estimateOf(values: number[]): { estimate: number; interval: [number, number] } {
  const tally = new Tally();
  for (const value of values) tally.add(value);
  const [estimate, margin] = [tally.mean, STANDARD_ERRORS * tally.standardError];
  return { estimate, interval: [estimate - margin, estimate + margin] };
}

function conclude(subject: ResolvedSubject, claim: OrderClaim, runs: Measured[]): Outcome {
  const counterexample = { claim, problems: runs.map(({ scenario }) => scenario) };
  const base = { statement: statementOf(claim), claim, tried: runs.length };
  const failed = runs.find(({ error }) => error !== undefined);
  if (failed) {
    const details = [describeThrow(subject, failed.scenario.hyper, failed.error as string)];
    return { ...base, verdict: "refuted", details, counterexample };
  }
  if (runs.some(({ isNear, scenario }) => !isNear && scenario.minimizer.some(Boolean))) {
    return {
      ...base,
      verdict: "refuted",
      details: ["It finds the minimiser only when that is the origin."],
      counterexample,
    };
  }
  const factors = runs.flatMap(({ factor }) => factor ?? []).sort((a, b) => a - b);
  if (factors.length > runs.length / 2) {
    const details = [
      `Convergence is linear: on ${factors.length} of ${formatCount(runs.length, "problem")}, its last steps each ` +
        `multiply the error by the same factor, typically ${formatNumber(factors[factors.length >> 1], 2)}.`,
    ];
    return { ...base, verdict: "refuted", details, plots: [plotOf(subject, runs)], counterexample };
  }
  const fits = runs.flatMap(({ fit }) => fit ?? []);
  if (fits.length < BATCH / 2) {
    return { ...base, verdict: "skipped", details: ["It stops too soon for the order of convergence to be seen."] };
  }
  const order = estimateOf(fits.map((fit) => fit.order));
  const acceleration = estimateOf(fits.map((fit) => fit.acceleration));
  const slowing = runs.filter(({ errors }) => isSlowing(errors)).length > runs.length / 2;
  const kind = kindOfConvergence({ order: order.estimate, acceleration: acceleration.estimate }, slowing);
  const isRuledOut =
    order.interval[1] < QUADRATIC_ORDER &&
    (claim.rate === "quadratic" || acceleration.interval[1] < SUPERLINEAR_ACCELERATION);
  const verdict = kind === claim.rate || kind === "quadratic" ? "holds" : isRuledOut ? "refuted" : "inconclusive";
  const [estimate, low, high, speedUp] = [order.estimate, ...order.interval, Math.exp(acceleration.estimate)].map((v) =>
    formatNumber(v, 3),
  );
  const details = [
    `Convergence is ${kind}: over ${formatCount(fits.length, "problem")}, the order is ${estimate} (${low} to ${high}).`,
    `A step in the second half of a run gains ${speedUp} times the digits of one in the first.`,
  ];
  return {
    ...base,
    verdict,
    details: runs.some(({ isNear }) => isNear) ? details : ["It never comes near the minimiser."],
    rate: { kind: "order", ...order, ...(claim.rate === "quadratic" && { claimed: 2 }) },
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

/** BFGS that starts afresh every d steps is superlinear in rounds of d, and not in iterations. */
function excuseForResets(subject: ResolvedSubject, claim: OrderClaim): string | undefined {
  if (subject.algorithm !== "bfgs" || !subject.inherited.some(({ id }) => id === claim.id)) return undefined;
  const dimension = 3;
  const resets = [1, 2, 3].some((seed) => {
    const scenario = drawScenario(subject, createRandom(seed), {
      profile: "skewed",
      dimension,
      curvature: 20,
      kappa: 20,
    });
    const { moves } = follow(DIRECTION_RULES.bfgs, recordSteps(subject, scenario), scenario);
    return moves.slice(dimension, dimension + 2).some(({ names }) => names.includes(PERIODIC_RESTART));
  });
  return resets ? "It resets H after every d steps, and the theorem is about BFGS that does not." : undefined;
}

export const orderCheck: Check = {
  name: "order",
  plan: (subject) =>
    orderClaims(subject).map((claim) => ({
      id: claim.id,
      run({ seed }) {
        const excuse = PROFILES[claim.class]
          ? (excuseOf(subject, claim) ?? excuseForResets(subject, claim))
          : "An order is fitted only on smooth, deterministic classes.";
        if (excuse) return { verdict: "skipped", statement: statementOf(claim), details: [excuse], claim };
        const random = createRandom(seed);
        const runs: Measured[] = [];
        for (let batch = 1; ; batch++) {
          for (let k = 0; k < BATCH; k++) runs.push(measureDrawn(subject, claim, random, runs.length === 0));
          const outcome = conclude(subject, claim, runs);
          if (outcome.verdict !== "inconclusive" || batch === MAX_BATCHES) return outcome;
        }
      },
    })),
  replay(subject, counterexample) {
    const schema = z.object({
      claim: claimSchema.refine(({ rate }) => rate === "superlinear" || rate === "quadratic", "it claims no order"),
      problems: z
        .array(scenarioSchema)
        .min(1)
        .max(BATCH * MAX_BATCHES),
    });
    const { claim: stored, problems } = parseInput("The counterexample", schema, counterexample);
    const claim = resolveClaim(subject, stored) as OrderClaim;
    return conclude(
      subject,
      claim,
      problems.map((problem) => measure(subject, problem)),
    );
  },
};
