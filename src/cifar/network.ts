import { type Backend, cut, inputSizes, outputSizes, type Program } from "./backends/backend.js";
import { CLASS_COUNT, type Model } from "./models.js";

export interface Batch {
  /** [count, 32, 32, 3], as the network should see them. */
  pixels: Float32Array;
  labels: Uint8Array;
  /** The seed decides the dropout masks. */
  seed: number;
}

/** Totals over a batch. */
export interface Score {
  loss: number;
  correct: number;
}

/** The arrays are valid until the network's next call. */
export interface Gradient extends Score {
  /** The gradient of the mean loss. */
  gradient: Float32Array;
  statistics: Float32Array;
}

/** A model on a back end. It holds no weights. */
export interface Network {
  model: Model;
  differentiate(parameters: ArrayLike<number>, batch: Batch): Gradient;
  evaluate(parameters: ArrayLike<number>, statistics: Float32Array, batch: Batch): Score;
}

export function createNetwork(backend: Backend, model: Model): Network {
  const run = (parameters: ArrayLike<number>, batch: Batch, statistics?: Float32Array): Float32Array[] => {
    const pass = { model: model.name, images: batch.labels.length, training: !statistics };
    const program = compiled(backend, JSON.stringify(pass), () => backend.compile(pass));
    const [pixels, running, x, labels, seed] = cut(program.input, inputSizes(pass));
    x.set(parameters);
    if (statistics) running.set(statistics);
    pixels.set(batch.pixels);
    labels.fill(0);
    for (let i = 0; i < pass.images; i++) labels[i * CLASS_COUNT + batch.labels[i]] = 1;
    seed[0] = batch.seed;
    return cut(program.run(), outputSizes(pass));
  };
  return {
    model,
    differentiate(parameters, batch) {
      const [logits, gradient, statistics] = run(parameters, batch);
      return { ...score(logits, batch.labels), gradient, statistics };
    },
    evaluate: (parameters, statistics, batch) => score(run(parameters, batch, statistics)[0], batch.labels),
  };
}

const programs = new WeakMap<Backend, Map<string, Program>>();

function compiled(backend: Backend, key: string, compile: () => Program): Program {
  const known = programs.get(backend) ?? new Map<string, Program>();
  const program = known.get(key) ?? compile();
  programs.set(backend, known.set(key, program));
  return program;
}

/** The cross-entropy of logits z with label y is ln Σ exp(z) − z_y. */
function score(logits: Float32Array, labels: Uint8Array): Score {
  let [loss, correct] = [0, 0];
  for (let i = 0; i < labels.length; i++) {
    const [first, end] = [i * CLASS_COUNT, (i + 1) * CLASS_COUNT];
    let [top, total] = [first, 0];
    for (let k = first; k < end; k++) if (logits[k] > logits[top]) top = k;
    for (let k = first; k < end; k++) total += Math.exp(logits[k] - logits[top]);
    loss += Math.log(total) + (logits[top] - logits[first + labels[i]]);
    correct += Number(top === first + labels[i]);
  }
  return { loss, correct };
}
