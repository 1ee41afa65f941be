/** The longest run and the largest problem that an option or a stored file may ask for. */
export const MAX_STEPS = 10_000_000;
export const MAX_DIMENSION = 1_000_000;
