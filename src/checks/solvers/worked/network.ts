import type { Hyper } from "../../../contract/hyper.js";
import type { Oracle, Subject } from "../../../contract/subject.js";
import { drive } from "../../../execute/drive.js";
import { createRandom, normalVector } from "../../../math/random.js";
import { scale, type Vector } from "../../../math/vector.js";
import { oracleOf } from "../../../problems/problem.js";
import { EXAMPLES, margin, PARAMETER_COUNT, sigmoidNetwork } from "../../../problems/test-functions/sigmoid-network.js";
import { atMost, near } from "../../facts.js";
import { contourPlot, seriesOf } from "../../figures.js";
import { isBuiltInNamed, type WorkedExample } from "./example.js";

const network = sigmoidNetwork(EXAMPLES);
const MAX_UPDATES = 1_000_000;
const CHECK_EVERY = 5000;
/** About one start in ten ends in a poor local minimum, so the stream is fixed. */
const STREAM = 1;
const LOW_COST = 0.005;

export function countClassified(w: Vector): number {
  return EXAMPLES.filter(({ point, label }) => Number(margin(w, point) > 0) === label).length;
}

/** Trains from 0.5·N(0, 1) with η = 0.05, one example at a time, reshuffled each epoch, until the cost is `enough`. */
export function train(subject: Subject, seed: number, enough: number): { w: Vector; updates: number } {
  const random = createRandom(seed);
  const w = scale(normalVector(random, PARAMETER_COUNT), 0.5);
  const terms = EXAMPLES.map((example) => oracleOf(sigmoidNetwork([example]), seed));
  let left = 0;
  const sample = (): Oracle => {
    left = (left || terms.length) - 1;
    const pick = random.integer(0, left);
    [terms[pick], terms[left]] = [terms[left], terms[pick]];
    return terms[left];
  };
  const oracle = { ...oracleOf(network, seed), sample };
  const hyper = { learningRate: 0.05, batchSize: 1 } as Hyper;
  const { steps } = drive(subject, { x0: w, oracle, known: {}, hyper, steps: MAX_UPDATES }, (x, t) => {
    if (t % CHECK_EVERY !== 0) return false;
    w.set(x);
    return network.value(x) <= enough;
  });
  return { w, updates: steps };
}

export const networkExample: WorkedExample = {
  id: "sigmoid-network",
  statement: "SGD and backpropagation train a 2-2-3-2 sigmoid network to classify ten points",
  applies: isBuiltInNamed("sgd"),
  run(subject) {
    const { w, updates } = train(subject, STREAM, LOW_COST);
    const points = ["A", "B"].map((name, label) =>
      seriesOf(
        `class ${name}`,
        "points",
        EXAMPLES.filter((each) => each.label === label).map(({ point }) => point),
      ),
    );
    const title = "The sigmoid network's decision boundary";
    return {
      facts: [
        near("The points classified, of 10", countClassified(w), 10, 0),
        atMost("The cost", network.value(w), LOW_COST),
        atMost("The updates taken", updates, MAX_UPDATES),
      ],
      plots: [contourPlot(title, ([u, v]) => margin(w, [u, v]), { x: [0, 1], y: [0, 1], levels: [0] }, points)],
    };
  },
};
