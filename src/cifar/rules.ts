import { resolve } from "node:path";
import { builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { pickSubject, type Target, type TargetOptions, withSubjects } from "../subjects/target.js";
import { cacheFolder } from "./data/download.js";
import { SETTINGS } from "./protocol.js";

export interface RuleOptions extends TargetOptions {
  /** The default is the eight optimizers of the experiment. */
  optimizer?: Target;
  /** One of the target's subjects. The default is each that is an update rule. */
  subject?: string;
}

/** Runs `use` on the subjects that are to be trained. */
export function withRules<T>(options: RuleOptions, use: (subjects: ResolvedSubject[]) => T | Promise<T>): Promise<T> {
  const choose = (all: ResolvedSubject[]): T | Promise<T> => {
    const rules = all.filter(({ create }) => create);
    return use(options.subject ? [pickSubject(all, options.subject)] : rules.length > 0 ? rules : all);
  };
  if (options.optimizer === undefined) return Promise.resolve(Object.keys(SETTINGS).map(builtIn)).then(choose);
  // The Python client signs what it saves. With a key that outlives it, a later run can load that.
  process.env.RATECHECK_STATE_KEY_FILE = resolve(cacheFolder(), "state-key");
  return withSubjects(options.optimizer, options, choose);
}
