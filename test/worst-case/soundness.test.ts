import { describe, expect, test } from "vitest";
import { certifyBound } from "../../src/checks/certify/bound.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { resolveClaim } from "../../src/subjects/plain-claims.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { accelerated, descent } from "./methods.js";

const convex = { class: "smooth-convex", steps: 3 };
const strong = { class: "smooth-strongly-convex", mu: 0.1, steps: 3 };
const length = (x) => Math.hypot(...x);
const along = (x, g, step) => x.map((xi, i) => xi - step * g[i]);

/** Gradient descent, where `next` may choose another point. */
const variant = (next, round = (value) => value) => ({
  name: "variant",
  *method(x, f, { L }) {
    for (const x0 = x, state = {}; ; ) {
      const g = f.gradient(x);
      state.g0 ??= g;
      x = next({ x, g, x0, ...state, L, f, plain: along(x, g, 1 / L) }).map(round);
      yield x;
    }
  },
});

function certify(input, name = "smooth-convex") {
  const subject = resolveSubject(input);
  return certifyBound(subject, resolveClaim(subject, { class: name, bound: "L R^2 / t" }));
}

describe.each([
  ["float64", undefined, 1e-14],
  ["float32", Math.fround, 1e-6],
])("in %s", (_, round, tol) => {
  const stopping = (isSmall) => variant((s) => (isSmall(s) ? s.x : s.plain), round);

  test.each([
    ["the point", ({ g, L, x }) => length(g) < 1e-6 * tol * L * length(x)],
    ["the start", ({ g, L, x0 }) => length(g) < 1e-6 * tol * L * length(x0)],
    ["the first gradient", ({ g, g0 }) => length(g) < 1e-6 * tol * length(g0)],
    ["each coordinate of the point", ({ g, L, x }) => g.every((gi, i) => Math.abs(gi) < tol * L * Math.abs(x[i]))],
    [
      "each coordinate of the first gradient",
      ({ g, g0 }) => g.every((gi, i) => Math.abs(gi) < 10 * tol * Math.abs(g0[i])),
    ],
  ])("a stopping test relative to %s gets no proof", (_, isSmall) => {
    for (const { class: name } of [convex, strong])
      expect(certify(stopping(isSmall), name).reason).toMatch("not linear");
  });

  test("code that never stops does", () => {
    for (const { class: name } of [convex, strong])
      expect(
        certify(
          stopping(() => false),
          name,
        ).verdict,
      ).toBe("certified");
  });
});

test("a weight decay of a few float32 roundings gets no proof", () => {
  const decaying = variant(({ plain, x }) => along(plain, x, 1e-6), Math.fround);
  expect(certify(decaying).reason).toMatch("weight decay");
});

test.each(["smooth-convex", "smooth-strongly-convex", "composite-smooth-strongly-convex"])(
  "float32 momentum has an exact worst case on %s, which replays",
  async (name) => {
    const single = {
      name: "single",
      *method(x0, f, { L }) {
        for (let x = Float32Array.from(x0), y = x; ; ) {
          const [previous, z] = [x, along(y, f.gradient(y), 0.7 / L)];
          x = Float32Array.from(f.prox?.(z, 0.7 / L) ?? z);
          y = x.map((xi, i) => 1.9 * xi - 0.9 * previous[i]);
          yield x;
        }
      },
    };
    const worst = await worstCase(single, { class: name, steps: 8, mu: name.includes("strongly") ? 0.1 : 0 });
    expect([worst.reason, worst.status]).toEqual([undefined, "exact"]);
    expect((await verifyCertificate(worst.certificate, single)).verdict).toBe("certified");
  },
);

test("bfloat16 gets no proof", async () => {
  const worst = await worstCase({ ...descent, precision: "bfloat16" }, convex);
  expect(worst).toMatchObject({ status: "lower-bound", upper: Infinity, reason: expect.stringContaining("bfloat16") });
});

test("code that uses a Hessian, or only looks for one, gets no proof", () => {
  const using = variant(({ f, x, g, L }) => along(x, g, 1 / (f.hessian?.(x)[0][0] ?? L)));
  expect(certify(using).reason).toMatch("Hessian");
  expect(certify(variant(({ f, x, g, L }) => along(x, g, (f.hessian ? 1 : 3) / L))).verdict).toBe("holds");
  expect(certify(variant(({ f, plain }) => (f.random() < 2 ? plain : []))).reason).toMatch("random");
});

describe("replay", async () => {
  const { certificate } = await worstCase(descent, convex);
  const verdictOf = async (...given) => (await verifyCertificate(...given)).verdict;

  test.each(["float32", "bfloat16"])("is not loosened by %s, in the file or in the code", async (precision) => {
    const edited = structuredClone(certificate);
    edited.cases[0].coverage.precision = precision;
    Object.assign(edited.cases[0], { upper: 1 });
    edited.cases[0].model.iterates[3][0] = 1 - 1e-12;
    expect((await verifyCertificate(edited)).details[0]).toMatch(/minimiser|bfloat16/);
    const longer = { ...accelerated("longer", { step: () => 1 + 1e-6 }), precision };
    expect(await verdictOf(certificate, longer)).toBe("refuted");
  });

  test("reports the coverage that it found, not the file's", async () => {
    const edited = structuredClone(certificate);
    edited.cases[0].coverage.horizons = [1e6];
    expect((await verifyCertificate(edited, descent)).details.join()).toContain("up to 128 steps");
  });

  test("does not certify steps that ignore L", async () => {
    const unit = variant(({ x, g }) => along(x, g, 1));
    const { certificate } = await worstCase(unit, convex);
    for (const target of [undefined, unit]) {
      const { verdict, details } = await verifyCertificate(certificate, target);
      expect([verdict, details.at(-1)]).toEqual(["holds", expect.stringContaining("these constants alone")]);
    }
    certificate.cases[0].coverage.rescales = true;
    expect(await verdictOf(certificate, unit)).toBe("refuted");
  });
});

describe("a gradient taken at the point that is given back", () => {
  const eager = {
    name: "eager",
    *method(x, f, { L }) {
      for (let g = f.gradient(x); ; yield x) {
        x = along(x, g, 1 / L);
        g = f.gradient(x);
      }
    },
  };
  const testing = {
    name: "testing",
    solve(x, f, { L }) {
      for (let t = 0; t < 3; t++) x = along(x, f.gradient(x), 1 / L);
      f.gradient(x);
      return x;
    },
  };

  test.each([1, 2, 3, 5])("is no step, at horizon %i", async (steps) => {
    for (const [subject, taken] of [
      [eager, steps],
      [testing, Math.min(steps, 3)],
    ]) {
      const { status, upper } = await worstCase(subject, { ...convex, steps });
      expect([status, upper]).toEqual(["exact", expect.closeTo(1 / (4 * taken + 2), 8)]);
    }
  });

  test("on some functions only is refused, unless iterations are counted", async () => {
    const extragradient = variant(({ f, x, plain, L }) => along(x, f.gradient(plain), 1 / L));
    expect((await worstCase(extragradient, convex)).reason).toMatch("count iterations");
    expect((await worstCase(extragradient, { ...convex, count: "iterations" })).status).toBe("exact");
  });
});
