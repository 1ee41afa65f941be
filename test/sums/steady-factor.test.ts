import { expect, test } from "vitest";
import { mix, outcomesOf, repeating, replayed } from "./subjects.js";

const outcomeOf = (code, check, claim) => outcomesOf({ ...code, claims: [claim] }, check, { runs: 20 })[0];

const descent = { method: repeating((x, f, { L }) => mix(1, x, -1 / L, f.gradient(x))) };
const picard = { method: repeating((x, f) => f.operator(x)) };
const forwardSteps = { method: repeating((x, f, { L }) => mix(1, x, -0.01 / L, f.operator(x))) };
const heavyBall = {
  *method(x0, f, { L, mu }) {
    const [sum, difference] = [Math.sqrt(L) + Math.sqrt(mu), Math.sqrt(L) - Math.sqrt(mu)];
    const momentum = (difference / sum) ** 2;
    for (let [x, before] = [x0, x0]; ; yield x)
      [x, before] = [mix(1 + momentum, x, -momentum, before, -4 / sum ** 2, f.gradient(x)), x];
  },
};

test.each([
  ["gradient descent", descent, { class: "smooth-strongly-convex(L=1, mu=0.1)" }, "0.81", "0.795"],
  ["Picard's iteration", picard, { class: "contractive(rho=0.99)" }, "rho^2", "rho^2.1"],
])("%s has its factor, and not one that is a little smaller", (_, code, setting, factor, tooSmall) => {
  const claim = { ...setting, measure: "|x - x*|^2", rate: "linear" };
  expect(outcomeOf(code, "rate", { ...claim, factor }).verdict).toBe("holds");
  const outcome = outcomeOf(code, "rate", { ...claim, factor: tooSmall });
  expect(outcome.verdict).toBe("refuted");
  expect(outcome.details[0]).toContain("against the claimed");
  expect(replayed(code, "rate", outcome).verdict).toBe("refuted");
});

test.each([
  ["1.0001^t R^2", /holds|certified/],
  ["1.2 R^2", /refuted/],
  ["1000 R^2", /inconclusive/],
])("an error that grows by 0.01% a step, against %s", (bound, verdict) => {
  const claim = { class: "lipschitz-monotone", measure: "|x - x*|^2", bound };
  expect(outcomeOf(forwardSteps, "bound", claim).verdict).toMatch(verdict);
});

test.each([
  ["2", /holds|certified/],
  ["2.01", /refuted|inconclusive/],
])("a large constant does not hide the exponent %s t", (exponent, verdict) => {
  const claim = { class: "contractive(rho=0.9)", measure: "|x - x*|^2", bound: `5 rho^(${exponent} t) R^2` };
  expect(outcomeOf(picard, "bound", claim).verdict).toMatch(verdict);
});

test.each([
  ["rate", { rate: "linear" }],
  ["bound", { bound: "1e6 * 0.99^t R^2" }],
])("the heavy ball's %s is refuted where it cycles, and holds where it does not", (check, claim) => {
  const at = (mu) => ({ class: `smooth-strongly-convex(L=1, mu=${mu})`, measure: "|x - x*|^2", ...claim });
  expect(outcomeOf(heavyBall, check, at(0.5)).verdict).toMatch(/holds|certified/);
  const outcome = outcomeOf(heavyBall, check, at(0.05));
  expect(outcome.verdict).toBe("refuted");
  expect(replayed(heavyBall, check, outcome).verdict).toBe("refuted");
});
