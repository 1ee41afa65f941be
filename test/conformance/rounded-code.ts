// Correct rules in other precisions and other orders of arithmetic. `r` rounds the result of each operation.

const exact = (value) => value;
const bits = new Uint32Array(1);
const single = new Float32Array(bits.buffer);

export function bfloat16(value) {
  single[0] = value;
  bits[0] = (bits[0] + 0x7fff + ((bits[0] >>> 16) & 1)) & 0xffff0000;
  return single[0];
}

const zeros = (sizes) => new Float64Array(sizes.reduce((total, size) => total + size, 0));

/** As PyTorch orders it, with every scalar in the working precision of a GPU kernel. */
export function adamw(r = exact, scalar = r) {
  return ({ beta1, beta2, epsilon, weightDecay }, sizes) => {
    const [m, v] = [zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(x, g, lr) {
        t++;
        const stepSize = scalar(lr / scalar(1 - scalar(scalar(beta1) ** t)));
        const root = scalar(Math.sqrt(scalar(1 - scalar(scalar(beta2) ** t))));
        for (let i = 0; i < x.length; i++) {
          const gi = r(g[i]);
          m[i] = r(m[i] + r(scalar(1 - beta1) * r(gi - m[i])));
          v[i] = r(r(v[i] * scalar(beta2)) + r(scalar(1 - beta2) * r(gi * gi)));
          const denominator = r(r(r(Math.sqrt(v[i])) / root) + scalar(epsilon));
          x[i] = r(r(r(x[i]) * scalar(1 - lr * weightDecay)) - r(stepSize * r(m[i] / denominator)));
        }
      },
    };
  };
}

/** As Keras orders it: each mean moves towards its new term. */
function kerasAdam(r) {
  return ({ beta1, beta2, epsilon }, sizes) => {
    const [m, v] = [zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(x, g, lr) {
        t++;
        const alpha = r((r(lr) * Math.sqrt(1 - r(r(beta2) ** t))) / (1 - r(r(beta1) ** t)));
        for (let i = 0; i < x.length; i++) {
          m[i] = r(m[i] + r(r(g[i] - m[i]) * r(1 - beta1)));
          v[i] = r(v[i] + r(r(r(g[i] * g[i]) - v[i]) * r(1 - beta2)));
          x[i] = r(x[i] - r(r(m[i] * alpha) / r(r(Math.sqrt(v[i])) + epsilon)));
        }
      },
    };
  };
}

export function rmsprop(r = exact) {
  return ({ rho, epsilon, momentum, centered, weightDecay }, sizes) => {
    const [s, mean, v] = [zeros(sizes), zeros(sizes), zeros(sizes)];
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          const gi = r(r(g[i]) + r(r(weightDecay) * r(x[i])));
          s[i] = r(r(r(rho) * s[i]) + r(r(1 - rho) * r(gi * gi)));
          mean[i] = r(mean[i] + r(r(1 - rho) * r(gi - mean[i])));
          const root = r(r(Math.sqrt(centered ? r(s[i] - r(mean[i] * mean[i])) : s[i])) + r(epsilon));
          v[i] = r(r(r(momentum) * v[i]) + r(gi / root));
          x[i] = r(r(x[i]) - r(r(lr) * v[i]));
        }
      },
    };
  };
}

export function lion({ r = exact, fused = false, swapped = false } = {}) {
  return ({ beta1, beta2, weightDecay }, sizes) => {
    const m = zeros(sizes);
    const blend = (beta, old, g) => (fused ? r(g + r(r(beta) * r(old - g))) : r(r(r(beta) * old) + r(r(1 - beta) * g)));
    return {
      step(x, g, lr) {
        for (let i = 0; i < x.length; i++) {
          const next = blend(beta2, m[i], r(g[i]));
          const sign = Math.sign(blend(beta1, swapped ? next : m[i], r(g[i])));
          x[i] = fused
            ? r(x[i] - r(lr * r(sign + r(weightDecay * x[i]))))
            : r(r(x[i] * r(1 - lr * weightDecay)) - r(lr * sign));
          m[i] = next;
        }
      },
    };
  };
}

const plainLion = { name: "lion", hyper: { weightDecay: { min: 0, max: 0.3 } }, create: lion() };
const lionInFloat32 = { ...plainLion, create: lion({ r: Math.fround }) };
const options = ["schedule", "centered", "momentum", "weightDecay"];

export const wrongLion = { name: "lion with the new average", like: plainLion, create: lion({ swapped: true }) };

export default [
  { name: "Keras's Adam in float32", like: "adam", convention: "keras", create: kerasAdam(Math.fround) },
  { name: "AdamW in float64", like: "adamw", precision: "float64", supports: ["schedule"], create: adamw() },
  { name: "AdamW in float32", like: "adamw", supports: ["schedule"], create: adamw(Math.fround) },
  {
    name: "AdamW in bfloat16",
    like: "adamw",
    precision: "bfloat16",
    hyper: { beta2: { min: 0.91, max: 0.99 } },
    create: adamw(bfloat16, Math.fround),
  },
  { name: "RMSprop in float64", like: "rmsprop", precision: "float64", supports: options, create: rmsprop() },
  {
    name: "RMSprop in float32",
    like: "rmsprop",
    precision: "float32",
    supports: options,
    create: rmsprop(Math.fround),
  },
  { name: "fused Lion in float64", like: plainLion, precision: "float64", create: lion({ fused: true }) },
  { name: "fused Lion in float32", like: plainLion, create: lion({ fused: true, r: Math.fround }) },
  { name: "fused Lion, both in float32", like: lionInFloat32, create: lion({ fused: true, r: Math.fround }) },
];
