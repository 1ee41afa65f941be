// Solvers in the conventions of several books. Each takes options, of which some make it wrong.

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
function axpy(x, a, p) {
  const y = x.slice();
  for (let i = 0; i < y.length; i++) y[i] += a * p[i];
  return y;
}
const norm = (a) => Math.sqrt(dot(a, a));
const scale = (x, c) => x.map((v) => c * v);
const times = (A, v) => Float64Array.from(A, (row) => dot(row, v));
const eye = (n) => Array.from({ length: n }, (_, i) => new Float64Array(n).fill(1, i, i + 1));

export const SEARCHES = {
  backtracking(phi, c1 = 1e-4) {
    const [value, slope] = [phi.value(0), phi.slope(0)];
    let a = 1;
    while (phi.value(a) > value + c1 * a * slope) a /= 2;
    return a;
  },
  /** Weak Wolfe, by bisection. */
  bisection(phi, c1 = 1e-4, c2 = 0.9) {
    const [value, slope] = [phi.value(0), phi.slope(0)];
    let [low, high, a] = [0, Infinity, 1];
    for (let k = 0; k < 60; k++) {
      if (phi.value(a) > value + c1 * a * slope) high = a;
      else if (phi.slope(a) < c2 * slope) low = a;
      else break;
      a = high < Infinity ? (low + high) / 2 : 2 * low;
    }
    return a;
  },
  golden(phi) {
    const value = phi.value(0);
    let [low, high] = [0, 1e-3];
    while (phi.value(high) < value) high *= 2;
    for (let k = 0; k < 40; k++) {
      const [left, right] = [high - 0.618 * (high - low), low + 0.618 * (high - low)];
      if (phi.value(left) < phi.value(right)) high = right;
      else low = left;
    }
    return (low + high) / 2;
  },
};

/** `start(n)` gives a function from the gradient, the last step and x to a direction. */
function descent(like, start, { search = "bisection", limit = 2000, tolerance = 1e-8, throws = false }) {
  function solve(x0, f) {
    const direction = start(x0.length, f);
    let [x, g, last] = [x0, f.gradient(x0), undefined];
    for (let k = 0; k < limit; k++) {
      if (norm(g) < tolerance) return { x, converged: true };
      const p = direction(g, last, x);
      const at = (a) => axpy(x, a, p);
      const a = SEARCHES[search]({ value: (a) => f.value(at(a)), slope: (a) => dot(f.gradient(at(a)), p) });
      const next = f.gradient(at(a));
      last = { s: axpy(at(a), -1, x), y: axpy(next, -1, g), p, g, a };
      if (!(norm(last.s) > 0)) return { x, converged: false };
      [x, g] = [at(a), next];
    }
    if (throws) throw new Error("too many iterations");
    return { x, converged: false };
  }
  return { like, solve };
}

export function lbfgs({ memory = 10, guard = 0, fault = "", ...options } = {}) {
  const start = () => {
    const [S, Y] = [[], []];
    return (g, last) => {
      if (last && dot(last.s, last.y) > 1e-10) {
        S.push(last.s);
        Y.push(last.y);
      }
      if (S.length > memory) {
        if (fault === "overflow") throw new RangeError("the history is full");
        S.splice(fault === "drops-newest" ? -1 : 0, 1);
        if (fault !== "misaligned") Y.splice(fault === "drops-newest" ? -1 : 0, 1);
      }
      const rho = S.map((s, i) => 1 / (dot(s, Y[i]) + guard));
      const alphas = [];
      let q = scale(g, -1);
      for (let i = S.length - 1; i >= 0; i--) {
        alphas[i] = rho[i] * dot(S[i], q);
        q = axpy(q, -alphas[i], Y[i]);
      }
      const k = S.length - 1;
      // A loop that is unrolled for long vectors, and forgets the remainder.
      const end = fault === "remainder" && g.length > 1000 ? g.length & ~7 : g.length;
      if (k >= 0) q = q.map((v, i) => (i < end ? (v * dot(S[k], Y[k])) / dot(Y[k], Y[k]) : v));
      for (let i = 0; i <= k; i++) q = axpy(q, alphas[i] - rho[i] * dot(Y[i], q), S[i]);
      return q;
    };
  };
  return descent("lbfgs", start, options);
}

/** `curvature` says what it does when s·y is small. */
export function bfgs({ curvature = "skip", resets = false, ...options } = {}) {
  const start = (n) => {
    let [H, k] = [eye(n), 0];
    return (g, last) => {
      if (k++ % (resets ? n : Infinity) === 0) H = eye(n);
      else {
        const { s } = last;
        const Bs = scale(last.g, -last.a);
        const [sBs, sy] = [dot(s, Bs), dot(s, last.y)];
        const theta = curvature === "damp" && sy < 0.2 * sBs ? (0.8 * sBs) / (sBs - sy) : 1;
        const y = axpy(scale(last.y, theta), 1 - theta, Bs);
        const [r, Hy] = [1 / dot(s, y), times(H, y)];
        const c = r * r * dot(y, Hy) + r;
        if (dot(s, y) > 1e-12) H = H.map((row, i) => axpy(axpy(row, c * s[i] - r * Hy[i], s), -r * s[i], Hy));
        else if (curvature === "reset") H = eye(n);
      }
      return scale(times(H, g), -1);
    };
  };
  return descent("bfgs", start, options);
}

