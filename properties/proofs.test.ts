import fc from "fast-check";
import { expect, test } from "vitest";
import { measuredRun } from "../src/checks/sampling/trial.js";
import { isStronglyConvex } from "../src/contract/classes.js";
import { createRandom, logUniform } from "../src/math/random.js";
import { problemSpecs } from "../src/problems/arbitraries.js";
import { buildProblem } from "../src/problems/build.js";
import { resolveSubject } from "../src/subjects/resolve.js";
import { analyzeModel } from "../src/worst-case/analyze.js";
import { identify } from "../src/worst-case/identify.js";
import { maximaOfSystem } from "../src/worst-case/polynomial/bounds.js";
import { findChain } from "../src/worst-case/potential/chain.js";
import { linksOf } from "../src/worst-case/potential/links.js";
import { findStationary } from "../src/worst-case/potential/stationary.js";
import { verifyChain } from "../src/worst-case/potential/verify.js";
import { hasStationaryProofs, isLipschitz, isSplit, muAt, WORST_CASE_CLASSES } from "../src/worst-case/question.js";
import { readSystem } from "../src/worst-case/system/read.js";
import { settled } from "../src/worst-case/system/settle.js";
import { twoTerm } from "../test/worst-case/methods.js";

const METHODS = 240;
const STEPS = 40;

function drawCase(seed) {
  const random = createRandom(seed);
  const pick = (items) => items[random.integer(0, items.length - 1)];
  const name = WORST_CASE_CLASSES[seed % WORST_CASE_CLASSES.length];
  const kind = { class: name };
  const weight = (most) => {
    const [level, wobble, phase] = [most * random.uniform(), random.uniform() / 2, 6 * random.uniform()];
    return pick([
      level,
      level,
      (t) => level * (1 - wobble * Math.sin(t + phase) ** 2),
      (t) => (level * (t + 1)) / (t + 3),
    ]);
  };
  const beta = name.startsWith("lipschitz-strongly") ? 0 : pick([0, weight(0.9), weight(0.9)]);
  const method = { alpha: weight(isLipschitz(kind) ? 0.5 : 1.3), beta, gamma: beta && pick([0, beta, weight(1)]) };
  const kappa = isStronglyConvex(name) ? logUniform(random, 2, 1000) : undefined;
  const metrics = name === "smooth" ? ["gradient-squared"] : ["gap", "gap", "distance-squared"];
  const metric = pick([...metrics, ...(isLipschitz(kind) || isSplit(kind) ? [] : ["gradient-squared"])]);
  const means = metric === "gradient-squared" ? [] : ["average", "weighted-average"];
  const iterate = pick(["last", "last", "last", "best", "average-value", ...means]);
  const gap = name === "smooth" ? 1 : isLipschitz(kind) || isSplit(kind) ? 0 : pick([0, 0, random.uniform()]);
  const window = isSplit(kind) ? "after" : pick(["before", "after", "all"]);
  const question = {
    ...kind,
    steps: STEPS,
    mu: kappa ? muAt(name, kappa) : 0,
    start: { distance: 1 - gap, gap },
    metric,
    iterate,
    window,
  };
  const code = { subject: resolveSubject(twoTerm(method)), hyper: {}, position: 0.5, seed: 1 };
  const scheme = { memory: pick([1, 1, 2]), lead: iterate === "last" ? pick([0, 1]) : 0 };
  // Any bound will do, true or false: the chain comes as near to it as it can, and says what it proved.
  const [power, decay] = [2 * random.uniform(), kappa && !isLipschitz(kind) ? random.uniform() / kappa : 0];
  const logBounds = Array.from({ length: STEPS + 1 }, (_, t) =>
    t === 0 ? Number.POSITIVE_INFINITY : -power * Math.log2(t) - decay * t,
  );
  // The exact worst case costs the cube of its horizon, so most are short.
  const horizon = seed % 23 === 0 ? STEPS : Math.floor(logUniform(random, 1, 14));
  return { code, question, kappa, scheme, logBounds, horizon };
}

/** The lowest bound at each step, from every kind of proof that applies. */
function provedBounds({ code, question, scheme, logBounds }) {
  const { system } = readSystem(code, question, "float64");
  const layout = { question, system, ...scheme };
  const chain = findChain(linksOf(layout), { logBounds, checkpoints: [] });
  const found = chain ? [verifyChain(linksOf(layout), chain, layout.system.length)] : [];
  if (question.iterate === "last") {
    if (question.class === "quadratic") found.push(maximaOfSystem(question, system, () => true));
    const steady = hasStationaryProofs(question.class) && question.start.gap === 0 && settled(system, "float64");
    const rate = steady && findStationary({ question, system: steady, memory: 2, lead: 0 });
    if (rate)
      found.push(
        logBounds.map((_, t) => (t === 0 ? Number.POSITIVE_INFINITY : Math.log2(rate.constant * rate.factor ** t))),
      );
  }
  return logBounds.map((_, t) => 2 ** Math.min(...found.map((logs) => logs[t])));
}

test("no proved bound is below the exact worst case, or below a real run at any step", () => {
  let [proved, close] = [0, 0];
  for (let seed = 0; seed < METHODS; seed++) {
    const drawn = drawCase(seed);
    const { code, question, kappa, horizon } = drawn;
    const bounds = provedBounds(drawn);
    if (!Number.isFinite(bounds[horizon])) continue;
    proved++;

    const short = { ...question, steps: horizon };
    const { model, coverage } = identify(code, short, false);
    const { lower } = analyzeModel(code, short, model, coverage);
    expect(bounds[horizon], `seed ${seed}`).toBeGreaterThanOrEqual(lower * (1 - 1e-7));
    if (bounds[horizon] < 1.1 * lower) close++;

    for (const spec of fc.sample(problemSpecs(question.class, { maxDimension: 4, maxShift: 0 }), {
      seed,
      numRuns: 4,
    })) {
      const problem = buildProblem({ ...spec, scale: 1, radius: 1, offset: 0, kappa: kappa ?? spec.kappa });
      const size = question.start.distance + question.start.gap * problem.gap(problem.x0);
      measuredRun(code.subject, { ...question, hyper: {} }, problem, { positions: {}, steps: STEPS }).start(
        (value, t) => {
          if (t > 0)
            expect(value, `seed ${seed}, step ${t}`).toBeLessThanOrEqual(size * bounds[t] * (1 + 1e-7) + 1e-14);
        },
      );
    }
  }
  // A prover that proved nothing, or only what is far from the truth, would pass the rest.
  expect(proved).toBeGreaterThanOrEqual(200);
  expect(close).toBeGreaterThan(30);
});
