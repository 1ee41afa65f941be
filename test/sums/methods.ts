/** a·x + b·y + …, from (a, x, b, y, …). */
export function mix(...terms) {
  return terms[1].map((_, i) => {
    let sum = 0;
    for (let k = 0; k < terms.length; k += 2) sum += terms[k] * terms[k + 1][i];
    return sum;
  });
}

/** A method with no memory but x₀. `next` is also handed t, from 0, and the known constants. */
export function iteration(next, name = "method") {
  return {
    name,
    *method(x0, f, known) {
      for (let t = 0, x = x0; ; t++) {
        x = next({ x, x0, f, t, ...known });
        yield x;
      }
    },
  };
}

export const anchored = (first = 2) =>
  iteration(({ x, x0, f, t }) => mix(1 / (t + first), x0, 1 - 1 / (t + first), f.operator(x)), "anchored");
export const resolving = iteration(({ x, f }) => f.resolvent(x, 1), "resolving");
export const descending = (step) => iteration(({ x, f }) => mix(1, x, -step, f.gradient(x)), "descending");
