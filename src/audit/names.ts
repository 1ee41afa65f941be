/** The checks that only an audit has: whether a class can be run at all, and which algorithm it is. */
export const DRIVEN_CHECK = "driven";
export const REFERENCE_CHECK = "reference";
