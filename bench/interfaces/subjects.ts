/** A subject's fields but for its name: the inside of an object in TypeScript, and a module that sets `fields` in Python. */
export interface Source {
  typescript: string;
  python: string;
}

export const adam: Source = {
  typescript: `
  like: "adam",
  create({ beta1, beta2, epsilon }, sizes) {
    const [m, v] = [0, 0].map(() => new Float64Array(sizes.reduce((a, b) => a + b)));
    let t = 0;
    return { step(x, g, rate) {
      const [first, second] = [1 - beta1 ** ++t, 1 - beta2 ** t];
      for (let i = 0; i < x.length; i++) {
        m[i] = beta1 * m[i] + (1 - beta1) * g[i];
        v[i] = beta2 * v[i] + (1 - beta2) * g[i] * g[i];
        x[i] -= (rate * m[i]) / first / (Math.sqrt(v[i] / second) + epsilon);
      }
    } };
  },`,
  python: `
class Adam:
    def __init__(self, hyper, sizes):
        self.h, self.t, self.m, self.v = hyper, 0, np.zeros(sum(sizes)), np.zeros(sum(sizes))
    def step(self, x, g, rate):
        h = self.h
        self.t += 1
        self.m = h.beta1 * self.m + (1 - h.beta1) * g
        self.v = h.beta2 * self.v + (1 - h.beta2) * g * g
        x -= rate * self.m / (1 - h.beta1**self.t) / (np.sqrt(self.v / (1 - h.beta2**self.t)) + h.epsilon)

fields = dict(like="adam", create=Adam)`,
};

export const descent: Source = {
  typescript: "create: () => ({ step(x, g, rate) { for (let i = 0; i < x.length; i++) x[i] -= rate * g[i]; } })",
  python: `
class Descent:
    def __init__(self, hyper, sizes): pass
    def step(self, x, g, rate): x -= rate * g

fields = dict(create=Descent)`,
};

export const nesterov: Source = {
  typescript: `*method(x, f, { L, mu }) {
    for (let t = 0, y = x; ; t++) {
      const next = mix(1, y, -1 / L, f.gradient(y));
      const b = mu ? (Math.sqrt(L / mu) - 1) / (Math.sqrt(L / mu) + 1) : t / (t + 3);
      y = mix(1 + b, next, -b, x);
      yield (x = next);
    }
  }`,
  python: `
def method(x, f, known):
    y, root = x, (known.L / known.mu) ** 0.5 if getattr(known, "mu", 0) else 0
    for t in count():
        x, last = y - f.gradient(y) / known.L, x
        y = x + ((root - 1) / (root + 1) if root else t / (t + 3)) * (x - last)
        yield x

fields = dict(method=method)`,
};

export const halpern: Source = {
  typescript: `*method(x0, f) {
    for (let t = 2, x = x0; ; t++) yield (x = mix(1 / t, x0, 1 - 1 / t, f.operator(x)));
  }`,
  python: `
def method(x0, f):
    x = x0
    for t in count(2):
        x = x0 / t + (1 - 1 / t) * f.operator(x)
        yield x

fields = dict(method=method)`,
};

export const douglasRachford: Source = {
  typescript: `*method(w, f, { L }) {
    for (;;) {
      const p = f.part("f").prox(w, 1 / L);
      const x = f.part("h").prox(mix(2, p, -1, w), 1 / L);
      w = mix(1, w, 1, mix(1, x, -1, p));
      yield x;
    }
  }`,
  python: `
def method(w, f, known):
    while True:
        p = f.part("f").prox(w, 1 / known.L)
        x = f.part("h").prox(2 * p - w, 1 / known.L)
        w = w + x - p
        yield x

fields = dict(method=method)`,
};

/** Code that steps by the mean of several moving averages, and is `like` equations with a line for each. */
export function averages(count: number): Source {
  const betas = Array.from({ length: count }, (_, k) => 1 - 1 / (k + 2));
  const lines = betas.map((beta, k) => `m${k} = ${beta} * m${k} + (1 - ${beta}) * g`);
  const step = `x = x - learningRate * (${betas.map((_, k) => `m${k}`).join(" + ")}) / ${count}`;
  const hyper = { learningRate: { min: 1e-3, max: 0.1 } };
  const like = JSON.stringify({ name: "paper", hyper, equations: [...lines, step].join("\n") });
  return {
    typescript: `like: ${like},
  create(_, sizes) {
    const betas = [${betas}];
    const means = betas.map(() => new Float64Array(sizes.reduce((a, b) => a + b)));
    return { step(x, g, rate) {
      for (let i = 0; i < x.length; i++) {
        let sum = 0;
        for (let k = 0; k < ${count}; k++) sum += means[k][i] = betas[k] * means[k][i] + (1 - betas[k]) * g[i];
        x[i] -= (rate * sum) / ${count};
      }
    } };
  }`,
    python: `
class Averages:
    def __init__(self, hyper, sizes):
        self.betas, self.means = np.array([${betas}])[:, None], 0
    def step(self, x, g, rate):
        self.means = self.betas * self.means + (1 - self.betas) * g
        x -= rate * self.means.mean(axis=0)

fields = dict(like=${like}, create=Averages)`,
  };
}
