/** x ← y − α∇f(y), then y ← x + β(x − x_prev), through a prox or a projection where the class has one. */
export function accelerated(name, { step = () => 1, momentum = () => 0, scoreLookAhead = false }) {
  return {
    name,
    *method(x0, f, known) {
      const unit = known.L ? 1 / known.L : known.radius / known.lipschitz;
      for (let t = 0, x = x0, y = x0; ; t++) {
        const g = f.gradient(y);
        const [alpha, beta, previous] = [step(t, known) * unit, momentum(t, known), x];
        const z = y.map((yi, i) => yi - alpha * g[i]);
        x = f.prox?.(z, alpha) ?? f.project?.(z) ?? z;
        y = x.map((xi, i) => xi + beta * (xi - previous[i]));
        yield scoreLookAhead ? y : x;
      }
    },
  };
}

export const descent = accelerated("descent", {});
export const nesterov = accelerated("nesterov", { momentum: (t) => t / (t + 3) });

/** An update rule, so that the `create` shape is probed too. */
export function heavyBall(learningRate, momentum) {
  return {
    name: "heavy-ball",
    hyper: { learningRate: `${learningRate} / L`, momentum },
    create({ momentum }, [size]) {
      const v = new Float64Array(size);
      return {
        step(x, g, rate) {
          for (let i = 0; i < size; i++) {
            v[i] = momentum * v[i] - rate * g[i];
            x[i] += v[i];
          }
        },
      };
    },
  };
}

export const ogm = {
  name: "ogm",
  *method(x0, f, { L, horizon }) {
    for (let t = 1, theta = 1, x = x0, y = x0; ; t++) {
      const g = f.gradient(x);
      const [before, previous, from] = [theta, y, x];
      theta = (1 + Math.sqrt(1 + (t === horizon ? 8 : 4) * theta ** 2)) / 2;
      y = x.map((xi, i) => xi - g[i] / L);
      x = y.map((yi, i) => yi + ((before - 1) * (yi - previous[i]) + before * (yi - from[i])) / theta);
      yield x;
    }
  },
};

export const tripleMomentum = {
  name: "triple-momentum",
  *method(x0, f, { L, mu }) {
    const rho = 1 - Math.sqrt(mu / L);
    const ahead = (z, w, by) => z.map((zi, i) => zi + by * rho ** 2 * w[i]);
    for (let z = x0, w = x0.map(() => 0); ; ) {
      const g = f.gradient(ahead(z, w, 1 / ((1 + rho) * (2 - rho))));
      w = w.map((wi, i) => (rho ** 2 * wi) / (2 - rho) - ((1 + rho) / L) * g[i]);
      z = z.map((zi, i) => zi + w[i]);
      yield ahead(z, w, 1 / (1 - rho ** 2));
    }
  },
};

/** The silver schedule of Altschuler and Parrilo. */
export const silver = accelerated("silver", {
  step: (t) => 1 + (1 + Math.SQRT2) ** (Math.log2((t + 1) & -(t + 1)) - 1),
});

/** x⁺ = x + β(x − x₋) − α∇f(x + γ(x − x₋)), where each weight is a number or a function of t. */
export function twoTerm({ alpha, beta, gamma }) {
  const at = (weight, t) => (typeof weight === "function" ? weight(t) : weight);
  return {
    name: "two-term",
    *method(x, f, known) {
      const unit = known.L ? 1 / known.L : known.radius / known.lipschitz;
      for (let t = 0, before = x; ; t++) {
        const ahead = (by) => x.map((xi, i) => xi + at(by, t) * (xi - before[i]));
        const [g, step] = [f.gradient(ahead(gamma)), at(alpha, t) * unit];
        const z = ahead(beta).map((zi, i) => zi - step * g[i]);
        [before, x] = [x, f.prox?.(z, step) ?? f.project?.(z) ?? z];
        yield x;
      }
    },
  };
}
