// Textbook methods as a user would write them. Each takes the name of a form or a fault.

export const gd = (form?) => ({
  like: "gd",
  *method(x, f, { L, mu }, { learningRate }) {
    const step = { given: learningRate, strong: 2 / (L + mu), short: 0.9 / L }[form] ?? 1 / L;
    for (;;) {
      const g = f.gradient(x);
      x = x.map((xi, i) => xi - step * g[i]);
      yield x;
    }
  },
});

export const heavyBall = (fault?) => ({
  like: "heavy-ball",
  *method(x, f, { L, mu }) {
    const q = (Math.sqrt(L) - Math.sqrt(mu)) / (Math.sqrt(L) + Math.sqrt(mu));
    const [step, beta] = [4 / (Math.sqrt(L) + Math.sqrt(mu)) ** 2, fault === "unsquared" ? q : q * q];
    for (let previous = x; ; ) {
      const g = f.gradient(x);
      [previous, x] = [x, x.map((xi, i) => xi - step * g[i] + beta * (xi - previous[i]))];
      yield x;
    }
  },
});

function* accelerate(x, f, { L, mu }, form, r = (value) => value) {
  const q = (Math.sqrt(L / mu) - 1) / (Math.sqrt(L / mu) + 1);
  for (let [t, theta, y] = [0, 1, x]; ; t++) {
    const next = (1 + Math.sqrt(1 + 4 * theta * theta)) / 2;
    const b = { theta: (theta - 1) / next, strong: q, constant: 0.9, late: t / (t + 4) }[form] ?? t / (t + 3);
    const g = f.gradient(form === "gradient-at-x" ? x : y);
    let moved = y.map((yi, i) => r(yi - r(g[i] / L)));
    if (f.prox) moved = f.prox(moved, form === "unit-prox" ? 1 : 1 / L);
    y = moved.map((value, i) => r(value + r(b * r(value - x[i]))));
    [x, theta] = [moved, next];
    yield form === "look-ahead" ? y : x;
  }
}

export const nesterov = (form?, r?) => ({
  like: "nesterov",
  method: (x, f, known) => accelerate(x, f, known, form, r),
});
export const fista = (form?) => ({ ...nesterov(form), like: "fista" });

export const nesterovSolve = (form?) => ({
  like: "nesterov",
  solve(x0, f, known) {
    let t = 0;
    for (const x of accelerate(x0, f, known, form)) if (++t === known.horizon) return x;
  },
});

export const projected = (fault?) => ({
  like: "projected-gradient",
  *method(x, f, { L }) {
    for (;;) {
      const g = f.gradient(x);
      const from = fault === "projects-first" ? f.project(x) : x;
      x = from.map((xi, i) => xi - g[i] / L);
      if (!fault) x = f.project(x);
      yield x;
    }
  },
});

export const adam = (fault?) => ({
  like: "adam",
  *method(x, f, _known, { learningRate, beta1, beta2, epsilon }) {
    const [m, v] = [x.map(() => 0), x.map(() => 0)];
    for (let t = 1; ; t++) {
      const g = f.gradient(x);
      const [c1, c2] = fault === "uncorrected" ? [1, 1] : [1 - beta1 ** t, 1 - beta2 ** t];
      for (let i = 0; i < x.length; i++) {
        m[i] = beta1 * m[i] + (1 - beta1) * g[i];
        v[i] = beta2 * v[i] + (1 - beta2) * g[i] ** 2;
        x[i] -= (learningRate * m[i]) / c1 / (Math.sqrt(v[i] / c2) + epsilon);
      }
      yield x;
    }
  },
});

export const twins = [
  { name: "gd with 1/L", ...gd() },
  { name: "gd with the given rate", ...gd("given") },
  { name: "gd with 2/(L + μ)", ...gd("strong") },
  { name: "heavy ball", ...heavyBall() },
  { name: "nesterov with t/(t + 3)", ...nesterov() },
  { name: "nesterov in float32", ...nesterov(undefined, Math.fround) },
  { name: "nesterov with θ", ...nesterov("theta") },
  { name: "nesterov for strong convexity", ...nesterov("strong") },
  { name: "nesterov storing y", ...nesterov("look-ahead") },
  { name: "nesterov as a solver", ...nesterovSolve() },
  { name: "fista with θ", ...fista("theta") },
  { name: "projected gradient", ...projected() },
  { name: "adam as a method", ...adam() },
];

export default [
  { name: "gd-short-step", ...gd("short") },
  { name: "heavy-ball-unsquared", ...heavyBall("unsquared") },
  { name: "nesterov-constant-momentum", ...nesterov("constant") },
  { name: "nesterov-late-momentum", ...nesterov("late") },
  { name: "nesterov-gradient-at-x", ...nesterov("gradient-at-x") },
  { name: "nesterov-solver-late-momentum", ...nesterovSolve("late") },
  { name: "fista-unit-prox", ...fista("unit-prox") },
  { name: "projects-first", ...projected("projects-first") },
  { name: "adam-method-uncorrected", ...adam("uncorrected") },
];
