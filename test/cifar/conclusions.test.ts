import { expect, test } from "vitest";
import { chooseRates } from "../../scripts/cifar-rates.js";
import { judgeRuns } from "../../src/cifar/conclusions.js";
import { type CifarOptions, planCifar } from "../../src/cifar/experiment.js";
import { MODEL_NAMES } from "../../src/cifar/models.js";
import { formerRun } from "../../src/cifar/plan.js";
import { SETTINGS } from "../../src/cifar/protocol.js";
import { CIFAR_FORMAT } from "../../src/cifar/results.js";
import type { RunResult } from "../../src/cifar/run.js";
import { readStored } from "../../src/contract/stored.js";
import measured from "../fixtures/cifar-rates.json" with { type: "json" };

/** Liapis 2024, Tables B1 and B3: the best and worst test accuracy on Model A, then on Model B. */
const PUBLISHED: Record<string, number[]> = {
  sgd: [0.7647, 0.5588, 0.832, 0.4576],
  momentum: [0.7813, 0.7752, 0.8874, 0.8371],
  "nesterov-momentum": [0.7869, 0.7703, 0.883, 0.865],
  adagrad: [0.7634, 0.6151, 0.8332, 0.4705],
  adadelta: [0.7766, 0.5483, 0.8355, 0.4327],
  rmsprop: [0.7726, 0.5345, 0.8884, 0.8266],
  adam: [0.7837, 0.6349, 0.8952, 0.8419],
  nadam: [0.7805, 0.6076, 0.8971, 0.8309],
};

/** Made-up runs that end at those accuracies. The run without the schedule is worse and wobbles. */
async function verdicts(
  changes: Record<string, number[]> = {},
  edit = (_: RunResult): Partial<RunResult> => ({}),
  options: CifarOptions = {},
) {
  const runs = (await planCifar({ models: ["a", "b"], ...options })).map((spec): RunResult => {
    const column =
      2 * Number(spec.model === "b") + SETTINGS[spec.optimizer].rates[spec.model].indexOf(spec.learningRate);
    const accuracy = { ...PUBLISHED, ...changes }[spec.optimizer][column] - (spec.plateau ? 0 : 0.03);
    const history = Array.from({ length: spec.epochs }, (_, epoch) => ({
      learningRate: spec.learningRate / (spec.plateau && epoch > 20 ? 2 : 1),
      loss: 1 - accuracy,
      accuracy,
      validationLoss: 1 - accuracy,
      validationAccuracy: accuracy + (spec.plateau ? 0 : 0.02 * (epoch % 2)),
      seconds: 1,
      cpuSeconds: 1,
    }));
    const counts = { train: spec.images ?? 45_000, validation: 5000, test: 10_000 };
    const run = { ...spec, counts, history, ending: "completed", testAccuracy: accuracy, testLoss: 1 } as RunResult;
    return { ...run, ...edit(run) };
  });
  const findings = judgeRuns(runs).filter(({ subject }) => subject === "cifar-conclusions" || subject === "adam");
  return Object.fromEntries(findings.map(({ id, verdict }) => [id, verdict]));
}

test("the published figures bear out their conclusions, but for one margin of 0.001", async () => {
  expect(await verdicts()).toEqual({
    "learns-a": "holds",
    "learns-b": "holds",
    "momentum-accelerates": "holds",
    "momentum-least-sensitive": "holds",
    "schedule-helps": "holds",
    "adaptive-best": "inconclusive",
    "slow-at-lower-rate": "holds",
    "model-b-better": "holds",
  });
  expect(
    await verdicts({ rmsprop: [0.7, 0.5, 0.92, 0.8], adam: [0.7, 0.5, 0.92, 0.8], nadam: [0.7, 0.5, 0.92, 0.8] }),
  ).toMatchObject({
    "adaptive-best": "holds",
  });
});

test.each<[string, Record<string, number[]>]>([
  ["momentum-accelerates", { momentum: [0.4, 0.77, 0.88, 0.83] }],
  ["momentum-least-sensitive", { momentum: [0.78, 0.5, 0.88, 0.83] }],
  ["adaptive-best", { momentum: [0.78, 0.77, 0.93, 0.83] }],
  ["slow-at-lower-rate", { adagrad: [0.76, 0.61, 0.87, 0.86] }],
  ["model-b-better", { sgd: [0.76, 0.55, 0.7, 0.45] }],
  ["learns-a", { adam: [0.1, 0.105, 0.89, 0.84] }],
])("%s is refuted by figures that go against it", async (id, changes) => {
  expect((await verdicts(changes))[id]).toBe("refuted");
});

test("the schedule is judged only where it acted, on both accuracy and noise", async () => {
  const judge = async (edit: Parameters<typeof verdicts>[1]) => (await verdicts({}, edit))["schedule-helps"];
  const flatten = (own: (run: RunResult) => object) => (run: RunResult) => ({
    history: run.history.map((epoch) => ({ ...epoch, ...own(run) })),
  });
  expect(await judge(({ plateau }) => (plateau ? {} : { testAccuracy: 0.85 }))).toBe("refuted");
  expect(await judge(flatten(() => ({ validationAccuracy: 0.7 })))).toBe("inconclusive");
  expect([await judge(() => ({ bestEpoch: 21 })), await judge(() => ({ bestEpoch: 22 }))]).toEqual([
    "inconclusive",
    "holds",
  ]);
  expect(await judge(flatten(({ learningRate }) => ({ learningRate })))).toBe("skipped");
});

