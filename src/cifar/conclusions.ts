import type { Finding, Outcome } from "../contract/finding.js";
import { formatNumber } from "../math/format.js";
import { groupBy } from "../math/group-by.js";
import { mean } from "../math/statistics.js";
import { BATCH_SIZE } from "./batches.js";
import { CLASS_COUNT, type ModelName } from "./models.js";
import { formerRates, PROTOCOLS, SEEDS, SETTINGS } from "./protocol.js";
import type { RunResult } from "./run.js";

type Judgement = Pick<Outcome, "verdict" | "details">;

/** Two trainings that differ only in their seed differ by about a point of accuracy. */
const NOISE = 0.01;
/** A diverged run scores as guessing does. */
const CHANCE = 1 / CLASS_COUNT;
const CHANCE_LOSS = Math.log(CLASS_COUNT);
/** CIFAR-10 less the validation images. */
const ALL_IMAGES = 45_000;
/** An epoch of them. In fewer updates a correct rule at a low rate may show nothing. */
const ENOUGH_UPDATES = 700;

const EIGHT = Object.keys(SETTINGS);
const MOMENTUM = ["momentum", "nesterov-momentum"];

const accuracy = ({ testAccuracy }: RunResult): number => testAccuracy ?? CHANCE;
const shown = (value: number): string => value.toFixed(3);
const skipped = (reason: string): Judgement => ({ verdict: "skipped", details: [reason] });
const inconclusive = (reason: string): Judgement => ({ verdict: "inconclusive", details: [reason] });
const diverged = ({ ending }: RunResult): boolean => ending === "diverged";
const updates = ({ history, counts }: RunResult): number =>
  history.length * Math.max(1, Math.floor(counts.train / BATCH_SIZE));
const onAllImages = ({ counts }: RunResult): boolean => counts.train >= ALL_IMAGES;
const inFull = (run: RunResult): boolean => onAllImages(run) && run.epochs >= PROTOCOLS[run.model].epochs;

/** A claim that `margin` is positive. */
function byMargin(margin: number, detail: string): Judgement {
  if (Math.abs(margin) > NOISE) return { verdict: margin > 0 ? "holds" : "refuted", details: [detail] };
  return {
    verdict: "inconclusive",
    details: [detail, `The margin, ${shown(margin)}, is within the noise of ${NOISE}.`],
  };
}

/**
 * Judges each seed's runs by themselves. Whether a run collapses can turn on its seed, and a mean would hide that, so a
 * claim holds or is refuted only if every seed that speaks to it says so, and at least `fewest` do.
 */
function onEverySeed(runs: readonly RunResult[], judge: (runs: RunResult[]) => Judgement, fewest: number): Judgement {
  const seeds = groupBy(runs, ({ seed }) => seed);
  const each = seeds.map((own) => ({ seed: own[0].seed, ...judge(own) }));
  const speaking = each.filter(({ verdict }) => verdict !== "skipped");
  if (speaking.length === 0 || (seeds.length === 1 && fewest === 1)) return judge(seeds[0] ?? []);
  const [{ verdict }] = speaking;
  const lines = each.map((one) => `Seed ${one.seed} alone: ${one.verdict}. ${one.details.join(" ")}`);
  if (speaking.some((one) => one.verdict !== verdict))
    return { verdict: "inconclusive", details: ["It needs seeds that agree, and these do not.", ...lines] };
  if (verdict === "inconclusive" || speaking.length >= fewest) return { verdict, details: lines };
  const advice = each.length < fewest ? ` Give --seed ${SEEDS.join(" ")}.` : "";
  const need = `It needs ${fewest} seeds that agree, and has ${speaking.length}.${advice}`;
  return { verdict: "skipped", details: [need, ...lines] };
}

export function faultFinding([subject, { message }]: [string, Error]): Finding {
  const statement = "could not be trained";
  return { subject, check: "cifar", id: "fault", statement, ...inconclusive(message), error: true };
}

/** Whether each optimizer learns, whether momentum helps as theory says, and the conclusions of Liapis 2024. */
export function judgeRuns(runs: readonly RunResult[]): Finding[] {
  const finding = (subject: string, id: string, statement: string, judgement: Judgement): Finding => ({
    subject,
    check: "cifar",
    id,
    statement,
    ...judgement,
  });
  const own = groupBy(runs, ({ model, optimizer }) => model + optimizer).map((group) => {
    const [{ optimizer, model }] = group;
    // This is a test of the optimizer's code, and no conclusion about others, so the seeds that were asked for will do.
    const judgement = onEverySeed(group, learns, new Set(group.map(({ seed }) => seed)).size);
    return finding(optimizer, `learns-${model}`, `${optimizer} trains Model ${model.toUpperCase()}`, judgement);
  });
  const shared = CONCLUSIONS.map(({ id, statement, judge }) =>
    finding("cifar-conclusions", id, statement, onEverySeed(runs, judge, SEEDS.length)),
  );
  return [...own, ...shared];
}