const BETAS = {
  "polak-ribiere": (g, last) => Math.max(0, dot(g, last.y) / dot(last.g, last.g)),
  "dai-yuan": (g, last) => dot(g, g) / dot(last.p, last.y),
};

export function cg({ beta = "polak-ribiere", ...options } = {}) {
  const start = () => (g, last) => {
    const p = last && axpy(scale(g, -1), BETAS[beta](g, last), last.p);
    return p && dot(p, g) < 0 ? p : scale(g, -1);
  };
  return descent("cg", start, options);
}

export const steepestDescent = (options = {}) => descent("steepest-descent", () => (g) => scale(g, -1), options);

/** −(H + shift·I)⁻¹g by elimination, or nothing if that matrix is not positive definite. */
function newtonStep(H, shift, g) {
  const rows = H.map((row, i) => [...row.map((v, k) => v + (i === k ? shift : 0)), -g[i]]);
  for (let i = 0; i < g.length; i++) {
    if (!(rows[i][i] > 0)) return undefined;
    const pivot = scale(rows[i], 1 / rows[i][i]);
    for (const [k, row] of rows.entries()) rows[k] = k === i ? pivot : axpy(row, -row[i], pivot);
  }
  return Float64Array.from(rows, (row) => row[g.length]);
}

export function newton({ ridge = 0, damping = 1, ...options } = {}) {
  const start = (_, f) => (g, _last, x) => scale(newtonStep(f.hessian(x), ridge, g) ?? scale(g, -1), damping);
  return descent("newton", start, { search: "backtracking", tolerance: 1e-20, limit: 100, ...options });
}

/** Nielsen's rule for the damping λ. An accepted step resets the multiplier ν. */
export function levenberg({ resets = true, limit = 200 } = {}) {
  function solve(x0, f) {
    let [x, lambda, nu] = [x0, 1e-3, 2];
    for (let k = 0; k < limit && lambda < 1e6; k++) {
      const g = f.gradient(x);
      if (norm(g) < 1e-10) return { x, converged: true };
      const p = newtonStep(f.hessian(x), lambda, g);
      const gain = p ? (2 * (f.value(x) - f.value(axpy(x, 1, p)))) / (lambda * dot(p, p) - dot(g, p)) : 0;
      if (gain > 0) x = axpy(x, 1, p);
      lambda *= gain > 0 ? Math.max(1 / 3, 1 - (2 * gain - 1) ** 3) : nu;
      nu = gain > 0 && resets ? 2 : 2 * nu;
    }
    return { x, converged: false };
  }
  return { solve, claims: [{ class: "smooth-strongly-convex", rate: "superlinear" }] };
}

/** Powell's dogleg. One that `stalls` takes a small radius for convergence. */
export function dogleg({ limit = 200, stalls = false } = {}) {
  function solve(x0, f) {
    let [x, radius] = [x0, 1];
    for (let k = 0; k < limit; k++) {
      const [g, H] = [f.gradient(x), f.hessian(x)];
      if (norm(g) < 1e-10 || (stalls && radius < 0.1)) return { x, converged: true };
      const bend = dot(g, times(H, g));
      const cauchy = scale(g, -Math.min(radius / norm(g), bend > 0 ? dot(g, g) / bend : Infinity));
      const leg = axpy(newtonStep(H, 0, g) ?? cauchy, -1, cauchy);
      const [a, b, c] = [dot(leg, leg), dot(leg, cauchy), Math.min(0, dot(cauchy, cauchy) - radius ** 2)];
      const p = a > 0 ? axpy(cauchy, Math.min(1, (Math.sqrt(b * b - a * c) - b) / a), leg) : cauchy;
      const gain = (f.value(axpy(x, 1, p)) - f.value(x)) / (dot(g, p) + dot(p, times(H, p)) / 2);
      if (!(gain > 0.25)) radius = norm(p) / 4;
      else if (gain > 0.75 && norm(p) > 0.99 * radius) radius *= 2;
      if (gain > 0.1) x = axpy(x, 1, p);
    }
    return { x, converged: false };
  }
  return { solve, claims: [{ class: "smooth-strongly-convex", rate: "quadratic" }] };
}

/** `momenta(known)` yields the momentum of each step. */
export const nesterov = (momenta, like = "nesterov") => ({
  like,
  *method(x0, f, known) {
    let [x, y] = [x0, x0];
    for (const momentum of momenta(known, x0.length)) {
      const stepped = axpy(y, -1 / known.L, f.gradient(y));
      const next = f.prox?.(stepped, 1 / known.L) ?? stepped;
      [x, y] = [next, axpy(next, momentum, axpy(next, -1, x))];
      yield x;
    }
  },
});