test("short runs speak to no conclusion, unless they all diverge", async () => {
  const quick = await verdicts({ adam: [0.1, 0.1, 0.1, 0.1] }, undefined, { quick: true });
  expect(new Set(Object.values(quick))).toEqual(new Set(["skipped"]));
  const diverged = await verdicts({}, () => ({ ending: "diverged", testAccuracy: null, history: [] }), { quick: true });
  expect(diverged["learns-a"]).toBe("refuted");
});

const DIVERGED = { ending: "diverged", testAccuracy: null, testLoss: null, history: [] } as Partial<RunResult>;

test.each([
  ["momentum-least-sensitive", "momentum"],
  ["momentum-least-sensitive", "adam"],
  ["slow-at-lower-rate", "sgd"],
])("%s is inconclusive when %s diverges at both rates", async (id, name) => {
  expect((await verdicts({}, ({ optimizer }) => (optimizer === name ? DIVERGED : {})))[id]).toBe("inconclusive");
});

const SHARED = [
  "momentum-accelerates",
  "momentum-least-sensitive",
  "schedule-helps",
  "slow-at-lower-rate",
  "model-b-better",
];

test("fewer than three seeds neither uphold a conclusion nor refute it, though they show that an optimizer learns", async () => {
  for (const seeds of [[1], [4, 5]]) {
    const found = await verdicts({ sgd: [0.76, 0.55, 0.7, 0.45] }, undefined, { seeds });
    expect(SHARED.map((id) => found[id])).toEqual(SHARED.map(() => "skipped"));
    expect(found["learns-a"]).toBe("holds");
  }
});

test("one seed that disagrees leaves a claim inconclusive, whichever way the mean points", async () => {
  const collapsing = (seeds: number[]) => (run: RunResult) =>
    run.optimizer === "nesterov-momentum" && run.learningRate === 0.01 && seeds.includes(run.seed)
      ? { testAccuracy: 0.55 }
      : {};
  const found = [];
  for (const seeds of [[], [3], [1, 2], [1, 2, 3]])
    found.push((await verdicts({}, collapsing(seeds)))["momentum-least-sensitive"]);
  expect(found).toEqual(["holds", "inconclusive", "inconclusive", "refuted"]);
  expect((await verdicts({}, ({ seed }) => (seed === 1 ? {} : DIVERGED)))["learns-a"]).toBe("inconclusive");
});

test.each([
  ["results/cifar", "holds"],
  ["results/cifar/h100", "refuted"],
])("the runs in %s, of one seed at version 0.1's rates, say what they lack", async (folder, alone) => {
  const { runs, findings } = await readStored(`${folder}/model-a.json`, CIFAR_FORMAT);
  expect(judgeRuns(runs)).toEqual(findings);
  expect(findings.find(({ id }) => id === "momentum-least-sensitive")).toMatchObject({
    verdict: "skipped",
    details: [
      "It needs 3 seeds that agree, and has 1. Give --seed 1 2 3.",
      expect.stringContaining(`alone: ${alone}.`),
    ],
  });
});

test("the recorded full run of Model B opens whole, and gets the verdicts stored with it", async () => {
  const { runs, findings } = await readStored("results/cifar/model-b-adam.json", CIFAR_FORMAT);
  expect(runs).toMatchObject([{ model: "b", optimizer: "adam", ending: "completed", history: { length: 100 } }]);
  expect(judgeRuns(runs)).toEqual(findings);
});

test("the whole experiment has three seeds, and any part of it one", async () => {
  const seedsOf = async (options) => [...new Set((await planCifar(options)).map(({ seed }) => seed))];
  expect(await seedsOf({})).toEqual([1, 2, 3]);
  for (const part of [{ quick: true }, { optimizer: "adam" }, { epochs: 3 }, { images: 500 }, { rates: [0.1] }])
    expect(await seedsOf(part)).toEqual([1]);
});

test("the default plan maps back to the one that version 0.1 ran, whose checkpoints it takes over", async () => {
  const { runs } = await readStored("results/cifar/model-a.json", CIFAR_FORMAT);
  expect(runs).toMatchObject(
    JSON.parse(JSON.stringify((await planCifar()).flatMap((spec) => formerRun(spec, {}) ?? []))),
  );
});

test("the rates are those that the rule gives", () => {
  for (const model of MODEL_NAMES) {
    for (const [name, { rates }] of Object.entries(SETTINGS))
      expect(rates[model], name).toEqual(chooseRates(model, name, measured.matching[model][name]));
  }
  expect(chooseRates("a", "adam", 0.004)).toEqual([0.01, 0.001]);
});

test("accuracy with a loss worse than guessing's is inconclusive", async () => {
  expect((await verdicts({}, () => ({ testLoss: 2.4 })))["learns-a"]).toBe("inconclusive");
});
