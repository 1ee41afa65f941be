import fc from "fast-check";
import { InputError } from "../../src/math/input-error.js";
import { verifyCertificate } from "../../src/run/worst-case.js";

const places = (value, path = []) =>
  value && typeof value === "object"
    ? [path, ...Object.keys(value).flatMap((key) => places(value[key], [...path, key]))]
    : [path];

/** Puts junk in one place of a certificate at a time. `judge` sees each copy and its finding, or none if it was refused. */
export function forEachDamaged(whole, { numRuns, constants }, judge) {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.double(), fc.constantFrom(...constants));
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...places(whole).slice(1)), junk, async (path, value) => {
      const copy = structuredClone(whole);
      path.slice(0, -1).reduce((node, key) => node[key], copy)[path.at(-1)] = value;
      const finding = await verifyCertificate(copy).catch((error) => {
        if (!(error instanceof InputError)) throw error;
      });
      judge(finding, copy);
    }),
    { seed: 1, numRuns },
  );
}
