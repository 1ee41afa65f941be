// Line searches and solvers as a user would write them. Each takes the name of a fault to have, or none.
// They share no code with the built-ins.

const dot = (a, b) => a.reduce((sum, v, i) => sum + v * b[i], 0);
const size = (a) => Math.sqrt(dot(a, a));
const along = (x, a, p) => x.map((v, i) => v + a * p[i]);
const times = (a, x) => x.map((v) => a * v);
const apply = (A, x) => x.map((_, i) => dot(A[i], x));

export const armijo = (fault?) => ({
  like: "armijo",
  lineSearch: (hyper) => (phi) => {
    const [value, slope] = [phi.value(0), phi.slope(0)];
    let [a, travelled] = [1, 0];
    for (let k = 0; k < 60; k++, a /= 2) {
      travelled = fault === "no-return" ? travelled + a : a;
      if (phi.value(travelled) <= value + hyper.c1 * (fault === "fixed-line" ? 1 : a) * slope) break;
    }
    return a;
  },
});

export const wolfe = (fault?) => ({
  like: "wolfe",
  lineSearch:
    ({ c1, c2 }) =>
    (phi) => {
      const at = (a) => ({ a, f: phi.value(a), d: phi.slope(a) });
      const zero = at(0);
      const tooHigh = (p, low) => p.f > zero.f + c1 * p.a * zero.d || p.f >= low.f;
      const flat = (p) => Math.abs(p.d) <= -c2 * zero.d;
      const cubic = (p, q) => {
        const d1 = p.d + q.d - (3 * (p.f - q.f)) / (p.a - q.a);
        const discriminant = d1 * d1 - p.d * q.d;
        if (discriminant < 0 && fault !== "no-fallback") return (p.a + q.a) / 2;
        const d2 = Math.sign(q.a - p.a) * Math.sqrt(discriminant);
        const a = q.a - ((q.a - p.a) * (q.d + d2 - d1)) / (q.d - p.d + 2 * d2);
        const margin = 0.1 * Math.abs(q.a - p.a);
        return Math.min(Math.max(a, Math.min(p.a, q.a) + margin), Math.max(p.a, q.a) - margin);
      };
      const zoom = (low, high) => {
        for (let k = 0; ; k++) {
          const p = at(cubic(low, high));
          if (k === 40) return p.a;
          if (tooHigh(p, low)) high = p;
          else if (flat(p)) return p.a;
          else [low, high] = [p, p.d * (high.a - low.a) >= 0 ? low : high];
        }
      };
      for (let last = zero, a = 1; ; a *= 2) {
        const p = at(a);
        if (tooHigh(p, last)) return zoom(last, p);
        if (flat(p) || fault === "no-curvature") return a;
        if (p.d >= 0) return zoom(p, last);
        last = p;
      }
    },
});

/** Armijo backtracking with c₁ = 0.2 and a shrink of 0.9. */
function backtrack(f, x, value, g, p, fault) {
  let trial = x;
  for (let k = 0, a = 1; k < 200; k++, a *= 0.9) {
    trial = along(fault === "no-return" ? trial : x, a, p);
    if (f.value(trial) <= value + 0.2 * (fault === "fixed-line" ? 1 : a) * dot(g, p)) return trial;
  }
  return x;
}

export const bfgs = (fault?) => ({
  like: "bfgs",
  solve(x0, f) {
    let x = Array.from(x0);
    let g = Array.from(f.gradient(x));
    let H = x.map((_, i) => x.map((_, j) => Number(i === j)));
    for (let k = 0; k < 500; k++) {
      const value = f.value(x);
      if (size(g) <= 1e-7) return { x, converged: Number.isFinite(value) };
      const next = backtrack(f, x, value, g, times(-1, apply(H, g)), fault);
      const s = along(next, -1, x);
      if (size(s) <= 1e-12) return { x, converged: fault === "still-is-converged" };
      const nextG = Array.from(f.gradient(next));
      const y = along(nextG, -1, g);
      const [sy, Hy] = [dot(s, y), apply(H, y)];
      const yHy = dot(y, Hy);
      const change = (i, j) =>
        fault === "dfp"
          ? (s[i] * s[j]) / sy - (Hy[i] * Hy[j]) / yHy
          : ((sy + yHy) * s[i] * s[j]) / sy ** 2 - (Hy[i] * s[j] + s[i] * Hy[j]) / sy;
      if (sy > 0 || fault === "always-update") H = H.map((row, i) => row.map((v, j) => v + change(i, j)));
      [x, g] = [next, nextG];
    }
    return { x, converged: false };
  },
});

export const newton = (fault?) => ({
  like: "newton",
  *method(x0, f) {
    for (let x = x0; ; ) {
      const g = f.gradient(x);
      const rows = f.hessian(x).map((row, i) => [...row, -g[i]]);
      for (const [i, pivot] of rows.entries()) {
        for (const row of rows) if (row !== pivot) row.splice(0, Infinity, ...along(row, -row[i] / pivot[i], pivot));
      }
      const p = rows.map((row, i) => ((fault === "half-step" ? 0.5 : 1) * row[x.length]) / row[i]);
      x = backtrack(f, x, f.value(x), g, p, fault);
      yield x;
    }
  },
});

