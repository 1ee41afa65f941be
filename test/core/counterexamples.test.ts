import { readdirSync, readFileSync } from "node:fs";
import { replay } from "ratecheck";
import { expect, test } from "vitest";
import { CHECKS } from "../../src/checks/index.js";
import { ROOT } from "../cli/project.js";
import subjects from "./version-1-subjects.js";

const FOLDER = `${ROOT}test/fixtures/formats/`;
const read = (file) => JSON.parse(readFileSync(FOLDER + file, "utf8"));

// Each sample was written by the release that brought its check, and these figures are the ones that it printed on replaying them.
test.each([
  ["baseline", "after 10 steps went from 0.02381 to 0.045455"],
  ["bound-own-problem", "step 1: the gap is 6.75 times the bound"],
  ["bound-witness", "1.00001"],
  ["conditioning", "grow as κ^1, against the claimed κ^0.5"],
  ["expected-rate-linear", "7.13e-5 at step 8192: that is no linear rate"],
  ["descent", "shape 6×4 it goes uphill"],
  ["group", "does not act as the constructor's"],
  ["schedule", "the rate is -"],
  ["setting", "gives just the run"],
  ["invariance", 'breaks the invariance "permutation"'],
  ["line-search", "It returns NaN"],
  ["numerical-edge", "coordinate 3 of tensor 0 (7) at step 1 is NaN"],
  ["order", "the order is 0.999"],
  ["phenomenon", "Update 1, over η‖g‖: 0.1"],
  ["postcondition", "the rate is NaN, which is not between 0 and 0.005435"],
  ["rate-linear", "multiplied by 0.96079 at each step"],
  ["regret", "4.911277"],
  ["solver", "β is 0 at all 9 steps"],
  ["solver-broken", "convergence at (0, 0), where f is Infinity"],
  ["state", "Saving after step 1"],
  ["state-inputs", "overwrites the gradient that it was given at step 1"],
  ["test-functions", "It gives up at"],
  ["trajectory", "coordinate 0 moves by -0.05795"],
  ["worked-example", "0.125, where it should be 0.1666667"],
])("a version 1 counterexample of %s shows the same fault", async (name, words) => {
  const file = `counterexample-${name}-v1.json`;
  const { subject, check } = read(file);
  const code = subjects.find((each) => each.name === subject);
  const finding = await replay(FOLDER + file, code);
  expect(finding).toMatchObject({ check, verdict: "refuted" });
  expect(finding.details.join(" ")).toContain(words);
});

test("every check that can refute has a stored sample", () => {
  const samples = readdirSync(FOLDER).filter((file) => file.startsWith("counterexample-"));
  const sampled = samples.map((file) => read(file).check);
  // A trap holds when its claim is refuted, and an observation asserts nothing.
  expect(CHECKS.map(({ name }) => name).filter((name) => !sampled.includes(name))).toEqual(["observation", "trap"]);
});
