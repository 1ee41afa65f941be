// Update rules and schedules as a user would write them. Each takes the name of a fault; without one it is correct.

const zeros = (sizes) => new Float64Array(sizes.reduce((total, size) => total + size, 0));

/** Calls `update(i, tensor)` for each coordinate. */
function eachCoordinate(sizes, update) {
  let i = 0;
  for (const [tensor, size] of sizes.entries()) for (const end = i + size; i < end; i++) update(i, tensor);
}

export const descent = (fault?) => ({
  like: "mini-batch",
  create: ({ batchSize }) => ({
    step(x, g, lr) {
      for (let i = 0; i < x.length; i++) x[i] -= lr * (fault === "summed" ? batchSize : 1) * g[i];
    },
  }),
});

export const momentum = (form?) => ({
  like: "momentum",
  supports: ["schedule"],
  create({ momentum: mu }, sizes) {
    const v = zeros(sizes);
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          v[i] = mu * v[i] + (form === "damped" ? 1 - mu : form === "rate-inside" ? lr : 1) * g[i];
          x[i] -= (form === "rate-inside" ? 1 : lr) * v[i];
        }
      },
    };
  },
});

export const nesterov = (fault?) => ({
  like: "nesterov-momentum",
  create({ momentum: mu }, sizes) {
    const v = zeros(sizes);
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          v[i] = mu * v[i] + g[i];
          x[i] -= lr * (fault === "minus" ? g[i] - mu * v[i] : g[i] + mu * v[i]);
        }
      },
    };
  },
});

export const nesterovExpanded = (fault?) => ({
  like: "nesterov-momentum",
  create({ momentum: mu }, sizes) {
    const v = zeros(sizes);
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          const old = v[i];
          v[i] = mu * v[i] - lr * g[i];
          x[i] += mu * mu * (fault === "new-velocity" ? v[i] : old) - (1 + mu) * lr * g[i];
        }
      },
    };
  },
});

export const nesterovAhead = (fault?) => ({
  like: "nesterov-momentum",
  create({ momentum: mu }, sizes) {
    const v = zeros(sizes);
    return {
      step(x, _g, lr, f) {
        const ahead = x.map((xi, i) => xi + mu * v[i]);
        const g = f.gradient(ahead);
        if (fault === "stays-ahead") x.set(ahead);
        for (let i = 0; i < x.length; i++) {
          v[i] = mu * v[i] - lr * g[i];
          x[i] += fault === "rate-twice" ? -lr * v[i] : v[i];
        }
      },
    };
  },
});

export const adagrad = (fault?) => ({
  like: "adagrad",
  create({ epsilon }, sizes) {
    const sum = zeros(sizes);
    return {
      step(x, g, lr) {
        const outer = fault === "outer-product" ? g.reduce((total, gi) => total + gi, 0) : undefined;
        let start = 0;
        for (const size of sizes) {
          for (let k = 0; k < size; k++) {
            const gi = fault === "first-gradient" ? g[k % sizes[0]] : g[start + k];
            sum[start + k] += outer === undefined ? gi * gi : Math.abs(gi * outer);
            x[start + k] -= (lr * gi) / (Math.sqrt(sum[start + k]) + (fault === "no-epsilon" ? 0 : epsilon));
          }
          start += size;
        }
      },
    };
  },
});

export const adadelta = (fault?) => ({
  like: "adadelta",
  create({ rho, epsilon }, sizes) {
    const [E, D] = [zeros(sizes), zeros(sizes)];
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          E[i] = fault === "bracket" ? (rho * E[i] + (1 - rho)) * g[i] ** 2 : rho * E[i] + (1 - rho) * g[i] ** 2;
          let ratio = Math.sqrt(D[i] + epsilon) / Math.sqrt(E[i] + epsilon);
          if (fault === "no-epsilon-above") ratio = Math.sqrt(D[i]) / (Math.sqrt(E[i]) + epsilon);
          const delta = g[i] * (fault === "inverted" ? 1 / ratio : ratio);
          D[i] = rho * D[i] + (1 - rho) * (fault === "feeds-itself" ? D[i] : delta) ** 2;
          if (fault === "moves-twice") x[i] -= (lr * g[i]) / Math.sqrt(E[i] + epsilon);
          x[i] -= delta;
        }
      },
    };
  },
});

