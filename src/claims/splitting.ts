import type { SumTheorem, Trap } from "./theorem.js";

// Each measure is worked out from the problem, and is zero only at a solution. A difference of iterates would be
// zero for code that stands still.

// A multiple of a convex function or of a monotone operator is another, so on those classes the default step of 1
// stands for every step.

const fixedPointResidual = {
  class: "monotone + monotone",
  measure: "|resolvent(A, z, learningRate) - resolvent(B, 2 resolvent(A, z, learningRate) - z, learningRate)|^2",
  bound: "(1 - 1 / (t + 1))^t R^2 / (t + 1)",
};

/** The primal and the dual residual, from the distance to a solution and to its multiplier. */
const admmResiduals = {
  class: "convex + convex",
  start: "|x0 - x*|^2 + learningRate^2 |grad(g, x*)|^2",
  measure: "|x - p|^2 + learningRate^2 |grad(f, p) + grad(g, x)|^2",
};

export const theorems: SumTheorem[] = [
  {
    id: "proximal-point",
    subjects: ["proximal-point"],
    class: "convex",
    bound: "R^2 / (4 learningRate t)",
    rate: -1,
    source: "Taylor, Hendrickx and Glineur 2017",
  },
  {
    id: "proximal-point/monotone",
    subjects: ["proximal-point"],
    class: "monotone",
    bound: "(1 - 1 / t)^(t - 1) R^2 / (learningRate^2 t)",
    source: "Gu and Yang 2020",
  },
  {
    id: "halpern",
    subjects: ["halpern"],
    class: "nonexpansive",
    bound: "4 R^2 / (t + 1)^2",
    rate: -2,
    source: "Lieder 2021",
  },
  {
    ...fixedPointResidual,
    id: "douglas-rachford",
    subjects: ["douglas-rachford"],
    start: "|x0 - x* - learningRate grad(A, x*)|^2",
    source: "Gu and Yang 2020, with Eckstein and Bertsekas 1992",
  },
  {
    ...admmResiduals,
    id: "admm",
    subjects: ["admm"],
    // The proof needs the multiplier to be a subgradient, which it is from step 1 on. That step keeps the start within R².
    from: 2,
    bound: "R^2 / (t - 1)",
    source: "He and Yuan 2015",
  },
  {
    id: "frank-wolfe",
    subjects: ["frank-wolfe"],
    class: "smooth-convex + compact-set",
    bound: "2 L D^2 / (t + 2)",
    source: "Jaggi 2013",
  },
  {
    id: "extragradient",
    subjects: ["extragradient"],
    class: "lipschitz-monotone",
    hyper: { learningRate: "1 / (2 L)" },
    bound: "R^2 / (learningRate^2 (1 - learningRate^2 L^2) (t + 1))",
    source: "Gorbunov, Loizou and Gidel 2022",
  },
];

export const traps: Trap[] = [
  {
    id: "proximal-point",
    subject: "proximal-point",
    class: "monotone",
    bound: "R^2 / (learningRate t)^2",
    source: "Taylor, Hendrickx and Glineur 2017, applied to an operator",
    flaw: "That is the pace of a convex function's subgradients. An operator can rotate, and its squared residual then falls only as 1/t.",
  },
  {
    id: "halpern",
    subject: "halpern",
    class: "nonexpansive",
    bound: "R^2 / (t + 1)^2",
    source: "Kim 2021, applied to a nonexpansive map",
    flaw: "That bound is on the residual of a resolvent J. The map is 2J − I, whose squared residual is 4 times as large.",
  },
  {
    ...fixedPointResidual,
    id: "douglas-rachford",
    subject: "douglas-rachford",
    start: "distance",
    source: "Gu and Yang 2020, with R taken as the distance to a solution",
    flaw: "R is the distance to the fixed point x* + ηA(x*), which may be far from the solution x*.",
  },
  {
    ...admmResiduals,
    id: "admm",
    subject: "admm",
    bound: "R^2 / t",
    source: "He and Yuan 2015, applied from any start",
    flaw: "The proof needs the multiplier to be a subgradient of g at x, and the multiplier 0 need not be one at x₀.",
  },
  {
    id: "frank-wolfe",
    subject: "frank-wolfe",
    class: "smooth-convex + compact-set",
    hyper: { R: "D / 4" },
    start: "distance",
    bound: "2 L R^2 / (t + 2)",
    source: "Jaggi 2013, with the distance to a solution for the diameter",
    flaw: "A good start is no help, since the first step goes all the way to a vertex.",
  },
  {
    id: "extragradient",
    subject: "extragradient",
    class: "lipschitz-monotone",
    hyper: { learningRate: "1 / L" },
    bound: "4 L^2 R^2 / (t + 1)",
    source: "Gorbunov, Loizou and Gidel 2022, applied at the step 1/L",
    flaw: "The step must be below 1/L. At 1/L the iterates circle the solution of a rotation for ever.",
  },
];
