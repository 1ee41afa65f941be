import * as code from "./rules-twins.js";

// The update rules as Liapis (2024, chapter 3) misprints them.
export default [
  { name: "summed-batch", ...code.descent("summed") },
  { name: "damped-momentum", ...code.momentum("damped") },
  { name: "nesterov-rate-twice", ...code.nesterovAhead("rate-twice") },
  { name: "adadelta-moves-twice", ...code.adadelta("moves-twice") },
  { name: "adadelta-feeds-itself", ...code.adadelta("feeds-itself") },
  { name: "adadelta-inverted", ...code.adadelta("inverted") },
  { name: "adagrad-outer-product", ...code.adagrad("outer-product") },
  { name: "adam-horizon-exponent", ...code.adam("horizon-exponent") },
  { name: "adam-epsilon-inside", ...code.adam("epsilon-inside") },
  { name: "adam-one-beta", ...code.adam("one-beta") },
  { name: "nadam-stray-t", ...code.nadam("stray-t") },
];
