// Solvers from npm, as subjects. `ratecheck check examples/solvers/npm-solvers.mjs` refutes some of them, and
// docs/solvers.md says why.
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