// Each function from here on is given the runs of one seed.

/** Judges the run with the lowest validation loss. */
function learns(runs: RunResult[]): Judgement {
  const validationLoss = ({ history }: RunResult): number => Math.min(...history.map((epoch) => epoch.validationLoss));
  const [best] = runs.filter((run) => !diverged(run)).sort((a, b) => validationLoss(a) - validationLoss(b));
  if (!best) {
    const rates = [...new Set(runs.map(({ learningRate }) => learningRate))].join(" and ");
    return { verdict: "refuted", details: [`Every run diverged, at ${rates}.`] };
  }
  const { learningRate, counts } = best;
  const loss = best.testLoss ?? CHANCE_LOSS;
  const detail = `Its test accuracy at ${learningRate} is ${shown(accuracy(best))}`;
  // Four standard errors of a guesser's accuracy.
  const luck = 4 * Math.sqrt((CHANCE * (1 - CHANCE)) / counts.test);
  const accurate = accuracy(best) > CHANCE + luck;
  if (accurate && loss < CHANCE_LOSS) return { verdict: "holds", details: [`${detail}.`] };
  if (updates(best) < ENOUGH_UPDATES || luck > CHANCE) {
    return skipped(`${detail}, from too short a run to judge.`);
  }
  if (accurate) return inconclusive(`${detail}, but its loss of ${formatNumber(loss)} is worse than guessing's.`);
  return { verdict: "refuted", details: [`${detail}, and its loss ${formatNumber(loss)}: no better than guessing.`] };
}

/** Gives each of the eight optimizers' runs at the higher rate and at the lower, or nothing if one is missing. */
function grid(
  runs: readonly RunResult[],
  model: ModelName,
  usable: (run: RunResult) => boolean,
): RunResult[][] | undefined {
  const rows = EIGHT.map((name) => {
    const own = runs.filter((run) => run.model === model && run.optimizer === name && run.plateau && usable(run));
    return [SETTINGS[name].rates[model], formerRates(name, model)]
      .map((rates) => rates.flatMap((rate) => own.find(({ learningRate }) => learningRate === rate) ?? []))
      .find(({ length }) => length === 2);
  });
  return rows.every((row) => row !== undefined) ? rows : undefined;
}

const bestOf = (runs: RunResult[]): number => Math.max(...runs.map(accuracy));

/** The claim that every optimizer in `group` has a higher (or, with a `sign` of −1, lower) score than all the rest. */
function standApart(group: string[], sign: 1 | -1, scores: number[], what: string): Judgement {
  const signed = (inside: boolean): number[] =>
    scores.filter((_, i) => group.includes(EIGHT[i]) === inside).map((score) => sign * score);
  const listed = EIGHT.map((name, i) => `${name} ${shown(scores[i])}`).join(", ");
  return byMargin(Math.min(...signed(true)) - Math.max(...signed(false)), `${what}: ${listed}.`);
}

const needs = (model: string, length = " under the full protocol"): Judgement =>
  skipped(`It needs all eight optimizers at both rates on ${model}, on all the images${length}.`);

/** Pairs each run that `treated` picks with the run that differs from it only as `difference` says. */
function pairs(
  runs: readonly RunResult[],
  treated: (run: RunResult) => boolean,
  difference: Partial<RunResult>,
): RunResult[][] {
  const keys = ["model", "optimizer", "learningRate", "plateau", "shortBatch"] as const;
  return runs.filter(treated).flatMap((run) => {
    const other = runs.find((candidate) => keys.every((key) => candidate[key] === (difference[key] ?? run[key])));
    return other ? [[run, other]] : [];
  });
}

