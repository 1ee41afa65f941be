import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../math/input-error.js";
import { defaultTarget, isFileTarget, type Target } from "../subjects/target.js";
import { defaultBaseline } from "./baseline-file.js";

/** One name for a file, whatever links or letter case lead to it. */
function canonical(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : resolve(path);
}

/** No output may be the subject file, the baseline or another output. `outputs` holds a path for each flag. */
export function refuseOverwriting(
  target: Target = defaultTarget(),
  baseline = defaultBaseline(target),
  outputs: Record<string, string | undefined> = {},
): void {
  const taken = new Map([[canonical(baseline), "the baseline"]]);
  if (isFileTarget(target)) taken.set(canonical(target), "the subject file");
  for (const [flag, path] of Object.entries(outputs)) {
    if (!path) continue;
    const owner = taken.get(canonical(path));
    if (owner) throw new InputError(`${flag} ${path} would overwrite ${owner}. Name another file.`);
    taken.set(canonical(path), `the output of ${flag}`);
  }
}
