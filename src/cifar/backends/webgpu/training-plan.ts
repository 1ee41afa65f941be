import { BATCH_SIZE, epochSize, type Parts } from "../../batches.js";
import { CHANNELS, MODELS } from "../../models.js";
import { PROTOCOLS } from "../../protocol.js";
import type { RunSpec } from "../../run.js";
import { gatherShaders, type Page, pagesOf, type Shuffle, type Source, shuffleOf } from "./batches.js";
import { type NetworkMemory, networkMemory, passShaders } from "./network.js";
import { finiteShader, scoreShader, TOTALS } from "./scores.js";
import { type Memory, memoryOf, type Shader } from "./shader.js";
import { type Layout, largestBuffer, layOut } from "./workspace.js";

/** One batch's dispatches. */
export interface Step {
  /** Gathering, the pass and scoring. */
  all: Shader[];
  /** The pass alone, which a rule repeats to have the gradient at another point. */
  pass: Shader[];
}

/** The memory and the shaders with which runs of one model, on equal numbers of images, train. It holds no buffer. */
export interface TrainingPlan {
  /** Between epochs, `gradient` holds the weights to score. */
  memory: NetworkMemory & Record<"values" | "totals" | "validation" | "test" | "best" | "bestRunning", Memory>;
  pages: Page[];
  shuffle: Shuffle;
  /** Each part of the data has a step for each of its batches. */
  steps: Record<keyof Parts, Step[]>;
  finite: Shader;
  shaders: Shader[];
  layout: Layout;
}

export function planTraining(
  { model, shortBatch }: Pick<RunSpec, "model" | "shortBatch">,
  parts: Parts,
  limits: GPUSupportedLimits,
): TrainingPlan {
  const { trainable, untrainable } = MODELS[model];
  const { augment } = PROTOCOLS[model];
  const size = parts.train.indices.length;
  const count = epochSize(size, shortBatch);
  const full = Math.min(BATCH_SIZE, count);
  const kept = (words: number): Memory => memoryOf("kept", words);
  const memory: TrainingPlan["memory"] = {
    ...networkMemory({ model, images: full }),
    values: kept(CHANNELS * 256),
    totals: kept(Object.keys(TOTALS).length),
    validation: kept(parts.validation.indices.length),
    test: kept(parts.test.indices.length),
    best: kept(trainable),
    bestRunning: kept(untrainable),
  };
  const { values, totals } = memory;
  const [pages, testPages] = [parts.train, parts.test].map(({ images }) => pagesOf(images, largestBuffer(limits)));
  const shuffle = shuffleOf(size, count, augment);

  const lists: Shader[][] = [shuffle.shaders];
  const stepOf = (source: Source, images: number, pass: Shader[]): Step => {
    const score = scoreShader({ model, images, training: Boolean(source.training) }, memory, totals);
    const gather = gatherShaders(source, images, memory);
    lists.push(gather, [score]);
    return { all: [...gather, ...pass, score], pass };
  };
  const trainingStep = (images: number): Step => {
    const pass = passShaders({ model, images, training: true }, memory);
    lists.push(pass);
    return stepOf({ pages, entries: shuffle.order, size, values, totals, training: { augment } }, images, pass);
  };
  const train: Step[] = Array(Math.floor(count / full)).fill(trainingStep(full));
  if (count % full > 0) train.push(trainingStep(count % full));

  const scoring = passShaders({ model, images: full, training: false }, { ...memory, parameters: memory.gradient });
  const scoringSteps = (part: "validation" | "test", pages: Page[]): Step[] => {
    const size = parts[part].indices.length;
    return Array(Math.ceil(size / full)).fill(
      stepOf({ pages, entries: memory[part], size, values, totals }, full, scoring),
    );
  };
  const steps = { train, validation: scoringSteps("validation", pages), test: scoringSteps("test", testPages) };
  const finite = finiteShader(memory.parameters, trainable, totals);
  lists.push(scoring, [finite]);
  const layout = layOut(lists, Object.values(memory));
  return { memory, pages: [...pages, ...testPages], shuffle, steps, finite, shaders: lists.flat(), layout };
}
