import { check } from "ratecheck";
import { expect } from "vitest";

// Subjects as users write them, for the tests of the core.

export const TIGHT = { class: "smooth-convex", bound: "L * R^2 / (4 t + 2)" };
export const ACCELERATED = { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" };

/** Gradient descent with the step `share`/L, rounding each iterate with `round`. */
export const descent = (share = 1, round = (x) => x) => ({
  name: "descent",
  *method(x, f, { L }) {
    for (;;) {
      const g = f.gradient(x);
      for (let i = 0; i < x.length; i++) x[i] = round(x[i] - (share * g[i]) / L);
      yield x;
    }
  },
});

export const accelerated = (momentumAt, round = (x) => x) => ({
  name: "accelerated",
  *method(x0, f, known) {
    let [x, y] = [x0, x0];
    for (let t = 0; ; t++) {
      const g = f.gradient(y);
      const next = y.map((yi, i) => round(yi - g[i] / known.L));
      y = next.map((ni, i) => round(ni + momentumAt(t, known) * (ni - x[i])));
      x = next;
      yield x;
    }
  },
});

export const only = async (target, claim, options) => (await check(target, { claim, ...options })).findings[0];
export const passes = (finding) => expect(finding.verdict, finding.details.join("\n")).toMatch(/^(holds|certified)$/);
export const schedule = (t) => t / (t + 3);
