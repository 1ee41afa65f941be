import { builtIn, check, replay } from "ratecheck";
import { describe, expect, test } from "vitest";
import { RULE_TABLE } from "../../src/algorithms/index.js";
import { BEST_TUNINGS, stochasticSpeed } from "../../src/checks/phenomena/stochastic-gain.js";
import { TRANSFORM_TABLE } from "../../src/optimizers/transforms/index.js";
import * as twins from "../faults/rules-twins.js";
import { method, rule } from "../stochastic/subjects.js";

const only = ["phenomenon", "regret", "observation"];
const findingsOf = async (subject) =>
  (await check({ name: "mine", ...subject }, { only })).findings.filter((finding) => only.includes(finding.check));
const runs = {};

async function builtInFinding(name, id) {
  runs[name] ??= check(builtIn(name), { only });
  return (await runs[name]).findings.find((finding) => finding.id === id);
}

/** The figure that ends each sentence of a finding. */
const figuresOf = ({ details }) => details.map((sentence) => Number(sentence.match(/: (\S+)\.$/)[1]));
const ANY = undefined;

describe("the built-ins' figures", () => {
  test.each([
    ["noise-ball", "sgd", [0.0263158, 0.008, 0.002], 5e-4],
    ["noise-ball", "mini-batch", [0.0263158 / 4], 2e-4],
    ["noise-ball", "momentum", [0.256757], 5e-3],
    ["minibatch-variance", "mini-batch", [1 / 5, 1 / 9], 2e-3],
    ["terminal-velocity", "momentum", [1, 6.513216, 10, 0.1, 0.6513216, 1], 1e-6],
    ["terminal-velocity", "nesterov-momentum", [1.9, 6.861894, 10], 1e-6],
    ["heavy-ball-cycle", "heavy-ball", [792, -2208, 2592, 792, 792, 0].map((n) => n / 1225), 1e-6],
    ["momentum-no-stochastic-gain", "momentum", [2.03, 1.65, 3.25, 1.96, 3.75, 2], 5e-3],
    ["saddle-escape", "gd", [0, 67, 139, 212, -0.25], 1e-9],
    ["saddle-escape", "perturbation", [-0.25], 1e-5],
    ["clipping", "clip-by-norm", [1, 0.07376, ANY, 72810], 5e-6],
    ["clipping", "clip-by-value", [ANY, ANY, 2 / 3, ANY], 0.02],
    ["adam-counterexample", "adam", [1, 0.669, 1], 5e-4],
    ["adam-counterexample", "rmsprop", [1, 0.669], 5e-4],
    ["adam-counterexample", "amsgrad", [-0.998, 0.005, -0.994], 5e-4],
    ["rmsprop-cycle", "rmsprop", [0.004999, 0], 1e-9],
  ])("%s: %s", async (id, name, expected, tolerance) => {
    const finding = await builtInFinding(name, id);
    expect(finding.verdict).toBe("holds");
    const figures = figuresOf(finding);
    expect(figures).toHaveLength(expected.length);
    for (const [k, figure] of figures.entries())
      expect(Math.abs(figure - (expected[k] ?? figure))).toBeLessThan(tolerance);
  });

  test.each([
    ["gd", ["2"]],
    ["momentum", ["3.8", "38"]],
    ["nesterov-momentum", ["1.357143"]],
  ])("stability: %s has the threshold %s", async (name, thresholds) => {
    const { verdict, details } = await builtInFinding(name, "stability");
    expect(verdict).toBe("holds");
    expect([...new Set(details.map((sentence) => sentence.match(/ηL = ([\d.]+)/)[1]))]).toEqual(thresholds);
  });

  test.each([
    ["adagrad-regret", "adagrad", 0.8],
    ["amsgrad-regret", "amsgrad", 0.4],
  ])("%s: %s stays under its bound, and reaches %d of it", async (id, name, closeness) => {
    const { verdict, ratio } = await builtInFinding(name, id);
    expect(verdict).toBe("holds");
    expect(ratio).toBeGreaterThan(closeness);
    expect(ratio).toBeLessThanOrEqual(1);
  });

  test("amsgrad-regret: with β₁ = 0.9 the bound is a hundred times too large", async () => {
    expect(figuresOf(await builtInFinding("amsgrad", "amsgrad-regret")).at(-1)).toBeLessThan(0.01);
  });

  test.each(BEST_TUNINGS)("momentum-no-stochastic-gain: no tuning on a grid beats the one for κ = $kappa", (best) => {
    let fastest = 0;
    for (let beta = 0; beta < 0.99; beta += (1 - beta) / 5) {
      for (let eta = 1.2; eta > 0.03; eta *= 0.85) fastest = Math.max(fastest, stochasticSpeed(eta, beta, best.kappa));
    }
    expect(fastest).toBeLessThanOrEqual(stochasticSpeed(best.eta, best.beta, best.kappa));
    expect(fastest).toBeGreaterThan(0.9 * best.withMomentum);
  });

  test.each([
    ["no-convex-guarantee", "adadelta"],
    ["no-convex-guarantee", "adam"],
    ["adaptive-nonconvex", "adagrad"],
  ])("%s: %s is observed, and not judged", async (id, name) => {
    const { verdict, details } = await builtInFinding(name, id);
    expect(verdict).toBe("skipped");
    expect(details[0]).toMatch(/nothing.*Observed.* \d.* at step 2000/);
  });

  test.each([
    ["gd", "saddle-escape"],
    ["sgd", "noise-ball"],
    ["heavy-ball", "heavy-ball-cycle"],
    ["adam", "adam-counterexample"],
    ["mini-batch", "minibatch-variance"],
  ])("%s has a small plot of %s", async (name, id) => {
    const { plots } = await builtInFinding(name, id);
    expect(plots[0].series.length).toBeGreaterThan(1);
    expect(JSON.stringify(plots).length).toBeLessThan(30_000);
  });
});

