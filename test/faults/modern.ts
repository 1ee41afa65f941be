// The newer rules as a user would write them from their papers. Each takes the name of a fault; without one it is correct.
import { Matrix, QrDecomposition, SingularValueDecomposition } from "ml-matrix";

const zeros = (x) => new Float64Array(x.length);

/** `start(x, shape, hyper)` gives one tensor's step, `(x, g, rate, t) => void`. */
const eachTensor = (like, start, fields = {}) => ({
  like,
  supports: ["schedule"],
  ...fields,
  create(hyper, sizes, shapes) {
    const steps = [];
    let t = 0;
    return {
      step(x, g, rate) {
        t++;
        for (let k = 0, from = 0; k < sizes.length; from += sizes[k++]) {
          const [part, slope] = [x, g].map((v) => v.subarray(from, from + sizes[k]));
          steps[k] ??= start(part, shapes[k], hyper);
          steps[k](part, slope, rate, t);
        }
      },
    };
  },
});

export const lion = (fault?) =>
  eachTensor("lion", (x0, _, { beta1 = 0.9, beta2 = 0.99 }) => {
    const m = zeros(x0);
    return (x, g, rate) => {
      for (let i = 0; i < x.length; i++) {
        const old = m[i];
        m[i] += (1 - beta2) * (g[i] - m[i]);
        x[i] -= rate * Math.sign(beta1 * (fault === "new-momentum" ? m[i] : old) + (1 - beta1) * g[i]);
      }
    };
  });

function adamStep(x0, { beta1 = 0.9, beta2 = 0.95, epsilon = 1e-10 }) {
  const [m, v] = [zeros(x0), zeros(x0)];
  return (g, t) =>
    g.map((slope, i) => {
      m[i] = beta1 * m[i] + (1 - beta1) * slope;
      v[i] = beta2 * v[i] + (1 - beta2) * slope * slope;
      return m[i] / (1 - beta1 ** t) / (Math.sqrt(v[i] / (1 - beta2 ** t)) + epsilon);
    });
}

const move = (x, rate, u) => x.set(x.map((value, i) => value - rate * u[i]));

export const muon = (fault?) =>
  eachTensor("muon", (x0, shape, { momentum = 0.95 }) => {
    const adam = adamStep(x0, {});
    if (shape.length < 2) return (x, g, rate, t) => move(x, rate, adam(g, t));
    const [rows, columns] = [shape[0], x0.length / shape[0]];
    const m = zeros(x0);
    return (x, g, rate) => {
      m.set(m.map((value, i) => momentum * value + (1 - momentum) * g[i]));
      let X = Matrix.from1DArray(
        rows,
        columns,
        g.map((slope, i) => (1 - momentum) * slope + momentum * m[i]),
      );
      X.div(X.norm() + 1e-7);
      if (rows > columns) X = X.transpose();
      for (let k = 0; k < 5; k++) {
        const A = X.mmul(X.transpose());
        const square = fault === "entrywise-square" ? Matrix.mul(A, A) : A.mmul(A);
        X = Matrix.mul(A, -4.775).add(square.mul(2.0315)).mmul(X).add(X.mul(3.4445));
      }
      const scale = Math.sqrt(Math[fault === "min" ? "min" : "max"](1, rows / columns));
      move(x, rate * scale, (rows > columns ? X.transpose() : X).to1DArray());
    };
  });

export const lamb = (fault?) =>
  eachTensor("lamb", (x0, _, { beta1 = 0.9, beta2 = 0.999, epsilon = 1e-6 }) => {
    const adam = adamStep(x0, { beta1, beta2, epsilon });
    const length = (v) => Math.sqrt(v.reduce((sum, value) => sum + value * value, 0));
    return (x, g, rate, t) => {
      const u = adam(g, t);
      const [a, b] = [length(x), length(u)];
      move(x, rate * (a > 0 && b > 0 ? (fault === "inverted" ? b / a : a / b) : 1), u);
    };
  });

export const adopt = (fault?) =>
  eachTensor("adopt", (x0, _, { beta1 = 0.9, beta2 = 0.9999, epsilon = 1e-6 }) => {
    const [m, v] = [zeros(x0), zeros(x0)];
    return (x, g, rate, t) => {
      const limit = (fault === "counts-from-one" ? t : t - 1) ** 0.25;
      for (let i = 0; i < x.length; i++) {
        if (t > 1)
          m[i] += (1 - beta1) * (Math.max(-limit, Math.min(limit, g[i] / Math.max(Math.sqrt(v[i]), epsilon))) - m[i]);
        x[i] -= rate * m[i];
        v[i] += (t > 1 ? 1 - beta2 : 1) * (g[i] ** 2 - v[i]);
      }
    };
  });

export const adabelief = (fault?) =>
  eachTensor("adabelief", (x0, _, { beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8 }) => {
    const [m, s] = [zeros(x0), zeros(x0)];
    return (x, g, rate, t) => {
      for (let i = 0; i < x.length; i++) {
        const old = m[i];
        m[i] = beta1 * m[i] + (1 - beta1) * g[i];
        s[i] = beta2 * s[i] + (1 - beta2) * (g[i] - (fault === "old-mean" ? old : m[i])) ** 2 + epsilon;
        x[i] -= (rate * m[i]) / (1 - beta1 ** t) / (Math.sqrt(s[i] / (1 - beta2 ** t)) + epsilon);
      }
    };
  });

