import { openBackend, openDataset, type Training, train } from "ratecheck/cifar";
import { RULE_TABLE } from "../src/algorithms/index.js";
import { settingsOf } from "../src/algorithms/shared/definition.js";
import { MODEL_NAMES, type ModelName } from "../src/cifar/models.js";
import { SETTINGS } from "../src/cifar/protocol.js";
import type { Hyper } from "../src/contract/hyper.js";
import type { Subject } from "../src/contract/subject.js";
import { startRule } from "../src/execute/instance.js";
import { DEFAULT_SEED } from "../src/math/random.js";
import { norm } from "../src/math/vector.js";
import { builtIn } from "../src/subjects/resolve.js";

// The rule that gives the eight optimizers their rates. It sees no loss and no accuracy, so no conclusion can sway it.
// Each optimizer's `training.rates` holds its outcome, and a test keeps the two the same.
//   npm run build, then: npx jiti scripts/cifar-rates.ts <images> > test/fixtures/cifar-rates.json

/** The only rates that Liapis 2024 names. Each is the lower of its two. */
const PUBLISHED: Record<ModelName, Record<string, number>> = {
  a: {},
  b: { sgd: 0.001, adagrad: 0.001, adadelta: 0.01 },
};

/** The source trained with Keras. */
function kerasRate(name: string): number {
  const [{ definition }] = RULE_TABLE.filter(({ subject }) => subject.name === name);
  return settingsOf(definition, { convention: "keras" }).learningRate as number;
}

/**
 * Trains one epoch with Adam at its default rate, and hands all eight optimizers the same gradients. Gives, for each,
 * the rate at which it would have ended as far from the start as Adam did. That distance is proportional to the rate.
 */
export async function matchingRates(
  model: ModelName,
  resources: Pick<Training, "data" | "backend">,
): Promise<Record<string, number>> {
  const { name, create } = builtIn("adam");
  const learningRate = kerasRate(name);
  const travelled = new Map<string, Float64Array>();
  const subject: Subject = {
    name,
    create(hyper, sizes, shapes) {
      const leader = startRule({ name, create }, hyper, shapes);
      const followers = Object.entries(SETTINGS).map(([other, settings]) => {
        travelled.set(other, new Float64Array(sizes.reduce((length, size) => length + size)));
        return [other, startRule(builtIn(other), { ...settings.hyper } as Hyper, shapes)] as const;
      });
      return {
        step(x, g, rate, f) {
          for (const [other, rule] of followers) rule.step(travelled.get(other) as Float64Array, g, rate, f);
          leader.step(x, g, rate, f);
        },
      };
    },
  };
  const { hyper = {} } = SETTINGS[name];
  const spec = { model, optimizer: name, learningRate, hyper, plateau: false, seed: DEFAULT_SEED, epochs: 1 };
  await train(spec, { ...resources, subject });
  const adam = norm(travelled.get(name) as Float64Array);
  return Object.fromEntries([...travelled].map(([other, way]) => [other, (learningRate * adam) / norm(way)]));
}

/**
 * Two rates a factor of ten apart. If the source names neither, the higher is Keras's default or, where that moves the
 * weights less than Adam's default does, the power of ten nearest to the `matching` rate.
 */
export function chooseRates(model: ModelName, name: string, matching: number): [higher: number, lower: number] {
  const named = PUBLISHED[model][name];
  const exponent = Math.round(Math.log10(named ? 10 * named : Math.max(kerasRate(name), matching)));
  return [Number(`1e${exponent}`), Number(`1e${exponent - 1}`)];
}

if (process.argv[1] === import.meta.filename) {
  const [data, backend] = [await openDataset(process.argv[2]), await openBackend()];
  const matching = { a: await matchingRates("a", { data, backend }), b: await matchingRates("b", { data, backend }) };
  await backend.close();
  for (const model of MODEL_NAMES) {
    for (const [name, rate] of Object.entries(matching[model]))
      console.error(model, name, chooseRates(model, name, rate));
  }
  console.log(JSON.stringify({ data: data.label, device: backend.device, matching }, null, 2));
}