export const rmsprop = (form?) => ({
  like: "rmsprop",
  create({ rho, epsilon }, sizes) {
    const v = zeros(sizes);
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          v[i] = rho * v[i] + (1 - rho) * g[i] ** 2;
          const root = form === "epsilon-inside" ? Math.sqrt(v[i] + epsilon) : Math.sqrt(v[i]) + epsilon;
          x[i] -= form === "divides-by-rate" ? g[i] / (lr * root) : (lr * g[i]) / root;
        }
      },
    };
  },
});

export const adam = (fault?) => ({
  like: "adam",
  create({ beta1: given, beta2, epsilon }, sizes) {
    const beta1 = fault === "one-beta" ? beta2 : given;
    const [m, v] = [zeros(sizes), zeros(sizes)];
    let steps = 0;
    return {
      step(x, g, lr) {
        steps++;
        eachCoordinate(sizes, (i, tensor) => {
          let t = steps;
          if (fault === "counts-tensors") t = sizes.length * (steps - 1) + tensor + 1;
          if (fault === "frozen-count") t = 1;
          if (fault === "horizon-exponent") t = 100;
          if (fault === "uncorrected") t = Number.POSITIVE_INFINITY;
          m[i] = beta1 * m[i] + (1 - beta1) * g[i];
          v[i] = beta2 * v[i] + (1 - beta2) * g[i] * g[i];
          const [c1, c2] = [1 - beta1 ** t, 1 - beta2 ** t];
          const mean = fault === "multiplies" ? m[i] * c1 : m[i] / (fault === "root-correction" ? Math.sqrt(c1) : c1);
          const square = fault === "multiplies" ? v[i] * c2 : v[i] / c2;
          if (fault === "times-root") x[i] -= ((lr * Math.sqrt(c2)) / c1) * m[i] * (Math.sqrt(v[i]) + epsilon);
          else if (fault === "epsilon-inside") x[i] -= (lr * mean) / Math.sqrt(square + epsilon);
          else x[i] -= (lr * mean) / (Math.sqrt(square) + epsilon);
        });
      },
    };
  },
});

export const amsgrad = (form?) => ({
  like: "amsgrad",
  create({ beta1, beta2, epsilon }, sizes) {
    const [m, v, most] = [zeros(sizes), zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(x, g, lr) {
        const c2 = 1 - beta2 ** ++t;
        for (let i = 0; i < x.length; i++) {
          m[i] += (1 - beta1) * (g[i] - m[i]);
          v[i] += (1 - beta2) * (g[i] ** 2 - v[i]);
          most[i] = Math.max(most[i], form === "corrected" ? v[i] / c2 : v[i]);
          x[i] -= (lr * m[i]) / (1 - beta1 ** t) / (Math.sqrt(form === "corrected" ? most[i] : most[i] / c2) + epsilon);
        }
      },
    };
  },
});

export const adamax = (fault?) => ({
  like: "adamax",
  create({ beta1, beta2, epsilon }, sizes) {
    const [m, u] = [zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(x, g, lr) {
        t++;
        for (let i = 0; i < x.length; i++) {
          m[i] = beta1 * m[i] + (1 - beta1) * g[i];
          u[i] = Math.max(beta2 * u[i], Math.abs(g[i]));
          x[i] -= (lr * m[i]) / (1 - beta1 ** t) / (u[i] + (fault === "no-epsilon" ? 0 : epsilon));
        }
      },
    };
  },
});

export const nadam = (form?) => ({
  like: "nadam",
  create({ beta1, beta2, epsilon }, sizes) {
    const [m, v] = [zeros(sizes), zeros(sizes)];
    const constant = form === "constant" || form === "stray-t";
    const mu = (t) => (constant ? beta1 : beta1 * (1 - 0.5 * 0.96 ** (0.004 * t)));
    let [t, product] = [0, 1];
    return {
      step(x, g, lr) {
        product *= mu(++t);
        const ahead = constant ? product : product * mu(t + 1) * (form === "extra-factor" ? mu(t) : 1);
        for (let i = 0; i < x.length; i++) {
          m[i] = beta1 * m[i] + (1 - beta1) * g[i];
          v[i] = beta2 * v[i] + (1 - beta2) * g[i] ** 2;
          const root = Math.sqrt(((form === "stray-t" ? t : 1) * v[i]) / (1 - beta2 ** t)) + epsilon;
          x[i] -= (lr * (((1 - mu(t)) * g[i]) / (1 - product) + (mu(t + 1) * m[i]) / (1 - ahead))) / root;
        }
      },
    };
  },
});