export const adafactor = (fault?) =>
  eachTensor(
    "adafactor",
    (x0, shape) => {
      const [rows, columns] = shape.length === 2 ? shape : [x0.length, 1];
      const [R, C] = [new Float64Array(rows), new Float64Array(columns)];
      const rms = (v) => Math.sqrt(v.reduce((sum, value) => sum + value * value, 0) / v.length);
      return (x, g, rate, t) => {
        const fresh = t ** -0.8;
        for (const sums of [R, C]) sums.set(sums.map((sum) => (1 - fresh) * sum));
        for (const [k, slope] of g.entries()) {
          R[Math.floor(k / columns)] += fresh * (slope * slope + 1e-30);
          C[k % columns] += fresh * (slope * slope + 1e-30);
        }
        const total = R.reduce((sum, value) => sum + value);
        const u = g.map((slope, k) => slope / Math.sqrt((R[Math.floor(k / columns)] * C[k % columns]) / total));
        const alpha = Math.max(1e-3, rms(x)) * Math.min(rate, 1 / Math.sqrt(t));
        move(x, alpha / (fault === "never-clips" ? 1 : Math.max(1, rms(u))), u);
      };
    },
    { ranks: [1, 2] },
  );

/** Of a symmetric matrix with no negative eigenvalue, the largest first. */
function eigen(A) {
  const { leftSingularVectors: Q, diagonal } = new SingularValueDecomposition(A);
  return { Q, values: diagonal };
}

export const shampoo = (fault?) =>
  eachTensor("shampoo", (_, [rows, columns], { epsilon = 1e-4 }) => {
    const [L, R] = [rows, columns].map((side) => Matrix.eye(side).mul(epsilon));
    const root = (A) => {
      const { Q, values } = eigen(A);
      const powers = values.map((value) => Math.max(value, epsilon) ** (fault === "square-root" ? -0.5 : -0.25));
      return Q.mmul(Matrix.diag(powers)).mmul(Q.transpose());
    };
    return (x, g, rate) => {
      const G = Matrix.from1DArray(rows, columns, g);
      move(
        x,
        rate,
        root(L.add(G.mmul(G.transpose())))
          .mmul(G)
          .mmul(root(R.add(G.transpose().mmul(G))))
          .to1DArray(),
      );
    };
  });

export const soap = (fault?) =>
  eachTensor("soap", (_, [rows, columns], { beta1 = 0.95, beta2 = 0.95, epsilon = 1e-8 }) => {
    const [M, V] = [0, 1].map(() => Matrix.zeros(rows, columns));
    const grams = [rows, columns].map((side) => Matrix.zeros(side, side));
    let bases = null;
    return (x, g, rate, t) => {
      const G = Matrix.from1DArray(rows, columns, g);
      if (bases) {
        const [QL, QR] = bases;
        const rotated = (A) => QL.transpose().mmul(A).mmul(QR);
        M.mul(beta1).add(Matrix.mul(G, 1 - beta1));
        V.mul(beta2).add(Matrix.pow(fault === "unrotated" ? G : rotated(G), 2).mul(1 - beta2));
        const N = rotated(M).div(Matrix.sqrt(V).add(epsilon));
        move(
          x,
          (rate * Math.sqrt(1 - beta2 ** (t - 1))) / (1 - beta1 ** (t - 1)),
          QL.mmul(N).mmul(QR.transpose()).to1DArray(),
        );
      }
      for (const [k, A] of [G, G.transpose()].entries()) grams[k].mul(beta2).add(A.mmul(A.transpose()).mul(1 - beta2));
      if (!bases) bases = grams.map((A) => eigen(A).Q);
      else if (t % 10 === 1) bases = bases.map((Q, k) => new QrDecomposition(grams[k].mmul(Q)).orthogonalMatrix);
    };
  });

export const prodigy = (fault?) => ({
  like: "prodigy",
  create({ beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8 }) {
    let [d, r] = [1e-6, 0];
    let [x0, m, v, s] = [];
    return {
      step(x, g, rate) {
        if (!x0) [x0, m, v, s] = [x.slice(), zeros(x), zeros(x), zeros(x)];
        let total = 0;
        r *= Math.sqrt(beta2);
        for (let i = 0; i < x.length; i++) {
          m[i] = beta1 * m[i] + (1 - beta1) * d * g[i];
          v[i] = beta2 * v[i] + (1 - beta2) * (d * g[i]) ** 2;
          r += rate * d * d * g[i] * (x0[i] - x[i]);
          s[i] = Math.sqrt(beta2) * s[i] + rate * d * d * g[i];
          total += Math.abs(s[i]);
          x[i] -= (rate * d * m[i]) / (Math.sqrt(v[i]) + d * epsilon);
        }
        if (total > 0) d = Math[fault === "min" ? "min" : "max"](d, r / total);
      },
    };
  },
});

export const sam = (fault?) => ({
  like: "sam",
  create: ({ rho = 0.05 }) => ({
    step(x, g, rate, f) {
      const length = Math.sqrt(g.reduce((sum, slope) => sum + slope * slope, 0)) || 1;
      move(x, rate, f.gradient(x.map((value, i) => value + ((fault === "downhill" ? -rho : rho) * g[i]) / length)));
    },
  }),
});
