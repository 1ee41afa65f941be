import { fc, test } from "@fast-check/vitest";
import { boundProperty, builtIn, builtInNames, problems } from "ratecheck";
import { expect } from "vitest";

const deterministic = ({ bound, class: name }) => bound && !/^(stochastic|finite-sum)-/.test(name);
const steps = fc.constantFrom(1, 2, 3, 10, 100, 500);
const position = fc.nat(10).map((tenths) => tenths / 10);
const settings = { seed: 11, numRuns: 25, unbiased: true };

for (const name of builtInNames) {
  for (const claim of builtIn(name).claims.filter(deterministic)) {
    const holdsOn = boundProperty(name, claim);
    const cases = [problems(claim.class, { maxDimension: 30 }), steps, position];
    test.prop(cases, settings)(`${claim.id}: ${name} meets ${claim.bound}`, (problem, steps, position) => {
      expect(holdsOn(problem, { steps, position })).toMatchObject({ verdict: "holds" });
    });
  }
}

test("the property fails for gradient descent offered as accelerated, and prints a problem in words", () => {
  const holdsOn = boundProperty("gd", { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" });
  const property = fc.property(
    problems("smooth-convex"),
    (problem) => holdsOn(problem, { steps: 200 }).verdict === "holds",
  );
  expect(() => fc.assert(property, { seed: 11 })).toThrow(/Counterexample: \[\d+-dimensional/);
});
