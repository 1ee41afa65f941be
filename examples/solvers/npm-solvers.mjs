// Solvers from npm, as subjects. `ratecheck check examples/solvers/npm-solvers.mjs` refutes some of them. Each fault
// was traced to the library's source:
// - fmin 0.0.4's nelderMead throws whenever it has to shrink, since a loop's counter is undeclared.
// - Its conjugateGradient and gradientDescentLineSearch return a point near the start at a curvature of 4e4, with no
//   sign of failure.
// - numeric 1.2.6's uncmin updates H when s·y ≤ 0, searches uphill, and stops short.
// - optimization-js 1.5.0's minimize_L_BFGS takes its first step along +g, and later ones use a stale gradient.
import { createRequire } from "node:module";
import "fmin"; // Its build sets a global, and exports nothing.

const { fmin } = globalThis;
const require = createRequire(import.meta.url);
const numeric = require("numeric");
const optimization = require("optimization-js");

const gradientOf = (f) => (x) => Array.from(f.gradient(x));

/** fmin takes one function, which returns the value and fills in the gradient. */
const valueAndGradient = (f) => (x, out) => {
  Object.assign(out, gradientOf(f)(x));
  return f.value(x);
};

export default [
  {
    name: "fmin.conjugateGradient",
    like: "cg",
    solve: (x0, f) => fmin.conjugateGradient(valueAndGradient(f), Array.from(x0)).x,
  },
  {
    name: "fmin.gradientDescentLineSearch",
    like: "steepest-descent",
    solve: (x0, f) => fmin.gradientDescentLineSearch(valueAndGradient(f), Array.from(x0)).x,
  },
  {
    name: "fmin.nelderMead",
    like: "nelder-mead",
    solve: (x0, f) => fmin.nelderMead(f.value, Array.from(x0)).x,
  },
  {
    name: "numeric.uncmin",
    like: "bfgs",
    solve(x0, f) {
      const { solution, message } = numeric.uncmin(f.value, Array.from(x0), 1e-8, gradientOf(f));
      return { x: solution, converged: message === "Newton step smaller than tol" };
    },
  },
  {
    name: "optimization-js.minimize_GradientDescent",
    like: "steepest-descent",
    solve: (x0, f) => optimization.minimize_GradientDescent(f.value, gradientOf(f), Array.from(x0)).argument,
  },
  {
    name: "optimization-js.minimize_L_BFGS",
    like: "lbfgs",
    solve: (x0, f) => optimization.minimize_L_BFGS(f.value, gradientOf(f), Array.from(x0)).argument,
  },
];
