import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { formOf, OBJECTIVE, Program, squared } from "../../src/math/program.js";
import { verifyCertificate, worstCase } from "../../src/run/worst-case.js";
import { prove } from "../../src/worst-case/proof.js";
import { forEachDamaged } from "./damage.js";
import { heavyBall, nesterov } from "./methods.js";

const SAMPLE = fileURLToPath(new URL("../fixtures/formats/certificate-v1.json", import.meta.url));
const { certificate } = await worstCase(nesterov, { class: "smooth-convex", steps: 5 });

function altered(change, original = certificate) {
  const copy = structuredClone(original);
  change(copy.cases[0]);
  return copy;
}

test("a version 1 file verifies, alone and against its code", async () => {
  expect((await verifyCertificate(SAMPLE)).verdict).toBe("certified");
  expect((await verifyCertificate(SAMPLE, "fista")).details.join()).toContain("On the witness it reaches");
});

test("a certificate does not cover other code", async () => {
  expect((await verifyCertificate(certificate, "nesterov")).verdict).toBe("certified");
  for (const other of [heavyBall(1, 0.1), "adam"])
    expect((await verifyCertificate(certificate, other)).verdict).toBe("refuted");
});

describe("the mathematics rejects", () => {
  const set = (part, values) => (proved) => Object.assign(part ? proved[part] : proved, values);

  test.each([
    ["a bound a hair too low", (proved) => set("", { upper: proved.upper * (1 - 1e-9) })(proved), "proves only"],
    ["a negative multiplier", set("multipliers", { "f 0 1": -1e-30 }), "negative"],
    [
      "a smaller multiplier of the start",
      (p) => set("multipliers", { start: p.multipliers.start * (1 - 1e-6) })(p),
      "squares",
    ],
    ["a missing multiplier", (proved) => delete proved.multipliers["f 1 2"], /cancel|squares/],
    ["no multipliers", set("", { multipliers: {} }), "do not bound"],
    ["an invented inequality", set("multipliers", { "G 0": 1 }), "does not give"],
    ["shorter steps", (proved) => proved.model.iterates[5].splice(5, 1, -0.999), "squares"],
    ["weight decay", (proved) => proved.model.iterates[5].splice(0, 1, 0.999), "minimiser"],
    ["a wider class", set("question", { class: "smooth" }), "squares"],
    ["a wider start", set("question", { start: { distance: 0.99, gap: 0 } }), "squares"],
    ["another measure", set("question", { iterate: "average" }), /does not give|cancel|squares/],
  ])("%s", async (_, change, flaw) => {
    const { verdict, details } = await verifyCertificate(altered(change));
    expect(verdict).toBe("refuted");
    expect(details[0]).toMatch(flaw);
  });

  test("nothing that still proves its bound, since there is no checksum", async () => {
    const doubled = altered((proved) => {
      proved.upper *= 1.5;
      for (const name of Object.keys(proved.multipliers)) proved.multipliers[name] *= 2;
    });
    expect((await verifyCertificate(doubled)).verdict).toBe("certified");
  });

  test("a shortfall of one unit in the last place", () => {
    // ‖0.1·x‖² ≤ y‖x‖² needs y ≥ 0.1², which as doubles lies strictly between 0.01 and its successor.
    const program = new Program(1);
    program.require("start", { products: [squared(1, program.vector(formOf([1])))], values: [] }, [1]);
    program.require("measure", { products: [squared(-1, program.vector(formOf([0.1])))], values: [[1, OBJECTIVE]] });
    expect(prove(program, { start: 0.01, measure: 1 })).toHaveProperty("flaw");
    expect(prove(program, { start: 0.010000000000000002, measure: 1 }).bound).toBeCloseTo(0.01, 13);
  });
});

test("a damaged file is refused or judged, and never proves less than the truth", async () => {
  const sample = JSON.parse(readFileSync(SAMPLE, "utf8"));
  const constants = [undefined, 0, -1, 1e308, 5e-324, [], [1]];
  await forEachDamaged(sample, { numRuns: 1500, constants }, (finding, copy) => {
    if (finding?.verdict === "certified")
      expect(copy.cases[0].upper).toBeGreaterThan(sample.cases[0].upper * (1 - 1e-7));
  });
});
