import { check, exitStatus, replay } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { descent, only, TIGHT } from "./subjects.js";

describe("problems of the user's own", () => {
  const softplus = {
    name: "softplus",
    class: "smooth-convex",
    expression: "log(exp(a - 1) + exp(1 - a)) + (b - 2)^2",
    L: 2,
    x0: [3, -1],
    minimizer: [1, 2],
  };

  test("an expression is differentiated and tried", () =>
    expect({ ...descent(), problems: [softplus] }).toMeetBound(TIGHT));

  test("a fault that only the user's problem shows is found, and replays", async () => {
    const subject = {
      name: "picky",
      problems: [softplus],
      method: (x, f, known) => descent(x[0] === 3 ? 3 : 1).method(x, f, known),
    };
    const finding = await only(subject, TIGHT);
    expect(finding.details[1]).toMatch('your problem "softplus"');
    expect((await replay(finding, subject)).verdict).toBe("refuted");
  });

  test.each([
    [{ L: 1.9 }, "L = 1.9 is too small"],
    [{ minimizer: [1, 2.1] }, "the minimizer is wrong"],
    [{ class: "smooth-strongly-convex", mu: 1 }, "mu = 1"],
    [{ L: undefined }, "must declare L"],
    [{ x0: [1], minimizer: [0] }, "2 variables"],
    [
      { expression: undefined, value: ([a, b]) => (a - 1) ** 2 + (b - 2) ** 2, gradient: ([a, b]) => [a - 1, b - 2] },
      "values and gradients",
    ],
  ])("a wrong declaration is not blamed on the optimizer: %#", async (change, cause) => {
    const results = await check({ ...descent(), problems: [{ ...softplus, ...change }] }, { claim: TIGHT });
    expect(results.findings[0].details[0]).toMatch(new RegExp(`descent: The problem "softplus" is at fault.*${cause}`));
    expect(exitStatus(results)).toBe(2);
  });
});
