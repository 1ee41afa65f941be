import { linearDecay, momentumWith } from "../audit/wrong.js";
import rules from "../faults/rules.js";
import misprints from "../faults/rules-misprints.js";
import solvers from "../faults/solvers.js";
import { armijo } from "../faults/solvers-twins.js";
import { levenberg } from "../solvers/textbook.js";
import { descent, TIGHT } from "./subjects.js";

const bowl = { x0: [1], minimizer: [0], L: 1, value: ([x]) => (x * x) / 2, gradient: ([x]) => [x] };

// The code that the version 1 counterexamples in test/fixtures/formats/ name.
export default [
  ...["ascends-on-matrices", "fixed-momentum", "shared-decay"].map(momentumWith),
  linearDecay("overshoots", 2),
  ...rules,
  ...misprints,
  ...solvers,
  {
    ...descent(2.5),
    name: "long-step",
    claims: [TIGHT],
    problems: [{ name: "bowl", class: "smooth-convex", ...bowl }],
  },
  { ...levenberg({ resets: false }), name: "impatient" },
  { ...descent(0.5), name: "descent" },
  { ...armijo(), name: "halving", supports: ["quadraticInterpolation"] },
  {
    name: "overwrites",
    create: () => ({
      step(x, g, rate) {
        for (let i = 0; i < x.length; i++) x[i] -= g[i] *= rate;
      },
    }),
  },
];