export const linearCg = (fault?) => ({
  like: "cg",
  *method(x0, f) {
    let x = x0;
    let r = times(-1, f.gradient(x));
    let p = r;
    const atZero = f.gradient(times(0, x));
    do {
      if (dot(r, r) < 1e-24 && fault !== "no-first-test") break;
      const Ap = along(f.gradient(p), -1, atZero);
      const alpha = dot(r, r) / dot(p, Ap);
      const next = along(r, -alpha, Ap);
      x = along(x, alpha, p);
      p = along(fault === "old-residual" ? r : next, dot(next, next) / dot(r, r), p);
      r = next;
      yield x;
    } while (dot(r, r) >= 1e-24);
    for (;;) yield x;
  },
});

/** The same loop, run to the end in d steps, as a library would offer it. */
export const linearCgSolve = (fault?) => ({
  like: "cg",
  solve(x0, f) {
    const iterates = linearCg(fault).method(x0, f);
    return Array.from(x0, () => iterates.next().value).at(-1);
  },
});

/** The first point along p where the slope is 0, by bisection. */
function minimiseAlong(f, x, p) {
  const value = f.value(x);
  const falling = (a) => f.value(along(x, a, p)) <= value && dot(f.gradient(along(x, a, p)), p) < 0;
  let [low, high] = [0, 1];
  while (falling(high)) [low, high] = [high, 2 * high];
  for (let k = 0; k < 45; k++) {
    if (falling((low + high) / 2)) low = (low + high) / 2;
    else high = (low + high) / 2;
  }
  return along(x, low, p);
}

export const nonlinearCg = (fault?) => ({
  like: "cg",
  *method(x0, f) {
    let x = x0;
    let g = f.gradient(x);
    let d = times(-1, g);
    while (size(g) > 1e-9) {
      x = minimiseAlong(f, x, d);
      const next = f.gradient(x);
      const y = along(next, -1, g);
      const beta = Math.max(0, ((fault === "wrong-sign" ? -1 : 1) * dot(next, y)) / dot(d, y)) || 0;
      [g, d] = [next, along(times(-1, next), beta, d)];
      yield x;
    }
    for (;;) yield x;
  },
});

export const nelderMead = (fault?) => ({
  like: "nelder-mead",
  solve(x0, f) {
    const n = x0.length;
    const at = (x) => ({ x, f: f.value(x) });
    const mean = (vertices) => vertices.reduce((sum, v) => along(sum, 1 / vertices.length, v.x), times(0, x0));
    let simplex = [x0, ...Array.from(x0, (v, i) => x0.with(i, v + 1))].map(at);
    for (let k = 0; k < 300 * n; k++) {
      simplex.sort((a, b) => a.f - b.f);
      const level = simplex.reduce((sum, v) => sum + v.f, 0) / (n + 1);
      const spread = size(simplex.map((v) => v.f - level)) / Math.sqrt(n + 1);
      const isSmall = simplex.every((v) => size(along(v.x, -1, simplex[0].x)) <= 1e-6);
      if (spread <= 1e-8 && (isSmall || fault === "values-only")) return { x: mean(simplex), converged: true };
      const centre = mean(simplex.slice(0, n));
      const trial = (t) => at(along(centre, t, along(centre, -1, simplex[n].x)));
      const reflected = trial(1);
      if (reflected.f < simplex[0].f) {
        const expanded = trial(2);
        simplex[n] = expanded.f < (fault === "greedy" ? simplex[0] : reflected).f ? expanded : reflected;
      } else if (reflected.f < simplex[fault === "beats-worst" ? n : n - 1].f) simplex[n] = reflected;
      else {
        const isOutside = reflected.f < simplex[n].f && fault !== "inside-only";
        const contracted = trial(isOutside ? 0.5 : -0.5);
        if (isOutside ? contracted.f <= reflected.f : contracted.f < simplex[n].f) simplex[n] = contracted;
        else if (fault !== "inside-only" && fault !== "no-shrink") {
          simplex = simplex.map((v, i) => (i === 0 ? v : at(times(0.5, along(v.x, 1, simplex[0].x)))));
        }
      }
    }
    return { x: simplex[0].x, converged: false };
  },
});

export default [
  { name: "halving-armijo", ...armijo() },
  { name: "cubic-wolfe", ...wolfe() },
  { name: "armijo-bfgs", ...bfgs() },
  { name: "damped-newton", ...newton() },
  { name: "matrix-free-cg", ...linearCg() },
  { name: "matrix-free-cg-solve", ...linearCgSolve() },
  { name: "hestenes-stiefel-cg", ...nonlinearCg() },
  { name: "plain-nelder-mead", ...nelderMead() },
  { name: "greedy-nelder-mead", ...nelderMead("greedy") },
];