export const inverseTime = (fault?) => ({
  like: "sgd",
  supports: ["rateDecay"],
  create({ rateDecay }) {
    let t = 0;
    return {
      step(x, g, lr) {
        const rate = lr / (1 + rateDecay * t++);
        for (let i = 0; i < x.length; i++) x[i] -= rate * g[i];
      },
      save: () => ({ t }),
      load(state) {
        t = fault === "forgets-count" ? 0 : state.t;
      },
    };
  },
});

export const restarts = (fault?) => ({
  like: "cosine-restarts",
  schedule:
    ({ learningRate, minRate, steps, periodFactor }) =>
    (t) => {
      let [position, period] = [fault === "starts-at-minus-one" ? t - 1 : t, steps];
      while (position >= period) [position, period] = [position - period, period * periodFactor];
      return minRate + ((learningRate - minRate) * (1 + Math.cos((Math.PI * position) / period))) / 2;
    },
});

export const oneCycle = (fault?) => ({
  like: "one-cycle",
  schedule({ learningRate, steps }) {
    const corners = [0, Math.floor(0.3 * steps), steps];
    const rates = [learningRate / 25, learningRate, learningRate / 25e4];
    return (t) => {
      let rate = t >= steps ? rates[2] : 0;
      for (const k of [0, 1]) {
        const length = corners[k + 1] - corners[k];
        if (length === 0 && fault !== "empty-phase") continue;
        const blend = (1 + Math.cos((Math.PI * (t - corners[k])) / length)) / 2;
        rate += Number(corners[k] <= t && t < corners[k + 1]) * (rates[k + 1] + (rates[k] - rates[k + 1]) * blend);
      }
      return rate;
    };
  },
});

export const stepDecay = (fault?) => ({
  like: "step-decay",
  schedule({ learningRate, factor, steps }) {
    let rate = learningRate;
    return (t) => {
      if (t > 0 && t % steps === 0) rate *= factor;
      return fault === "counts-calls" ? rate : learningRate * factor ** Math.floor(t / steps);
    };
  },
});

export const warmupCosine = (fault?) => ({
  like: "warmup",
  schedule:
    ({ learningRate, warmupSteps: W, steps: N }) =>
    (t) => {
      if (t < W) return (learningRate * t) / W;
      const done = Math.min(fault === "no-offset" ? t : t - W, N - W);
      return (learningRate * (1 + Math.cos((Math.PI * done) / (N - W)))) / 2;
    },
});

export const clip = (form?) => ({
  like: "clip-by-norm",
  transform:
    ({ maxNorm }, sizes) =>
    (g) => {
      const squares = sizes.map(() => 0);
      const group = (tensor) => (form === "per-tensor" ? tensor : 0);
      eachCoordinate(sizes, (i, tensor) => {
        squares[group(tensor)] += g[i] ** 2;
      });
      const clipped = g.slice();
      eachCoordinate(sizes, (i, tensor) => {
        clipped[i] *= Math.min(1, maxNorm / Math.sqrt(squares[group(tensor)]));
      });
      return clipped;
    },
});

export default [
  { name: "F01-twin", ...nesterov() },
  { name: "F02-twin", ...nesterovExpanded() },
  { name: "F03-twin, C3 iterate", ...nesterovAhead() },
  { name: "F04-F05-twin", ...adagrad() },
  { name: "F06-F07-twin", ...adadelta() },
  { name: "F08-twin, C1 outside", ...rmsprop() },
  { name: "F09-F13-twin", ...adam() },
  { name: "F14-twin", ...adamax() },
  { name: "F15-twin, C4 schedule", ...nadam() },
  { name: "F16-twin", ...inverseTime() },
  { name: "F17-twin", ...restarts() },
  { name: "F18-twin", ...oneCycle() },
  { name: "F19-twin", ...stepDecay() },
  { name: "F20-twin", ...warmupCosine() },
  { name: "batch-mean", ...descent() },
  { name: "C1 inside", ...rmsprop("epsilon-inside") },
  { name: "C2 outside", ...momentum() },
  { name: "C2 inside", ...momentum("rate-inside") },
  { name: "C3 look-ahead point", ...nesterov() },
  { name: "C4 constant", ...nadam("constant") },
  { name: "C5 before correction", ...amsgrad() },
  { name: "C5 after correction", ...amsgrad("corrected") },
  { name: "C6 together", ...clip() },
  { name: "C6 each tensor", ...clip("per-tensor") },
];
