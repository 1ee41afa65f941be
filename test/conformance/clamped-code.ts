// Rules whose state reaches a cap, a floor or a clamp only when one regime lasts. Each has its paper's equations, and
// code in which `r` rounds each result and `slip` multiplies the named settings.

const clip = (value, low, high) => Math.max(low, Math.min(high, value));
const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));

function rule(like, start) {
  return (slip = {}, r = (value) => value) => ({
    name: `my-${like.name}`,
    like,
    create(hyper, sizes) {
      const h = { ...hyper };
      for (const key of Object.keys(slip)) h[key] *= slip[key];
      let end = 0;
      const tensors = sizes.map((size) => {
        end += size;
        return { from: end - size, to: end, step: start(h, r, () => new Float64Array(size)) };
      });
      let t = 0;
      return {
        step(x, g, rate) {
          t++;
          for (const { from, to, step } of tensors) step(x.subarray(from, to), g.subarray(from, to), rate, t);
        },
      };
    },
  });
}

export const rprop = rule(
  {
    name: "rprop",
    hyper: { learningRate: { min: 1e-3, max: 0.1 }, up: 1.2, down: 0.5, least: 1e-6, cap: 50 },
    equations: `
      start d = learningRate
      s = g * p
      d = s > 0 ? min(d * up, cap) : s < 0 ? max(d * down, least) : d
      p = s < 0 ? 0 : g
      x = x - sign(p) * d`,
  },
  (h, r, zeros) => {
    const [d, p] = [zeros(), zeros()];
    return (x, g, rate, t) => {
      if (t === 1) d.fill(r(rate));
      for (let i = 0; i < x.length; i++) {
        const s = r(g[i] * p[i]);
        if (s !== 0) d[i] = r(s > 0 ? Math.min(d[i] * h.up, h.cap) : Math.max(d[i] * h.down, h.least));
        p[i] = s < 0 ? 0 : g[i];
        x[i] = r(x[i] - Math.sign(p[i]) * d[i]);
      }
    };
  },
);

/** A gain rises by a constant while the gradient agrees with its running mean, and otherwise falls by a factor. */
export const deltaBarDelta = rule(
  {
    name: "delta-bar-delta",
    hyper: { learningRate: { min: 1e-3, max: 0.1 }, rise: 0.05, fall: 0.95, theta: 0.7, least: 0.01, cap: 15 },
    equations: `
      start gain = 1
      gain = clip(g * m > 0 ? gain + rise : g * m < 0 ? gain * fall : gain, least, cap)
      m = theta * m + (1 - theta) * g
      x = x - learningRate * gain * g`,
  },
  (h, r, zeros) => {
    const [gain, m] = [zeros().fill(1), zeros()];
    return (x, g, rate) => {
      for (let i = 0; i < x.length; i++) {
        const s = g[i] * m[i];
        gain[i] = r(clip(s > 0 ? gain[i] + h.rise : s < 0 ? gain[i] * h.fall : gain[i], h.least, h.cap));
        m[i] = r(m[i] + r((1 - h.theta) * r(g[i] - m[i])));
        x[i] = r(x[i] - r(r(rate * g[i]) * gain[i]));
      }
    };
  },
);

/** One gain for the tensor follows the cosine between successive gradients. */
export const hypergradient = rule(
  {
    name: "hypergradient",
    hyper: { learningRate: { min: 1e-3, max: 0.1 }, pace: 0.03, least: 0.01, cap: 1000 },
    equations: `
      start gain = 1
      lengths = norm(g) * norm(p)
      gain = clip(gain * (1 + pace * (lengths > 0 ? dot(g, p) / lengths : 0)), least, cap)
      p = g
      x = x - learningRate * gain * g`,
  },
  (h, r, zeros) => {
    const p = zeros();
    let gain = 1;
    return (x, g, rate) => {
      const lengths = r(norm(g) * norm(p));
      const cosine = lengths > 0 ? r(g.reduce((sum, gi, i) => r(sum + gi * p[i]), 0) / lengths) : 0;
      gain = r(clip(gain + gain * h.pace * cosine, h.least, h.cap));
      p.set(g);
      for (let i = 0; i < x.length; i++) x[i] = r(x[i] - r(rate * gain) * g[i]);
    };
  },
);

export const adaBound = rule(
  {
    name: "adabound",
    hyper: { learningRate: { min: 1e-4, max: 0.01 }, beta1: 0.9, beta2: 0.99, epsilon: 1e-8, low: 0.1, high: 0.2 },
    equations: `
      m = beta1 * m + (1 - beta1) * g
      v = beta2 * v + (1 - beta2) * g^2
      x = x - clip(learningRate / (sqrt(v) + epsilon), low * (1 - 1 / (t / 1000 + 1)), high * (1 + 1000 / t)) * m`,
  },
  (h, r, zeros) => {
    const [m, v] = [zeros(), zeros()];
    return (x, g, rate, t) => {
      for (let i = 0; i < x.length; i++) {
        m[i] = r(m[i] + r((1 - h.beta1) * r(g[i] - m[i])));
        v[i] = r(r(h.beta2 * v[i]) + r((1 - h.beta2) * r(g[i] * g[i])));
        const step = clip(r(rate / r(Math.sqrt(v[i]) + h.epsilon)), (h.low * t) / (t + 1000), h.high * (1 + 1000 / t));
        x[i] = r(x[i] - r(step * m[i]));
      }
    };
  },
);

/** The trust ratio divides by the norm of a momentum, which is small only if the whole gradient stays small. */
export const clippedTrust = rule(
  {
    name: "clipped-trust",
    hyper: { learningRate: { min: 1e-4, max: 0.01 }, momentum: 0.9, least: 1e-3, cap: 1e4 },
    equations: `
      m = momentum * m + g
      x = x - learningRate * clip((1 + norm(x)) / norm(m), least, cap) * m`,
  },
  (h, r, zeros) => {
    const m = zeros();
    return (x, g, rate) => {
      for (let i = 0; i < x.length; i++) m[i] = r(r(h.momentum * m[i]) + g[i]);
      const trust = r(clip((1 + norm(x)) / norm(m), h.least, h.cap));
      for (let i = 0; i < x.length; i++) x[i] = r(x[i] - r(rate * trust) * m[i]);
    };
  },
);
