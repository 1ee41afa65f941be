import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { certifyBound } from "../../src/checks/certify/bound.js";
import { verifyCertificate } from "../../src/run/worst-case.js";
import { resolveClaim } from "../../src/subjects/plain-claims.js";
import { builtIn } from "../../src/subjects/resolve.js";
import { forEachDamaged } from "./damage.js";
import { accelerated, descent } from "./methods.js";

const sample = (name) => JSON.parse(readFileSync(new URL(`../fixtures/formats/${name}.json`, import.meta.url), "utf8"));
const gd = builtIn("gd");
const { certificate } = certifyBound(gd, resolveClaim(gd, { class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }));

test("a version 1 certificate of a claim verifies, and no longer says certified for its ten steps", async () => {
  const { verdict, details } = await verifyCertificate(sample("certificate-claim-v1"), "gd");
  expect([verdict, details[0]]).toEqual(["holds", "Verified 5 proofs in exact arithmetic."]);
});

test.each([
  ["chain", "fista", { verdict: "holds", proved: { steps: 4 } }],
  ["stationary", "nesterov", { verdict: "certified", proved: { steps: "all", kappa: [10] } }],
  ["contraction", "gd", { verdict: "certified", proved: { steps: "all" } }],
  ["polynomial", "heavy-ball", { verdict: "holds", proved: { steps: 3 } }],
])("a version 2 %s verifies against its code", async (kind, name, expected) => {
  expect(await verifyCertificate(sample(`certificate-${kind}-v2`), name)).toMatchObject(expected);
});

test("the replay of a claim's proof has the claim's name, and that of a worst case has none", async () => {
  const named = { ...certificate, claim: { ...certificate.claim, id: "mine" } };
  expect(await verifyCertificate(named)).toMatchObject({ check: "bound", id: "mine" });
  expect(await verifyCertificate(sample("certificate-v1"))).toMatchObject({ check: "worst-case", id: "certificate" });
});

test("a chain covers the same steps in other words, and no other code", async () => {
  expect((await verifyCertificate(certificate, descent)).verdict).toBe("certified");
  const others = [
    (t) => (t === 250 ? 1 + 1e-6 : 1),
    (_, { horizon }) => (horizon === 5 ? 1.5 : 1),
    (_, { L }) => Math.min(1, 1e3 * L),
  ];
  for (const other of [...others.map((step) => accelerated("other", { step })), "adam"]) {
    expect((await verifyCertificate(certificate, other)).verdict).toBe("refuted");
  }
});

describe("the mathematics rejects", () => {
  const at = (proof, t) => proof.argument.potentials[t];

  test.each([
    ["a stronger claim", (_, claim) => Object.assign(claim, { bound: "0.998 L R^2 / (4 t + 2)" }), "proves only"],
    ["a claim that lacks L", (_, claim) => Object.assign(claim, { bound: "R^2 / (4 t + 2)" }), "rescale"],
    ["another measure", (_, claim) => Object.assign(claim, { iterate: "average" }), "not about its claim"],
    ["a larger weight", (proof) => at(proof, 200).weights.splice(0, 1, 1.01 * at(proof, 200).weights[0]), "step 200"],
    ["a larger exponent", (proof) => at(proof, 256).exponent++, "step 256"],
    ["a negative multiplier", (proof) => at(proof, 9).multipliers.splice(0, 1, -1e-30), "negative"],
    ["a step with no bound", (proof) => delete at(proof, 77).measure, "step 77"],
    ["a missing potential", (proof) => proof.argument.potentials.pop(), "one potential for each step"],
    ["a longer step", (proof) => proof.system[99].move.splice(0, 1, -1.1), "step 100"],
    [
      "a wider class",
      (proof, claim) => [proof.question, claim].map((one) => Object.assign(one, { class: "lipschitz-convex" })),
      /rescale|symbol/,
    ],
    ["a prox that the class lacks", (proof) => Object.assign(proof.system[3].calls[0], { step: 1 }), "no such prox"],
  ])("%s", async (_, change, flaw) => {
    const copy = structuredClone(certificate);
    change(copy.proofs[0], copy.claim);
    const { verdict, details } = await verifyCertificate(copy).catch(({ message }) => ({
      verdict: "refuted",
      details: [message],
    }));
    expect([verdict, details[0]]).toEqual(["refuted", expect.stringMatching(flaw)]);
  });

  test("exponents so low that the start's constant would round to nothing", async () => {
    const copy = structuredClone(certificate);
    for (const potential of copy.proofs[0].argument.potentials) potential.exponent -= 1080;
    expect((await verifyCertificate(copy)).details[0]).toContain("out of range");
  });

  test("nothing for a field of the claim that it does not repeat", async () => {
    const { statement } = await verifyCertificate({ ...certificate, claim: { ...certificate.claim, rate: -5 } });
    expect(statement).toBe("f(x_t) − f* ≤ L R^2 / (4 t + 2) on smooth-convex");
  });

  test("a lower factor for every step", async () => {
    const copy = sample("certificate-stationary-v2");
    copy.proofs[0].argument.factor *= 1 - 1e-4;
    expect((await verifyCertificate(copy)).verdict).toBe("refuted");
  });
});

test("a certificate that leaves out a κ is not certified", async () => {
  const copy = sample("certificate-contraction-v2");
  copy.proofs.pop();
  expect(await verifyCertificate(copy)).toMatchObject({ verdict: "holds", proved: { kappa: [2, 10, 100, 1000] } });
});

test.each(["chain", "stationary", "contraction", "polynomial"])(
  "a damaged %s is refused or judged, and proves no more",
  async (kind) => {
    const whole = sample(`certificate-${kind}-v2`);
    const { proved } = await verifyCertificate(whole);
    const constants = [undefined, 0, -1, 2, 1e308, 5e-324, [], [1]];
    await forEachDamaged(whole, { numRuns: 250, constants }, (finding) => {
      if (finding?.proved) expect(finding.proved.steps).toBe(proved.steps);
    });
  },
);
