import { expect, test } from "vitest";
import { failuresOf, findingsOf } from "./findings.js";

/** One trust-region step of length 1 on a diagonal Hessian, with this sign on its part along the gradient. */
const trustRegion = (sign) => ({
  name: "mine",
  claims: [{ class: "smooth-strongly-convex", rate: "quadratic" }],
  *method(x, f) {
    const [[g], [[steep], [, bend]]] = [f.gradient(x), f.hessian(x)];
    const along = -g / (steep - bend);
    yield x.map((xi, i) => xi + (i === 0 ? sign * along : Math.sqrt(1 - along ** 2)));
  },
});

test.each([
  [1, "holds"],
  [-1, "refuted"],
])("in the hard case of a trust region, the sign %d %s", (sign, verdict) => {
  expect(findingsOf(trustRegion(sign)).find(({ key }) => key === "test-functions/hard-case").verdict).toBe(verdict);
});

test("a strong Wolfe search is held to the strong condition, and shown only the settings that matter", () => {
  const search = { name: "mine", like: "wolfe", supports: ["strongWolfe"], lineSearch: () => () => 1 };
  const [{ statement, details }] = failuresOf({ ...search, hyper: { unread: 3 } }).filter(
    ({ key }) => key === "line-search/conditions",
  );
  expect(statement).toContain("|φ′(a)| ≤ c2·|φ′(0)|");
  expect(details.at(-1)).toMatch(/; hyper has c2 = [^,]+, c1 = [^,]+$/);
});
