import * as code from "./rules-twins.js";

// Faults reported in public projects. rules-twins.ts has each without its fault.
export default [
  { name: "F01", ...code.nesterov("minus") },
  { name: "F02", ...code.nesterovExpanded("new-velocity") },
  { name: "F03", ...code.nesterovAhead("stays-ahead") },
  { name: "F04", ...code.adagrad("no-epsilon") },
  { name: "F05", ...code.adagrad("first-gradient") },
  { name: "F06", ...code.adadelta("bracket") },
  { name: "F07", ...code.adadelta("no-epsilon-above") },
  { name: "F08", ...code.rmsprop("divides-by-rate") },
  { name: "F09", ...code.adam("multiplies") },
  { name: "F10", ...code.adam("root-correction") },
  { name: "F11", ...code.adam("counts-tensors") },
  { name: "F12", ...code.adam("frozen-count") },
  { name: "F13", ...code.adam("times-root") },
  { name: "F14", ...code.adamax("no-epsilon") },
  { name: "F15", ...code.nadam("extra-factor") },
  { name: "F16", ...code.inverseTime("forgets-count") },
  { name: "F17", ...code.restarts("starts-at-minus-one") },
  { name: "F18", ...code.oneCycle("empty-phase") },
  { name: "F19", ...code.stepDecay("counts-calls") },
  { name: "F20", ...code.warmupCosine("no-offset") },
];
