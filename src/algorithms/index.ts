import * as all from "./all.js";

/** The update rules, the oldest first. Where several fit some code, `identify` names the first. */
export const RULE_TABLE = Object.values(all).sort(
  ({ definition: a }, { definition: b }) => a.year - b.year || a.name.length - b.name.length,
);

export const RULES = RULE_TABLE.map(({ subject }) => subject);
