import { builtIn, type Definition, settingsOf } from "../../algorithms/shared/definition.js";
import { createRandom } from "../../math/random.js";
import { addScaled, norm } from "../../math/vector.js";

const definition: Definition<{ threshold: number; radius: number; patience: number; seed: number }> = {
  name: "perturbation",
  title: "perturbation",
  description: "Leaves saddles: when ‖g‖ ≤ threshold, adds a random vector of length radius, then waits patience steps",
  hyper: {
    threshold: { min: 1e-4, max: 0.1 },
    radius: { min: 1e-4, max: 0.1 },
    patience: { min: 0, max: 10, integer: true },
  },
  defaults: { threshold: 1e-3, radius: 1e-3, patience: 10, seed: 0 },
  conventions: { paper: {} },
  postcondition: "perturbed",
  random: true,
};

export const perturbation = builtIn(definition, {
  transform(hyper, sizes) {
    const { threshold, radius, patience, seed } = settingsOf(definition, hyper);
    const random = createRandom(seed);
    const direction = new Float64Array(sizes.reduce((sum, size) => sum + size, 0));
    let wait = 0;
    return (g) => {
      if (wait-- > 0 || !(norm(g) <= threshold)) return g;
      wait = patience;
      for (let i = 0; i < g.length; i++) direction[i] = random.normal();
      return addScaled(g, radius / norm(direction), direction);
    };
  },
});
