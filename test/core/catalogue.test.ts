import { check, exitStatus } from "ratecheck";
import { expect, test } from "vitest";

test("every built-in meets all its claims, and every trap is refuted", async () => {
  const results = await check(undefined, { seed: 2 });
  const failures = results.findings.filter(({ verdict }) => verdict === "refuted" || verdict === "inconclusive");
  expect(failures.map(({ subject, id, details }) => [subject, id, ...details])).toEqual([]);
  expect(exitStatus(results)).toBe(0);

  const attained = [
    "gd-lipschitz",
    "gd-smooth",
    "gd-strongly-convex",
    "heavy-ball-quadratic",
    "ogm",
    "triple-momentum",
    "projection",
  ];
  const bounds = results.findings.filter((finding) => finding.check === "bound" && attained.includes(finding.id));
  expect(new Set(bounds.map(({ id }) => id)).size).toBe(attained.length);
  for (const { ratio } of bounds) expect(ratio).toBeGreaterThanOrEqual(0.999);
});

test("a long campaign is cut into batches, and reported as one finding", async () => {
  const claim = { class: "smooth-convex", bound: "L R^2 / (4 t + 2)" };
  const { findings } = await check("gd", { claim, runs: 2500, steps: 2, dimension: 2 });
  expect(findings).toMatchObject([
    { details: expect.arrayContaining([expect.stringMatching(/^0 of 3 independent rounds failed/)]) },
  ]);
  expect(findings[0].tried).toBeGreaterThan(2500);
});
