import { describe, expect, test } from "vitest";
import { RULES } from "../../src/algorithms/index.js";
import { SCHEDULES } from "../../src/optimizers/schedules/index.js";
import { TRANSFORMS } from "../../src/optimizers/transforms/index.js";

const named = (name) => [...SCHEDULES, ...TRANSFORMS, ...RULES].find((subject) => subject.name === name);
const close = (values) => values.map((value) => expect.closeTo(value, 6));
function rates(name, hyper, steps) {
  const schedule = named(name).schedule({ learningRate: 1, ...hyper });
  return steps.map((k) => schedule(k));
}

describe("schedules", () => {
  test.each([
    ["step-decay", { factor: 0.1, steps: 2 }, [0, 1, 2, 5], [1, 1, 0.1, 0.01]],
    ["exponential-decay", { factor: 0.25, steps: 2 }, [0, 1, 4], [1, 0.5, 0.0625]],
    ["polynomial-decay", { minRate: 0.2, steps: 4, power: 2 }, [0, 2, 4, 9], [1, 0.4, 0.2, 0.2]],
    ["cosine-annealing", { minRate: 0.2, steps: 4 }, [0, 2, 4, 6], [1, 0.6, 0.2, 0.2]],
    ["cosine-annealing", { steps: 4, restarts: true }, [2, 4, 6], [0.5, 1, 0.5]],
    ["cosine-restarts", { learningRate: 0.5, steps: 1, periodFactor: 2 }, [0, 1, 2, 3], [0.5, 0.5, 0.25, 0.5]],
    ["warmup", { startRate: 0.2, warmupSteps: 4 }, [0, 2, 4, 9], [0.2, 0.6, 1, 1]],
    ["cosine-annealing", { warmupSteps: 2, steps: 8 }, [1, 2, 6, 8], [0.5, 1, 0.5, 0.146447]],
    ["cosine-annealing", { warmupSteps: 2, steps: 10, convention: "optax" }, [2, 6, 8], [1, 0.5, 0.146447]],
    ["step-decay", { warmupSteps: 2, factor: 0.5, steps: 3 }, [1, 4, 5], [0.5, 1, 0.5]],
    ["cyclical", { minRate: 0.2, steps: 4 }, [0, 1, 4, 6, 8], [0.2, 0.4, 1, 0.6, 0.2]],
    ["cyclical", { steps: 3, sinusoidal: true }, [0, 1, 3, 5], [0, 0.25, 1, 0.25]],
    ["one-cycle", { steps: 10 }, [0, 1, 2, 9], [0.04, 0.52, 1, 4e-6]],
    ["one-cycle", { steps: 3, warmupShare: 0.2, convention: "optax" }, [0, 3], [1, 4e-6]],
  ])("%s with %o", (name, hyper, steps, expected) => {
    expect(rates(name, hyper, steps)).toEqual(close(expected));
  });

  test("Keras reduces on bad epoch number patience, and PyTorch on the next", () => {
    const onFlatLoss = (convention) => {
      const schedule = named("reduce-on-plateau").schedule({ convention, learningRate: 1, patience: 2, factor: 0.5 });
      return [0, 1, 2, 3].map((epoch) => schedule(epoch, 1));
    };
    expect(onFlatLoss("keras")).toEqual([1, 1, 0.5, 0.5]);
    expect(onFlatLoss("pytorch")).toEqual([1, 1, 1, 0.5]);
  });

  test.each([
    [{ steps: 0 }, /steps must be a whole number, 1 or more/],
    [{ minRate: 2 }, /must not be above learningRate/],
    [{ convention: "optax", warmupSteps: 5, steps: 5 }, /must be above warmupSteps/],
  ])("%o is refused", (hyper, message) => {
    expect(() => rates("cosine-annealing", hyper, [0])).toThrow(message);
  });
});

describe("transforms", () => {
  const apply = (name, hyper, g) => [...named(name).transform({ maxNorm: 1, ...hyper }, [1, 1])(Float64Array.from(g))];

  test("clipping by norm, over all tensors or each alone", () => {
    expect(apply("clip-by-norm", {}, [3, 4])).toEqual(close([0.6, 0.8]));
    expect(apply("clip-by-norm", { perTensor: true }, [3, 4])).toEqual([1, 1]);
    expect(apply("clip-by-norm", {}, [0.3, 0.4])).toEqual([0.3, 0.4]);
    expect(apply("clip-by-norm", {}, [0, 0])).toEqual([0, 0]);
    expect(apply("clip-by-norm", {}, [3e200, 4e200])).toEqual(close([0.6, 0.8]));
  });

  test("clipping by value", () => {
    expect(apply("clip-by-value", {}, [-3, 0.5])).toEqual([-1, 0.5]);
  });

  test("weight decay joins the gradient, or with `decoupled` shrinks x", () => {
    const stepped = (hyper) => {
      const x = Float64Array.of(2);
      named("adam")
        .create({ weightDecay: 0.5, epsilon: 0, ...hyper }, [1])
        .step(x, Float64Array.of(-0.5), 0.1);
      return x[0];
    };
    expect([stepped({}), stepped({ decoupled: true })]).toEqual(close([1.9, 2]));
  });

  test("perturbation takes descent off the saddle of u²/2 + v⁴/4 − v²/2", () => {
    const finalV = (transform) => {
      const x = Float64Array.of(1, 0);
      const rule = named("sgd").create({}, [2]);
      for (let t = 0; t < 1000; t++) rule.step(x, transform(Float64Array.of(x[0], x[1] ** 3 - x[1])), 0.1);
      return Math.abs(x[1]);
    };
    expect(finalV((g) => g)).toBe(0);
    expect(finalV(named("perturbation").transform({}, [2]))).toBeCloseTo(1, 2);
  });
});