const CONCLUSIONS: { id: string; statement: string; judge(runs: readonly RunResult[]): Judgement }[] = [
  {
    id: "momentum-accelerates",
    statement:
      "At the same small rate, momentum and Nesterov lower the training loss faster than SGD, as on quadratics",
    judge(runs) {
      const atLowerRate = (run: RunResult): boolean =>
        MOMENTUM.includes(run.optimizer) && run.learningRate <= SETTINGS.sgd.rates.a[1];
      const found = pairs(runs, atLowerRate, { optimizer: "sgd" }).filter(([, sgd]) => updates(sgd) >= ENOUGH_UPDATES);
      if (found.length === 0)
        return skipped(`It needs ${ENOUGH_UPDATES} updates of SGD and of momentum at one rate, 0.01 or less.`);
      const ratio = ([run, sgd]: RunResult[]): number => {
        const last = Math.min(run.history.length, sgd.history.length) - 1;
        return diverged(run) ? Infinity : run.history[last].loss / sgd.history[last].loss;
      };
      const ratios = found.map(ratio);
      if (ratios.includes(Infinity)) return { verdict: "refuted", details: ["A run with momentum diverged."] };
      const worst = Math.max(...ratios);
      return byMargin(1 - worst, `After as many epochs, their loss is at most ${formatNumber(worst, 3)} times SGD's.`);
    },
  },
  {
    id: "momentum-least-sensitive",
    statement: "On Model A, momentum and Nesterov are the least sensitive to the learning rate",
    judge(runs) {
      const cells = grid(runs, "a", inFull);
      if (!cells) return needs("Model A");
      const idle = EIGHT.filter((_, i) => bestOf(cells[i]) < CHANCE + NOISE);
      if (idle.length > 0)
        return inconclusive(`${idle.join(" and ")} learned at neither rate, which leaves no spread to compare.`);
      const spreads = cells.map(([higher, lower]) => Math.abs(accuracy(higher) - accuracy(lower)));
      return standApart(MOMENTUM, -1, spreads, "Difference in test accuracy between the rates");
    },
  },
  {
    id: "schedule-helps",
    statement: "Without reduction on a plateau, Model A is noisier and worse",
    judge(runs) {
      const found = pairs(runs, (run) => run.model === "a" && run.plateau && inFull(run), { plateau: false });
      if (found.length === 0)
        return skipped("It needs a full run of Model A with the schedule, and the same run without.");
      const firstCut = (run: RunResult): number =>
        run.history.findIndex((epoch) => epoch.learningRate < run.learningRate);
      const reduced = found.filter(([run]) => firstCut(run) > 0);
      if (reduced.length === 0) return skipped("The schedule never reduced the rate, so the runs are the same.");
      if (reduced.every((pair) => pair.every(({ bestEpoch }) => (bestEpoch ?? Infinity) <= firstCut(pair[0])))) {
        return inconclusive("Both runs were at their best before the schedule acted, so the same weights were tested.");
      }
      // The mean change of validation accuracy from one epoch to the next, once the two runs have parted.
      const jitter = ({ history }: RunResult, from: number): number =>
        mean(
          history
            .slice(from + 1)
            .map((epoch, i) => Math.abs(epoch.validationAccuracy - history[from + i].validationAccuracy)),
        );
      const [scheduled, constant] = [0, 1].map((side) => ({
        accuracy: mean(reduced.map((pair) => accuracy(pair[side]))),
        jitter: mean(reduced.map((pair) => jitter(pair[side], firstCut(pair[0])))),
      }));
      const worse = byMargin(
        scheduled.accuracy - constant.accuracy,
        `Test accuracy is ${shown(scheduled.accuracy)} with the schedule and ${shown(constant.accuracy)} without.`,
      );
      const moves = `Once they part, validation accuracy moves ${shown(scheduled.jitter)} an epoch with it and ${shown(constant.jitter)} without.`;
      const noisier = constant.jitter > scheduled.jitter;
      return {
        verdict: worse.verdict === "holds" && !noisier ? "inconclusive" : worse.verdict,
        details: [
          ...worse.details,
          Number.isNaN(constant.jitter + scheduled.jitter) ? "Too few epochs followed to compare their noise." : moves,
        ],
      };
    },
  },
  {
    id: "adaptive-best",
    statement: "On Model B, Nadam, Adam and RMSprop reach the highest accuracy",
    judge(runs) {
      const best = grid(runs, "b", inFull)?.map(bestOf);
      return best ? standApart(["nadam", "adam", "rmsprop"], 1, best, "Best test accuracy") : needs("Model B");
    },
  },
  {
    id: "slow-at-lower-rate",
    statement: "On Model B, SGD, Adagrad and Adadelta are slow at their lower rate",
    judge(runs) {
      const lower = grid(runs, "b", onAllImages)?.map((cells) => cells[1]);
      if (!lower) return needs("Model B", "");
      const lost = EIGHT.filter((_, i) => diverged(lower[i]));
      if (lost.length > 0)
        return inconclusive(`${lost.join(" and ")} diverged at the lower rate, which is not slowness.`);
      return standApart(["sgd", "adagrad", "adadelta"], -1, lower.map(accuracy), "Test accuracy at the lower rate");
    },
  },
  {
    id: "model-b-better",
    statement: "Every optimizer's best accuracy is higher on Model B than on Model A",
    judge(runs) {
      const [a, b] = [grid(runs, "a", inFull), grid(runs, "b", inFull)];
      if (!a || !b) return needs("both models");
      const gains = EIGHT.map((_, i) => bestOf(b[i]) - bestOf(a[i]));
      const least = Math.min(...gains);
      return byMargin(least, `The smallest gain is ${shown(least)}, for ${EIGHT[gains.indexOf(least)]}.`);
    },
  },
];
