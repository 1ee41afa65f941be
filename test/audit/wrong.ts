// Optimizers that break one clause of the contract each, and the right one that they were made from.
const HYPER = {
  learningRate: { min: 1e-3, max: 0.1 },
  momentum: { min: 0.5, max: 0.9 },
  foreach: { oneOf: [false, true] },
};

/** Momentum SGD, but for the fault that is named. */
export function momentumWith(fault = "none") {
  return {
    name: fault,
    hyper: HYPER,
    supports: ["weightDecay", "groups", "cautious"],
    create(hyper, sizes, shapes) {
      const m = [];
      const owners = sizes.flatMap((size, k) => new Array(size).fill(k));
      return {
        step(x, g, rate, _f, tensors) {
          for (const [i, k] of owners.entries()) {
            const own = { ...hyper, learningRate: rate, ...tensors?.[k].hyper };
            const momentum = fault === "fixed-momentum" ? 0.9 : own.momentum;
            const decay =
              fault === "shared-decay"
                ? hyper.weightDecay
                : (fault === "first-decay" ? { ...hyper, ...tensors?.[0].hyper } : own).weightDecay;
            m[i] = momentum * (m[i] ?? 0) + g[i];
            const masked = own.cautious && m[i] * g[i] < 0;
            if (masked && fault === "masks-state") m[i] = 0;
            let step = masked ? 0 : m[i];
            if (fault === "ascends-on-matrices" && shapes[k].length === 2) step = -step;
            if (fault === "only-decays") step = 0;
            if (fault === "foreach-differs" && own.foreach) step *= 0.99;
            x[i] -= own.learningRate * (step + decay * x[i]);
          }
        },
      };
    },
  };
}

export function linearDecay(name, slope) {
  return {
    name,
    hyper: { learningRate: { min: 1e-3, max: 1 }, steps: { min: 10, max: 100, integer: true } },
    schedule:
      ({ learningRate, steps }) =>
      (t) =>
        learningRate * (1 - (slope * t) / steps),
  };
}
