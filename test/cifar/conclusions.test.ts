import { expect, test } from "vitest";
import { judgeRuns } from "../../src/cifar/conclusions.js";
import { type CifarOptions, planCifar } from "../../src/cifar/experiment.js";
import { SETTINGS } from "../../src/cifar/protocol.js";
import type { RunResult } from "../../src/cifar/run.js";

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
  ["momentum-accelerates", { momentum: [0.78, 0.4, 0.88, 0.83] }],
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

test("several seeds are judged by their mean, and neither by the best nor by the worst", async () => {
  const seeds = [1, 2, 3];
  const slower = ({ optimizer, seed, history }: RunResult) =>
    optimizer === "momentum" && seed === 3 ? { history: history.map((epoch) => ({ ...epoch, loss: 0.5 })) } : {};
  expect((await verdicts({}, slower, { seeds, models: ["a"] }))["momentum-accelerates"]).toBe("holds");
  const lucky = ({ seed }: RunResult) => (seed === 1 ? { testAccuracy: 0.125 } : DIVERGED);
  expect((await verdicts({}, lucky, { seeds }))["learns-a"]).toBe("refuted");
});

test("accuracy with a loss worse than guessing's is inconclusive", async () => {
  expect((await verdicts({}, () => ({ testLoss: 2.4 })))["learns-a"]).toBe("inconclusive");
});
