/** The meaning of each setting in the tables of conventions that is a flag or a word. A flag's says what `true` does. */
export const SWITCHES: Record<string, string> = {
  alwaysAdapt: "The trust ratio is applied even when there is no weight decay",
  biasCorrection: "A running mean is divided by 1 − βᵗ, to make up for its start at 0",
  complement: "The change in the gradient is weighted by 1 − β₂, and not by β₂",
  correctAhead: "The momentum's bias correction includes the next step's coefficient",
  damped: "The gradient enters the momentum weighted by 1 minus the momentum's decay rate",
  decay:
    "What scales the weight decay: `step`, the step size α; `rate`, the learning rate; `first`, the same, but before α is worked out; `unscaled`, nothing",
  decayOthers: "Weight decay also acts on the tensors that are not orthogonalised",
  decoupled: "Weight decay shrinks x directly, and is not added to the gradient",
  epsilonFloor: "ε₁ is a floor under the estimate of g², and is not added to g²",
  epsilonInside: "ε is added under the square root or, in Adamax, inside the maximum",
  epsilonUncorrected: "ε is added to the root of the second moment before that is corrected for bias",
  factoredAxes:
    "The two axes that are factored: the `last` two, the `longest` two, or the `first` two if they are long",
  lateStart: "The slow weights are first set at the first synchronisation, and not at the start",
  matrices:
    "The tensors that are orthogonalised: `rank-2`; `rank-2-up`; `large`, those of rank 2 or more that are neither small nor very thin; or `any`",
  maxOfCorrected: "AMSGrad takes its maximum of the second moment after the bias correction, and not before",
  nesterov: "The step uses Nesterov's momentum, which adds the gradient to the momentum once more",
  normFloor: "`normEpsilon` is a floor under the matrix's norm, and is not added to it",
  normOfSum: "The trust ratio divides by ‖g + λx‖, and not by ‖g‖ + λ‖x‖",
  others: "The rule for the tensors that are not orthogonalised: `adam`, `nadam` or `momentum`",
  proximal: "Weight decay divides x by 1 + ηλ after the step, and does not multiply it by 1 − ηλ before",
  rateFree: "The step is not multiplied by the learning rate",
  rateInside:
    "The learning rate multiplies each gradient as it enters the momentum, and not the momentum as it is applied",
  rectify: "The step is rectified as in RAdam",
  relativeStep: "The learning rate is at most 1/√t",
  restartAtZero: "The second moment starts afresh whenever it is 0, and not only at the first step",
  scaleParameter: "The step is scaled by the root mean square of x",
  scaling:
    "The factor on an orthogonalised step: `rows`, √max(1, rows/columns); `columns`, √max(1, columns/rows); `adamw`, 0.2·√max(rows, columns); or `none`",
  sharedCount: "t counts every step, and not only those in which the tensor had a gradient",
  startBoth: "The first moment starts at `initialAccumulator`, as the second does",
  tunedCoefficients: "Each Newton–Schulz iteration has coefficients of its own",
  weighting:
    "The weight of a step in the averaged iterate: `peak`, the square of the largest rate so far; `rate`, the square of its own rate; `equal`; or `with-start`, equal with x₀ counted too",
};
