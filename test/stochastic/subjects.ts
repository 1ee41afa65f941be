// Stochastic optimizers as users write them.

/** SGD as an update rule. `change` spoils or rounds each gradient entry, and `round` each coordinate. */
export const rule = (change = (g) => g, round = (x) => x) => ({
  name: "my-sgd",
  like: "sgd",
  create: () => ({
    step(x, g, learningRate) {
      for (let i = 0; i < x.length; i++) x[i] = round(x[i] - learningRate * change(g[i]));
    },
  }),
});

export const float32 = () => rule(Math.fround, Math.fround);

/** SGD as a method, which takes its gradient from `draw`. */
export const method = (draw = (f, x, _known, { batchSize }) => f.sample(batchSize).gradient(x)) => ({
  name: "my-sgd",
  like: "sgd",
  *method(x, f, known, hyper) {
    for (;;) {
      const g = draw(f, x, known, hyper);
      for (let i = 0; i < x.length; i++) x[i] -= hyper.learningRate * g[i];
      if (f.project) x = f.project(x);
      yield x;
    }
  },
});

/** Averaged SGD that runs to its horizon, with the step for smooth convex problems. */
export const solver = () => ({
  name: "averaged-sgd",
  solve(x, f, { L, radius, noise, horizon }) {
    const mean = new Float64Array(x.length);
    for (let t = 0; t < horizon; t++) {
      const g = f.gradient(x);
      for (let i = 0; i < x.length; i++) {
        x[i] -= g[i] / (L + (noise * Math.sqrt(horizon)) / radius);
        mean[i] += x[i] / horizon;
      }
    }
    return mean;
  },
});

/** Counts the steps that a rule is asked for. */
export function counted(subject) {
  const counter = { steps: 0 };
  const create = (...args) => {
    const inner = subject.create(...args);
    return {
      step(...given) {
        counter.steps++;
        inner.step(...given);
      },
    };
  };
  return [{ ...subject, create }, counter];
}
