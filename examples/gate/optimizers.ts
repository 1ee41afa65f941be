// Four algorithms with no built-in to compare against:  npx ratecheck gate examples/gate/optimizers.ts
import type { Subject } from "ratecheck";

const zeros = (sizes: readonly number[]): Float64Array => new Float64Array(sizes.reduce((sum, size) => sum + size, 0));

/** x ← x − η(sign(β₁m + (1 − β₁)g) + λx);  m ← β₂m + (1 − β₂)g. */
export const lion: Subject = {
  name: "lion",
  hyper: { learningRate: { min: 1e-4, max: 0.03 }, beta1: { min: 0.8, max: 0.95 }, beta2: { min: 0.95, max: 0.99 } },
  supports: ["weightDecay", "schedule"],
  invariances: ["permutation", "gradient-scale", "tensor-split"],
  create({ beta1, beta2, weightDecay }, sizes) {
    const m = zeros(sizes);
    return {
      step(x, g, rate) {
        for (let i = 0; i < x.length; i++) {
          x[i] -= rate * (Math.sign(beta1 * m[i] + (1 - beta1) * g[i]) + weightDecay * x[i]);
          m[i] = beta2 * m[i] + (1 - beta2) * g[i];
        }
      },
    };
  },
};

type Matrix = number[][];
const transpose = (a: Matrix): Matrix => a[0].map((_, j) => a.map((row) => row[j]));
const combine = (p: number, a: Matrix, q: number, b: Matrix): Matrix =>
  a.map((row, i) => row.map((value, j) => p * value + q * b[i][j]));

function multiply(a: Matrix, b: Matrix): Matrix {
  return a.map((row) => {
    const out = b[0].map(() => 0);
    for (let k = 0; k < row.length; k++) for (let j = 0; j < out.length; j++) out[j] += row[k] * b[k][j];
    return out;
  });
}

/** Five Newton–Schulz steps, X ← aX + (bA + cA²)X with A = XXᵀ, push every singular value towards 1. */
function orthogonalize(matrix: Matrix): Matrix {
  if (matrix.length > matrix[0].length) return transpose(orthogonalize(transpose(matrix)));
  const size = Math.sqrt(matrix.flat().reduce((sum, value) => sum + value * value, 0));
  let x = combine(1 / (size + 1e-7), matrix, 0, matrix);
  for (let step = 0; step < 5; step++) {
    const gram = multiply(x, transpose(x));
    x = combine(3.4445, x, 1, multiply(combine(-4.775, gram, 2.0315, multiply(gram, gram)), x));
  }
  return x;
}

/** Momentum, with each matrix's update orthogonalised. */
export const muon: Subject = {
  name: "muon",
  ranks: [2],
  hyper: { learningRate: { min: 1e-3, max: 0.05 }, momentum: { min: 0.8, max: 0.95 } },
  create({ momentum }, sizes, shapes) {
    const m = zeros(sizes);
    return {
      step(x, g, rate) {
        for (let i = 0; i < x.length; i++) m[i] = momentum * m[i] + g[i];
        let at = 0;
        for (const [rows, columns] of shapes) {
          const matrix = Array.from({ length: rows }, (_, r) => [
            ...m.subarray(at + r * columns, at + (r + 1) * columns),
          ]);
          for (const value of orthogonalize(matrix).flat())
            x[at++] -= rate * Math.sqrt(Math.max(1, rows / columns)) * value;
        }
      },
    };
  },
};

/** Sharpness-aware minimisation: descend along the batch's gradient at x + ρg/‖g‖. */
export const sam: Subject = {
  name: "sam",
  hyper: { learningRate: { min: 0.01, max: 0.5 }, rho: { min: 0.01, max: 0.1 } },
  invariances: ["translation", "permutation"],
  create: ({ rho }) => ({
    step(x, g, rate, f) {
      const reach = rho / (Math.sqrt(g.reduce((sum, gi) => sum + gi * gi, 0)) + 1e-12);
      const uphill = f.gradient(x.map((xi, i) => xi + reach * g[i]));
      for (let i = 0; i < x.length; i++) x[i] -= rate * uphill[i];
    },
  }),
};

/** Schedule-free SGD: z descends, the output is the mean of z, and gradients are taken at a blend y of the two. */
export const scheduleFree: Subject = {
  name: "schedule-free",
  hyper: { learningRate: { min: 0.05, max: 1 }, momentum: { min: 0.8, max: 0.95 } },
  create({ momentum }, sizes) {
    const [z, mean] = [zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(y, g, rate) {
        if (t++ === 0) z.set(y);
        for (let i = 0; i < y.length; i++) {
          z[i] -= rate * g[i];
          mean[i] += (z[i] - mean[i]) / t;
          y[i] = (1 - momentum) * z[i] + momentum * mean[i];
        }
      },
      output: () => mean,
    };
  },
};

export default [lion, muon, sam, scheduleFree];
