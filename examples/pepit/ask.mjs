/**
 * An example is a function from its constants to the two arguments of `worstCase`. This makes the usual kind, in which
 * n is the number of steps and the other constants are hyperparameters.
 */
export function ask(subject, options) {
  return ({ n = 1, ...hyper }) => [subject, { steps: n, hyper, ...options }];
}

/** How far apart two runs can end, if they start a unit apart. */
export const CONTRACTION = { start: "|x0 - x0'|^2", measure: "|x - x'|^2" };
