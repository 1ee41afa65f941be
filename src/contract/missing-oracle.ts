import type { Oracle } from "./subject.js";

/** What only some classes of problems offer. */
export const OPTIONAL_ORACLES = [
  "hessian",
  "project",
  "prox",
  "sample",
  "term",
  "operator",
  "resolvent",
  "linearMinimizer",
  "minimizeAlong",
  "minimize",
  "partialGradient",
  "part",
  "start",
] as const satisfies (keyof Oracle)[];

/** The code asked for an oracle, or a part, that its problem does not have. */
export class MissingOracle extends Error {
  readonly oracle: string;

  constructor(oracle: string, detail?: string) {
    super(`It asked for f.${oracle}, which this class of problems does not have.${detail ? `\n${detail}` : ""}`);
    this.oracle = oracle;
  }
}