/** A built-in's code, offered as `like`, with some settings forced. */
const offered = (name, like, forced = {}) => ({
  like,
  create: (hyper, ...rest) => builtIn(name).create({ ...hyper, ...forced }, ...rest),
});
const clipsHalf = {
  like: "clip-by-value",
  transform:
    ({ maxNorm }) =>
    (g) =>
      g.map((gi) => Math.min(gi, maxNorm)),
};
const shortBatch = method((f, x, _known, { batchSize }) => f.sample(Math.max(1, batchSize - 1)).gradient(x));

describe("each rejects a wrong optimizer", () => {
  test.each([
    ["noise-ball", "a batch that is summed", twins.descent("summed")],
    ["minibatch-variance", "a batch that drops its last example", { ...shortBatch, like: "mini-batch" }],
    ["terminal-velocity", "damped momentum offered as classical", twins.momentum("damped")],
    ["stability", "classical momentum offered as Nesterov's", offered("momentum", "nesterov-momentum")],
    ["heavy-ball-cycle", "Nesterov momentum offered as heavy ball", offered("nesterov-momentum", "heavy-ball")],
    ["momentum-no-stochastic-gain", "the same", offered("nesterov-momentum", "heavy-ball")],
    ["saddle-escape", "a step 2% too long", rule((g) => 1.02 * g)],
    ["saddle-escape", "a perturbation that does nothing", { like: "perturbation", transform: () => (g) => g }],
    [
      "clipping",
      "a clip that always rescales",
      {
        like: "clip-by-norm",
        transform:
          ({ maxNorm }) =>
          (g) =>
            g.map((gi) => maxNorm * Math.sign(gi)),
      },
    ],
    ["clipping", "a clip from above only", clipsHalf],
    ["adam-counterexample", "Adam offered as AMSGrad", offered("adam", "amsgrad")],
    ["adam-counterexample", "AMSGrad offered as Adam", offered("amsgrad", "adam")],
    ["rmsprop-cycle", "a step divided by the rate", twins.rmsprop("divides-by-rate")],
    ["adagrad-regret", "RMSprop offered as Adagrad", offered("rmsprop", "adagrad")],
    ["amsgrad-regret", "Adam offered as AMSGrad", offered("adam", "amsgrad")],
    ["amsgrad-regret", "the same in float32's fewer rounds", { ...offered("adam", "amsgrad"), precision: "float32" }],
  ])("%s: %s", async (id, _, subject) => {
    const finding = (await findingsOf(subject)).find((each) => each.id === id);
    expect(finding.verdict).toBe("refuted");
    expect(await replay(finding, { name: "mine", ...subject })).toMatchObject({ details: finding.details });
  });
});

