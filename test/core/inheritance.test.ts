import { builtIn, check } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { accelerated, descent, schedule } from "./subjects.js";

describe("inherited claims", () => {
  const verdicts = async (subject) => {
    const { findings } = await check(subject, { only: ["bound"] });
    return Object.fromEntries(findings.map(({ id, verdict }) => [id, verdict.replace("certified", "holds")]));
  };
  const q = (_, { L, mu }) => (Math.sqrt(L / mu) - 1) / (Math.sqrt(L / mu) + 1);

  test("code with 1/L built in owes the theorems about 1/L, and no others", async () => {
    expect(await verdicts({ ...descent(), like: "gd" })).toMatchObject({
      "gd-smooth": "holds",
      "gd-strongly-convex": "skipped",
      "gd-lipschitz": "skipped",
    });
    expect(await verdicts({ ...descent(0.9), like: "gd" })).toMatchObject({ "gd-smooth": "refuted" });
  });

  test("each form of Nesterov's method owes its own theorems", async () => {
    const like = "nesterov";
    expect(await verdicts({ ...accelerated(schedule), like })).toMatchObject({
      "nesterov-convex": "holds",
      "nesterov-strongly-convex": "skipped",
    });
    expect(await verdicts({ ...accelerated(q), like })).toMatchObject({
      "nesterov-convex": "skipped",
      "nesterov-strongly-convex": "holds",
    });
    expect(await verdicts({ ...accelerated(() => 0.9), like })).toMatchObject({ "nesterov-convex": "refuted" });
  });

  test("subgradient descent owes the bounds of the textbook step that it takes", async () => {
    const stepping = (length) => ({
      name: "subgradient descent",
      like: "subgradient",
      *method(x0, f, { radius, lipschitz, horizon }) {
        for (let x = x0, t = 1; ; t++) {
          const g = f.gradient(x);
          x = x.map((xi, i) => xi - (radius / lipschitz) * length(t, horizon) * g[i]);
          yield x;
        }
      },
    });
    const anytime = { "gd-lipschitz": "skipped", "gd-lipschitz/best": "skipped", "gd-lipschitz/anytime": "holds" };
    expect(await verdicts(stepping((t) => t ** -0.5))).toMatchObject(anytime);
    const declared = { name: "rule", like: "subgradient", hyper: { learningRate: "R / (G sqrt(t))" } };
    expect(await verdicts({ ...declared, create: builtIn("sgd").create })).toMatchObject(anytime);
    expect(await verdicts(stepping((_, T) => T ** -0.5))).toMatchObject({
      "gd-lipschitz": "holds",
      "gd-lipschitz/anytime": "skipped",
    });
    expect(await verdicts(stepping((t) => 1 / t))).toMatchObject({ "gd-lipschitz": "refuted" });
    const timid = (...given) => ({
      step: (x, g, rate) =>
        builtIn("sgd")
          .create(...given)
          .step(x, g, rate / 10),
    });
    expect(await verdicts({ ...declared, create: timid })).toMatchObject({ "gd-lipschitz/anytime": "refuted" });
  });

  test("a tuning of the user's replaces the textbook one", async () => {
    const create = () => ({ step: (x, g, rate) => x.set(x.map((xi, i) => xi - rate * g[i])) });
    expect(await verdicts({ name: "long", like: "gd", hyper: { learningRate: "2.5 / L" }, create })).toMatchObject({
      "gd-smooth": "refuted",
    });
  });
});

test.each([
  ["momentum", { damped: true }],
  ["momentum", { nesterov: true }],
  ["sgd", { weightDecay: 1e-4 }],
  ["heavy-ball", { weightDecay: 1e-4 }],
  ["adam", { amsgrad: true }],
])("%s with %j pinned owes none of the plain method's theorems", async (like, hyper) => {
  const create = (given, ...rest) => builtIn(like).create({ ...given, ...hyper }, ...rest);
  const { findings } = await check({ name: "variant", like, hyper, create }, { only: ["bound", "rate", "phenomenon"] });
  expect(findings.filter(({ verdict }) => verdict === "refuted")).toEqual([]);
  expect(findings.some(({ details }) => details[0].startsWith("It pins"))).toBe(true);
});
