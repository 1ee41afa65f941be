import { describe, expect, test } from "vitest";
import { builtIn } from "../../src/subjects/resolve.js";
import { complaint, conformance, identity, refutations } from "./run.js";

/** An update rule from the step of one coordinate, which keeps its state in `s`. */
const elementwise = (move) => (h) => {
  const states = [];
  return {
    step(x, g, rate, _f, tensors) {
      for (let i = 0; i < x.length; i++) {
        states[i] ??= { m: 0, v: 0, t: 0 };
        states[i].t++;
        x[i] -= rate * move(g[i], states[i], h, tensors);
      }
    },
  };
};
const along = (x, a, d) => x.map((value, i) => value + a * d[i]);

describe("with no reference, a late NaN is found", () => {
  const shapes = {
    rule: (last) => ({ create: elementwise((g, { t }) => (t > last ? Number.NaN : Math.sign(g))) }),
    schedule: (last) => ({ schedule: () => (t) => (t > 4 * last ? Number.NaN : 0.1) }),
    method: (last) => ({
      *method(x, f, { L }) {
        for (let t = 1; ; t++) {
          x = along(x, t > last ? Number.NaN : -0.1 / L, f.gradient(x));
          yield x;
        }
      },
    }),
  };
  test.each(Object.entries(shapes))("in a %s", (_, make) => {
    expect(complaint(make(20), "numerical-edge")).toMatch(/a long run.* is NaN/);
    expect(refutations(make(Infinity), "numerical-edge")).toEqual([]);
  });

  test("but overflow under too long a step is not that fault", () => {
    function* method(x, f, { L }) {
      for (;;) {
        x = along(x, -5 / L, f.gradient(x));
        yield x;
      }
    }
    expect(refutations({ method }, "numerical-edge")).toEqual([]);
  });
});

describe("identify calls only constants hard-coded", () => {
  const damped = elementwise((g, s, { momentum }) => {
    s.m = momentum * s.m + (1 - momentum) * g;
    return s.m;
  });
  test.each([{ like: "momentum" }, { hyper: { learningRate: 0.01, momentum: 0.9 } }])(
    "damped momentum, %j",
    (declared) => {
      const { hardCoded, details } = identity({ ...declared, create: damped });
      expect([hardCoded, details[0]]).toEqual([["damped"], expect.stringContaining("damped form")]);
    },
  );

  test("a warm-up counted from 1", () => {
    const schedule = (h) => (t) => h.learningRate * Math.min(1, (t + 1) / h.warmupSteps);
    const { hardCoded, details } = identity({ like: "warmup", schedule });
    expect([hardCoded, details[0]]).toEqual([[], expect.stringMatching(/^It is warm-up with its ramp counted from 1/)]);
  });

  test("a multiple of the given rate, beside a constant", () => {
    const create = elementwise((g, s) => {
      s.m = 0.8 * s.m + g;
      return 3 * s.m;
    });
    const { hardCoded, details } = identity({ create });
    expect(hardCoded).toEqual(["momentum"]);
    expect(details.join(" ")).toMatch("Neither constant nor as given: learningRate.");
  });
});

test.each([{ like: "wolfe" }, {}])("identify tells weak Wolfe from strong, %j", (declared) => {
  const lineSearch = (h) => (phi) => {
    let [low, high, a] = [0, Infinity, 1];
    for (let k = 0; k < 200; k++) {
      if (!(phi.value(a) <= phi.value(0) + h.c1 * a * phi.slope(0))) high = a;
      else if (phi.slope(a) < h.c2 * phi.slope(0)) low = a;
      else break;
      a = high < Infinity ? (low + high) / 2 : 2 * a;
    }
    return a;
  };
  expect(identity({ ...declared, lineSearch }).details[0]).toMatch(/^Weak Wolfe/);
  expect(identity({ ...declared, lineSearch: builtIn("wolfe").lineSearch }).details[0]).toMatch(/^Strong Wolfe/);
});

test("Nesterov's k/(k + 3) may start at 1, or at 2 where it comes before the step, but not at 3", () => {
  const from = (first) => ({
    like: "nesterov",
    *method(x, f, { L }) {
      for (let k = first, y = x; ; k++) {
        const next = along(y, -1 / L, f.gradient(y));
        y = along(next, k / (k + 3), along(next, -1, x));
        x = next;
        yield x;
      }
    },
  });
  expect(conformance(from(1), "trajectory").map(({ verdict }) => verdict)).toEqual(["holds", "holds"]);
  expect(refutations(from(3), "trajectory")).not.toEqual([]);
});

test("a method that yields its start is told so", () => {
  function* method(x, f, { L }) {
    for (; ; x = along(x, -1 / L, f.gradient(x))) yield x;
  }
  expect(complaint({ like: "gd", method })).toMatch("The first yield must be x₁");
});

test.each([
  ["throws", () => null.grad],
  ["differs", () => 1],
])("ε under the root is named though a later run %s", (_, onMissing) => {
  const create = elementwise((g, s, { beta1, beta2, epsilon }, tensors) => {
    if (tensors?.some(({ missing }) => missing)) return onMissing();
    s.m = beta1 * s.m + (1 - beta1) * g;
    s.v = beta2 * s.v + (1 - beta2) * g * g;
    return s.m / (1 - beta1 ** s.t) / Math.sqrt(s.v / (1 - beta2 ** s.t) + epsilon);
  });
  expect(complaint({ like: "adam", supports: ["missingGradients"], create })).toMatch("Adam with ε under the root");
});
