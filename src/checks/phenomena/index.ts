import type { Check } from "../check.js";
import { adamCounterexample, rmspropCycle } from "./adaptive.js";
import { clipping } from "./clipping.js";
import { heavyBallCycle, stability, terminalVelocity } from "./momentum.js";
import { adaptiveNonconvex, noConvexGuarantee } from "./no-guarantee.js";
import { minibatchVariance, noiseBall } from "./noise.js";
import { checkOf } from "./phenomenon.js";
import { adagradRegret, amsgradRegret } from "./regret.js";
import { saddleEscape } from "./saddle.js";
import { noStochasticGain } from "./stochastic-gain.js";

export const PHENOMENON_CHECKS: readonly Check[] = [
  checkOf("regret", [adagradRegret, amsgradRegret]),
  checkOf("phenomenon", [
    noiseBall,
    minibatchVariance,
    terminalVelocity,
    stability,
    heavyBallCycle,
    noStochasticGain,
    saddleEscape,
    clipping,
    adamCounterexample,
    rmspropCycle,
  ]),
  checkOf("observation", [noConvexGuarantee, adaptiveNonconvex]),
];
