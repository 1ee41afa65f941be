import { check, exitStatus } from "ratecheck";
import { expect, test } from "vitest";
import { DISPUTED, KNOWN_FAULTS } from "../faults/known.js";

test("there are 31 known faults, and two sides to each of six disputes", () => {
  expect([KNOWN_FAULTS.length, DISPUTED.length]).toEqual([31, 12]);
});

test.each(KNOWN_FAULTS.map(({ fault }) => fault))("$name is refuted with default settings", async (fault) => {
  const refuted = new AbortController();
  const onProgress = (_done, _total, { verdict }) => verdict === "refuted" && refuted.abort();
  const { findings } = await check(fault, { signal: refuted.signal, onProgress });
  expect(findings.map(({ verdict }) => verdict)).toContain("refuted");
});

test.each([...new Set([...KNOWN_FAULTS.map(({ twin }) => twin), ...DISPUTED])])("$name passes", async (subject) => {
  expect(exitStatus(await check(subject))).toBe(0);
});
