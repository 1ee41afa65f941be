// Test functions and a plain driver that share no code with the gate.
import type { Hyper, Known, Line, Oracle, Point, Subject } from "ratecheck";

export interface Task {
  x0: Float64Array;
  f: Oracle;
  known: Partial<Known>;
}

/** f(x) = Σ c_i h(x_i − x_{i−1}/2), with curvatures c_i from L/κ to L. A shape gives h, h′ and h″. */
type Shape = (u: number) => [number, number, number];
export const SHAPES: Shape[] = [
  (u) => [(u * u) / 2, u, 1],
  (u) => [Math.hypot(1, u) - 1, u / Math.hypot(1, u), Math.hypot(1, u) ** -3],
  (u) => [(u * u) / 20 + 0.9 * (1 - Math.cos(u)), u / 10 + 0.9 * Math.sin(u), 0.1 + 0.9 * Math.cos(u)],
  (u) => [Math.log1p(u * u) / 2, u / (1 + u * u), (1 - u * u) / (1 + u * u) ** 2],
];

/** Its minimum is 0, at the origin. */
export function chain(shape: Shape, x0: Float64Array, L: number, kappa: number): Task {
  const n = x0.length;
  const c = x0.map((_, i) => (L / 2.25) * kappa ** (-i / Math.max(1, n - 1)));
  const term = (x: Point, i: number, order: number): number =>
    i < n ? c[i] * shape(x[i] - (x[i - 1] ?? 0) / 2)[order] : 0;
  const entry = (x: Point, i: number, j: number): number =>
    i === j ? term(x, i, 2) + term(x, i + 1, 2) / 4 : Math.abs(i - j) === 1 ? -term(x, Math.max(i, j), 2) / 2 : 0;
  const f: Oracle = {
    value: (x) => c.reduce((sum, _, i) => sum + term(x, i, 0), 0),
    gradient: (x) => c.map((_, i) => term(x, i, 1) - term(x, i + 1, 1) / 2),
    hessian: (x) => Array.from(c, (_, i) => c.map((__, j) => entry(x, i, j))),
    random: () => 0.5,
  };
  const radius = Math.hypot(...x0);
  return { x0, f, known: { L, mu: L / kappa / 9, radius, lipschitz: L * radius } };
}

export function lineAlong({ value, gradient }: Oracle, x: Float64Array, g: Float64Array): Line {
  const at = (a: number): Float64Array => x.map((xi, i) => xi - a * g[i]);
  return { value: (a) => value(at(a)), slope: (a) => -gradient(at(a)).reduce((sum, gi, i) => sum + gi * g[i], 0) };
}

/** The iterates. A schedule, transform or line search is put inside gradient descent. */
export function* iterates(subject: Subject, { x0, f, known }: Task, hyper: Hyper): Generator<Point> {
  const x = x0.slice();
  if (subject.method) return yield* subject.method(x, f, known as Known, hyper);
  if (subject.solve) {
    const solution = subject.solve(x, f, known as Known, hyper);
    return yield "x" in solution ? solution.x : solution;
  }
  const rule = subject.create?.(hyper, [x.length], [[x.length]]);
  const schedule = subject.schedule?.(hyper);
  const transform = subject.transform?.(hyper, [x.length], [[x.length]]);
  const search = subject.lineSearch?.(hyper);
  for (let t = 0; ; t++) {
    const g = f.gradient(x);
    if (rule) rule.step(x, g, hyper.learningRate, f);
    else {
      const searched = search && (Math.hypot(...g) > 1e-7 ? search(lineAlong(f, x, g)) : 0);
      const rate = searched ?? schedule?.(t, f.value(x)) ?? 0.5;
      const direction = transform?.(g) ?? g;
      for (let i = 0; i < x.length; i++) x[i] -= rate * direction[i];
    }
    yield x;
  }
}
