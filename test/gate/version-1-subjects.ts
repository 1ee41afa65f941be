import { lion, muon } from "../../examples/gate/optimizers.js";
import { descent, TIGHT } from "../core/subjects.js";
import { adam, clip, restarts } from "../faults/rules-twins.js";
import { armijo, bfgs } from "../faults/solvers-twins.js";

// The code that test/fixtures/formats/v1.baseline.json records: every shape, with and without a reference.
export default [
  lion,
  muon,
  { ...descent(), claims: [TIGHT] },
  { name: "adam", ...adam() },
  { name: "clip", ...clip() },
  { name: "restarts", ...restarts() },
  { name: "armijo", ...armijo() },
  { name: "bfgs", ...bfgs() },
];
