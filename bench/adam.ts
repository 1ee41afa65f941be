// An Adam step on a million float32 parameters against TensorFlow.js's CPU back end, and what a step allocates.
import { getHeapStatistics } from "node:v8";
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";
import { RULE_TABLE, RULES } from "../src/algorithms/index.js";
import { callsAny, equationsOf } from "../src/algorithms/shared/reading.js";
import { FACTORIZATIONS } from "../src/equations/operations.js";
import { createRandom, normalVector } from "../src/math/random.js";

const LENGTH = 1_000_000;
const random = createRandom(1);
const [x, g] = [0, 1].map(() => Float32Array.from(normalVector(random, LENGTH)));

/** The median CPU time of a step, in milliseconds. */
function time(step: () => void, repeats: number): number {
  const times = Array.from({ length: repeats + 2 }, () => {
    const start = process.cpuUsage();
    step();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return times.slice(2).sort((a, b) => a - b)[repeats >> 1];
}

const adam = RULES.find(({ name }) => name === "adam").create({ convention: "tfjs" }, [LENGTH]);
const ours = time(() => adam.step(x, g, 0.001), 41);

tf.env().set("PROD", true);
await tf.setBackend("cpu");
const gradients = { [tf.variable(tf.tensor1d(x)).name]: tf.tensor1d(g) };
const optimizer = tf.train.adam(0.001);
const theirs = time(() => optimizer.applyGradients(gradients), 7);
console.log(`Adam step: ${ours.toFixed(2)} ms; TensorFlow.js ${theirs.toFixed(0)} ms; ${(theirs / ours).toFixed(1)}×`);

// A factorisation, or a gradient taken afresh, allocates.
const inPlace = RULE_TABLE.filter(
  ({ definition }) => !callsAny(equationsOf(definition), "gradient", ...FACTORIZATIONS),
);
const STEPS = 50_000;
for (const { subject } of inPlace) {
  const rule = subject.create({ weightDecay: 0.01 }, [3, 5]);
  const [point, gradient] = [x.slice(0, 8), g.slice(0, 8)];
  const bytesPerStep = (): number => {
    const before = getHeapStatistics().used_heap_size;
    for (let t = 0; t < STEPS; t++) rule.step(point, gradient, 0.001);
    return (getHeapStatistics().used_heap_size - before) / STEPS;
  };
  // The first rounds compile the loop. A collection shows as a fall, so the size of the change is what counts.
  const rounds = Array.from({ length: 10 }, bytesPerStep).slice(-3).map(Math.abs);
  console.log(`${subject.name}: ${Math.max(...rounds).toFixed(2)} bytes allocated a step`);
}
