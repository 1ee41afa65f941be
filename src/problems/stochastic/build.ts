import { splitClass } from "../../contract/classes.js";
import { formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom } from "../../math/random.js";
import { addScaled, dot, freshVector, norm, scale, type Vector } from "../../math/vector.js";
import { buildProblem } from "../build.js";
import { buildLinearModel } from "./linear-model.js";
import { addNoise, NOISE_NAMES } from "./noise.js";
import { type Batch, finiteSumOracle, noisyOracle, type RandomProblem, tilted } from "./oracles.js";
import { MAX_ENTRIES, type RandomSpec } from "./spec.js";

function meanOf(tilts: readonly Vector[], indices: readonly number[]): Vector {
  const mean = freshVector(tilts[0].length);
  for (const i of indices) addScaled(mean, 1 / indices.length, tilts[i]);
  return mean;
}

/** One vector for each term, with mean 0 and mean square σ². */
function drawTilts(spec: RandomSpec, sigma: number): Vector[] {
  const { terms, law } = spec.sampling;
  const random = createRandom(spec.kind === "generated" ? spec.seed + 1 : 0);
  const tilts = Array.from({ length: terms }, () => addNoise(new Float64Array(spec.dimension), law, 1, random));
  // Draws of a discrete law may all be alike, and then none would be left once they are centred.
  if (tilts.every((tilt) => tilt[0] === tilts[0][0])) tilts[0][0] += 1;
  const mean = meanOf(tilts, [...tilts.keys()]);
  for (const tilt of tilts) addScaled(tilt, -1, mean);
  const deviation = Math.sqrt(tilts.reduce((sum, tilt) => sum + dot(tilt, tilt), 0) / terms);
  return tilts.map((tilt) => scale(tilt, sigma / deviation));
}

/**
 * In a `stochastic-` class, σ² bounds E‖g − ∇f‖² and G² bounds E‖g‖². In a `finite-sum-` class, L and G are those of
 * every term, and σ² is the mean of ‖∇f_i(x*)‖².
 */
export function buildRandomProblem(spec: RandomSpec): RandomProblem {
  const { noise, law, terms, loss } = spec.sampling;
  const finite = splitClass(spec.class).setting === "finite-sum";
  if (finite && terms * spec.dimension > MAX_ENTRIES) {
    throw new InputError(`A sum of ${terms} terms in ${spec.dimension} dimensions is too large to hold.`);
  }
  if (loss && spec.kind === "generated") return buildLinearModel(spec, loss, spec.sampling);

  const exact = buildProblem(spec);
  const { L, lipschitz } = exact.constants;
  const sigma = noise * spec.scale * (L === undefined ? 1 : spec.radius);
  const tilts = finite ? drawTilts(spec, sigma) : [];
  const constants = { ...exact.constants, noise: sigma, ...(finite && { terms }) };
  if (lipschitz !== undefined) {
    const steepest = tilts.reduce((most, tilt) => Math.max(most, norm(tilt)), 0);
    constants.lipschitz = finite ? lipschitz + steepest : Math.hypot(lipschitz, sigma);
  }
  const batch: Batch = (indices) => tilted(exact, indices.length === 1 ? tilts[indices[0]] : meanOf(tilts, indices));
  const problem: RandomProblem = {
    ...exact,
    constants,
    describe: () =>
      `${exact.describe()}, ${finite ? `as ${terms} terms that differ by` : "with"} ${NOISE_NAMES[law]}, ` +
      `sigma = ${formatNumber(sigma)}${lipschitz ? `, which raises G to ${formatNumber(constants.lipschitz ?? 0)}` : ""}`,
    oracle: (random, reshuffle) =>
      finite ? finiteSumOracle(problem, batch, random, reshuffle) : noisyOracle(problem, law, sigma, random),
  };
  return problem;
}
