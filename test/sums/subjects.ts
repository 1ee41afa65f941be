import { CHECKS } from "../../src/checks/index.js";
import { resolveSubject } from "../../src/subjects/resolve.js";

/** a·u + b·v + …, from the arguments a, u, b, v, …. */
export const mix = (...terms) =>
  Array.from(terms[1], (_, i) => terms.reduce((sum, a, k) => (k % 2 ? sum : sum + a * terms[k + 1][i]), 0));
const dot = (u, v) => Array.from(u).reduce((sum, entry, i) => sum + entry * v[i], 0);

/** The outcome of each task of one check. */
export function outcomesOf(code, name, effort = {}) {
  const subject = resolveSubject({ name: "mine", ...code });
  return CHECKS.find((check) => check.name === name)
    .plan(subject)
    .map((task) => task.run({ seed: 1, ...effort }));
}

/** Replays an outcome's counterexample as it would come from a file. */
export function replayed(code, name, { counterexample }) {
  const subject = resolveSubject({ name: "mine", ...code });
  return CHECKS.find((check) => check.name === name).replay(subject, JSON.parse(JSON.stringify(counterexample)));
}

/** Halpern's iteration, whose first weight on x₀ is 1/first. The theorem needs 2. */
export const halpern = (first, round = (x) => x) =>
  function* (x0, f) {
    for (let k = first, x = x0; ; k++) {
      x = round(mix(1 / k, x0, 1 - 1 / k, f.operator(x)));
      yield x;
    }
  };

/** Blended pairwise Frank–Wolfe. Unless it `isCapped` by the away vertex's weight, a step can make that negative. */
export const pairwiseFrankWolfe = (isCapped) =>
  function* (x0, f, { L }) {
    let active = [{ vertex: x0, weight: 1 }];
    for (let x = x0; ; yield x) {
      const g = f.gradient(x);
      const vertex = f.linearMinimizer(g);
      const away = active.reduce((a, b) => (dot(g, b.vertex) > dot(g, a.vertex) ? b : a));
      const isPairwise = dot(g, away.vertex) - dot(g, x) > dot(g, x) - dot(g, vertex);
      const d = mix(1, vertex, -1, isPairwise ? away.vertex : x);
      if (!(dot(g, d) < 0)) continue;
      const step = Math.min(-dot(g, d) / (L * dot(d, d)), isPairwise && isCapped ? away.weight : 1);
      if (isPairwise) away.weight -= step;
      else for (const atom of active) atom.weight *= 1 - step;
      const known = active.find((atom) => atom.vertex.every((entry, i) => entry === vertex[i]));
      if (known) known.weight += step;
      else active.push({ vertex, weight: step });
      active = active.filter(({ weight }) => weight > 0);
      x = mix(1, x, step, d);
    }
  };

/** Douglas–Rachford, which yields what `pick` takes from its points. A `reflection` of 2 is the method. */
export const douglasRachford = (pick, { order = [0, 1], step, reflection = 2 } = {}) =>
  function* (x0, f, _, { learningRate }) {
    const [first, second] = order.map((part) => (z) => f.part(part).resolvent(z, step ?? learningRate));
    for (let z = x0; ; ) {
      const p = first(z);
      const y = second(mix(reflection, p, 1 - reflection, z));
      z = mix(1, z, 1, y, -1, p);
      yield pick({ p, y, z, first });
    }
  };

/** The method that applies one map at each step. */
export const repeating = (next) =>
  function* (x0, f, known, hyper) {
    for (let t = 1, x = x0; ; t++) {
      x = next(x, f, { ...known, ...hyper, t });
      yield x;
    }
  };