describe("none cries wolf", () => {
  const judged = async (subject) => (await findingsOf(subject)).filter((finding) => finding.check !== "observation");
  const failures = (findings) =>
    findings.filter(({ verdict }) => verdict !== "holds").map(({ id, details }) => [id, details]);

  /** The rule in float32: what goes in and what comes out is rounded. */
  const rounded = ({ like, create }) => ({
    like,
    create(...settings) {
      const inner = create(...settings);
      return {
        step(x, g, learningRate, f) {
          inner.step(x, g.map(Math.fround), Math.fround(learningRate), f);
          x.set(x.map(Math.fround));
        },
      };
    },
  });

  const shown = RULE_TABLE.filter(({ definition }) =>
    /^(sgd|mini-batch|.*momentum|adagrad|rmsprop|adam|amsgrad)$/.test(definition.name),
  );
  test.each(shown.map(({ definition }) => [definition.name, definition]))(
    "%s in float32, under each convention",
    async (name, { conventions }) => {
      for (const convention of Object.keys(conventions)) {
        const findings = await judged(rounded(offered(name, name, { convention })));
        expect(findings.length).toBeGreaterThan(0);
        expect(failures(findings)).toEqual([]);
      }
    },
  );

  test("clipping under each convention", async () => {
    const [{ subject, definition }] = TRANSFORM_TABLE;
    for (const convention of Object.keys(definition.conventions)) {
      const transform = (hyper, sizes) => subject.transform({ ...hyper, convention }, sizes);
      expect(await judged({ like: subject.name, transform })).toMatchObject([{ verdict: "holds" }]);
    }
  });

  test.each([
    ["a method", { ...method(), like: "mini-batch" }],
    ["Nesterov's own form", twins.nesterovAhead()],
    ["a declared damped form", { ...offered("momentum", "momentum"), hyper: { damped: true } }],
    ["an ε that is built in", offered("rmsprop", "rmsprop", { epsilon: 1e-6 })],
  ])("%s", async (_, subject) => {
    expect(failures(await judged(subject))).toEqual([]);
  });

  test.each([
    ["momentum", offered("momentum", "momentum", { momentum: 0.5 })],
    ["beta1", offered("adam", "adam", { beta1: 0.9, beta2: 0.999 })],
    ["maxNorm", { like: "clip-by-value", transform: () => (g) => g.map((gi) => Math.max(-5, Math.min(5, gi))) }],
    ["batchSize", { ...method((f, x) => (f.sample?.(32) ?? f).gradient(x)), like: "mini-batch" }],
  ])("code that has %s built in is skipped, with the reason", async (key, subject) => {
    const reasons = failures(await judged(subject)).map(([, details]) => details[0]);
    expect(reasons.length).toBeGreaterThan(0);
    for (const reason of reasons) expect(reason).toMatch(new RegExp(`hyper.${key}.*does not follow`));
  });

  test("code that refuses β₁ = 0 is skipped, with its own words", async () => {
    const create = (hyper, sizes) => {
      if (hyper.beta1 === 0) throw new Error("beta1 must be positive");
      return builtIn("adam").create(hyper, sizes);
    };
    expect(await judged({ like: "adam", create })).toMatchObject([
      { verdict: "skipped", details: [expect.stringContaining("must be positive")] },
    ]);
  });
});
