import type { Subject } from "../../contract/subject.js";
import { bfgs } from "./bfgs.js";
import { cg } from "./cg.js";
import { lbfgs } from "./lbfgs.js";
import { linearCg } from "./linear-cg.js";
import { nelderMead } from "./nelder-mead.js";
import { newton } from "./newton.js";
import { steepestDescent } from "./steepest-descent.js";

export const SOLVERS: readonly Subject[] = [steepestDescent, newton, bfgs, lbfgs, cg, linearCg, nelderMead];
