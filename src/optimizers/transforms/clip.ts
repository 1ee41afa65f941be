import { builtIn, type Definition, flag, settingsOf, tidy } from "../../algorithms/shared/definition.js";
import { formatNumber } from "../../math/format.js";
import { norm, type Vector } from "../../math/vector.js";

const MAX_NORM = { min: 0.05, max: 20 };

const byNorm: Definition<{ maxNorm: number; perTensor: boolean; normEpsilon: number }> = {
  name: "clip-by-norm",
  title: "clipping by norm",
  description: "Clipping by norm: g ← g·min(1, maxNorm/‖g‖)",
  hyper: { maxNorm: MAX_NORM },
  invariances: ["reflection", "tensor-order"],
  defaults: { maxNorm: 1, perTensor: false, normEpsilon: 0 },
  conventions: { paper: {}, pytorch: { normEpsilon: 1e-6 }, keras: { perTensor: true }, optax: {} },
  openChoices: [
    flag("perTensor", { on: "on each tensor alone", off: "on all tensors together" }, { within: ["keras"] }),
    {
      key: "normEpsilon",
      to: [1e-5, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12].map((epsilon) => [
        epsilon,
        `adding ${formatNumber(epsilon)} to the norm`,
      ]),
      only: ["paper"],
    },
  ],
  postcondition: "norm-clipped",
  guesses({ rows, spans }) {
    const parts = rows.flatMap((row) => spans.map((span) => row.subarray(...span)));
    return [{ maxNorm: [rows, parts].flatMap((vectors) => tidy(Math.max(...vectors.map(norm)))) }];
  },
};

export const clipByNorm = builtIn(byNorm, {
  transform(hyper, sizes) {
    const { maxNorm, perTensor, normEpsilon } = settingsOf(byNorm, hyper);
    const clip = (g: Vector, from: number, to: number): void => {
      let largest = 0;
      for (let i = from; i < to; i++) largest = Math.max(largest, Math.abs(g[i]));
      if (largest === 0) return;
      // Squares are taken of g over its largest entry, so that an exploding gradient does not overflow them.
      let sum = 0;
      for (let i = from; i < to; i++) sum += (g[i] / largest) * (g[i] / largest);
      const factor = Math.min(1, maxNorm / (largest * Math.sqrt(sum) + normEpsilon));
      for (let i = from; i < to; i++) g[i] *= factor;
    };
    return (g) => {
      if (!perTensor) clip(g, 0, g.length);
      else for (let k = 0, from = 0; k < sizes.length; from += sizes[k++]) clip(g, from, from + sizes[k]);
      return g;
    };
  },
});

const byValue: Definition<{ maxNorm: number }> = {
  name: "clip-by-value",
  title: "clipping by value",
  description: "Clipping by value: each entry of g is clamped to [−maxNorm, maxNorm]",
  hyper: { maxNorm: MAX_NORM },
  invariances: ["permutation", "reflection", "tensor-split", "tensor-order"],
  defaults: { maxNorm: 1 },
  conventions: { paper: {}, pytorch: {}, keras: {}, optax: {}, tfjs: {} },
  postcondition: "entries-clipped",
  guesses: ({ rows }) => [{ maxNorm: tidy(Math.max(...rows.map((row) => Math.max(...row.map(Math.abs))))) }],
};

export const clipByValue = builtIn(byValue, {
  transform(hyper) {
    const { maxNorm } = settingsOf(byValue, hyper);
    return (g) => {
      for (let i = 0; i < g.length; i++) g[i] = Math.max(-maxNorm, Math.min(maxNorm, g[i]));
      return g;
    };
  },
});
