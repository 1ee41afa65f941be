/** a·u + b·v + …, written combine(a, u, b, v, …). */
export function combine(...terms) {
  const sum = new Float64Array(terms[1].length);
  for (let k = 0; k < terms.length; k += 2) {
    for (let i = 0; i < sum.length; i++) sum[i] += terms[k] * terms[k + 1][i];
  }
  return sum;
}

export function mean(vectors) {
  return combine(...vectors.flatMap((vector) => [1 / vectors.length, vector]));
}

/** The list of make(0), make(1), …, make(n − 1). */
export function times(n, make) {
  return Array.from({ length: n }, (_, i) => make(i));
}
