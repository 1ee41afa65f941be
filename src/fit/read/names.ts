/** Spells a name in plain words, so that "trainLoss (avg)" becomes "train loss avg". */
export function words(name: string): string {
  const spaced = name.normalize("NFKC").replace(/([a-z])([A-Z][a-z])/g, "$1 $2");
  return (spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}

const anyOf = (choices: string, flags = ""): RegExp => new RegExp(`\\b(?:${choices})\\b`, flags);
const TRAINING_WORDS = "train|training|trn|tr|learn";
export const HELD_OUT_WORDS = String.raw`val|valid|validat\w+|test|testing|eval|evaluat\w+|dev|holdout|va|vl|te|tst`;
export const PHASE_WORDS = `${TRAINING_WORDS}|${HELD_OUT_WORDS}|best`;
export const TRAINING = anyOf(TRAINING_WORDS);
export const SUMMARY = anyOf("avg|ave|average|mean|running|smooth|smoothed|ema|epoch");
export const RANK = /\b(rank|gpu|worker|process|replica)( id)?$/;
/** Measures that rise as a model improves. */
const SCORE =
  /\b(acc|accuracy|reward|auc|auroc|f1|prec|precision|recall|bleu|rouge|psnr|ssim|m?iou|m ?ap|top ?[15])(\b|\d)/;
/** An objective may fall below zero, which a loss or an error that has stayed above it is taken not to. */
export const OBJECTIVE = anyOf("objective|obj|objfun|f|fx|fun|fval|function value|energy|elbo");
const ASIDE = anyOf(`${HELD_OUT_WORDS}|(val|valid|test|v)loss|best|min|max|lowest|std|reduction|change|delta|diff`);
/** Of "train/val loss: 0.5/0.6" the first number is the training's, and a chart's title that has both names neither. */
const BOTH_PHASES = /train(ing)?(\/|[ _](vs\.?|and)[ _])(val[a-z]*|test)(?![a-z]| ?$|.*#2$)/gi;
const FILLER = anyOf(
  `${TRAINING_WORDS}|${SUMMARY.source}|total|current|(mini ?)?batch|step|iter|info|value|the|is|with|and|of`,
  "g",
);
const LOSSES = [
  /loss/,
  anyOf(`cost|j|${OBJECTIVE.source}`),
  anyOf("err|error|nll|ce|bce|mse|rmse|mae|l[12]|entropy|crossentropy|residual|gap|suboptimality"),
];

/** A quick sign that a text speaks of a loss, or of a step. */
export const [LOSS_WORD, STEP_WORD] = [/loss|cost|obj|err/i, /epoch|step|iter/i];

/** The names of step counters, in order of preference. */
const COUNTERS = [
  /\b(global ?step|num updates)$/,
  /(^|\b(?!per )\w+ )(steps?|iterations?|iterate|iters?|itr|it|n?iter|nit|updates?)( (no|nr|num|number|count|idx|index|train))?$/,
  /\b(mini ?)?batch(es)?( (idx|index|no|num|number))?$/,
  /\b(epochs?|ep|rounds?|generations?|episodes?)( (no|nr|num|number|idx|train|val))?$/,
  /^[kt]$/,
];
export const [BATCH, EPOCH] = [2, 3];
const RATE = /\b(lr|learning ?rate|step ?size)\b/;
const BOOKKEEPING = anyOf(
  String.raw`\w*time|timestamp|date|sec|seconds?|ms|elapsed|eta|remaining|speed|mem|memory|id|per (step|it\w*)|loss (scale|weight)|skipped|nan`,
);
const LABEL =
  /\b(run|split|phase|mode|stage|set|tag|key|metric|name|variable|optimizer|method|model|seed|fold|trial|experiment)( id)?$/;

export type Role = "measure" | "counter" | "rate" | "label" | "bookkeeping";

/** What a series is, as far as its name tells. */
export interface Meaning {
  role: Role;
  /** Among counters or among measures, the series with the least order is preferred. */
  order: number;
  /** The name in plain words, without its run's. */
  words: string;
  /** The words that say which loss a series is. Two series with the same words are one loss, logged in two ways. */
  core: string;
  /** Weights & Biases heads a column "run - metric". */
  run: string;
}

/** The order of measures: the loss, a named loss, an objective, an error, whatever else is of the training, then these. */
export const [TOO_SHORT, NOT_TRAINING, UNKNOWN] = [5, 6, 12];

export function meaningOf(name: string): Meaning {
  const cut = name.lastIndexOf(" - ");
  const plain = words(name.slice(cut + 1).replace(BOTH_PHASES, "train"));
  const core = [...new Set(plain.replace(FILLER, "").split(" "))].join(" ").trim();
  const run = name.slice(0, Math.max(0, cut));
  const is = (role: Role, order = UNKNOWN): Meaning => ({ role, order, words: plain, core, run });
  const loss = LOSSES.findIndex((pattern) => pattern.test(plain));
  const counter = COUNTERS.findIndex((pattern) => pattern.test(plain));
  if (/__(MIN|MAX)$/.test(name) || (BOOKKEEPING.test(plain) && !/loss\b(?! scale| weight| time)/.test(plain)))
    return is("bookkeeping");
  if (loss >= 0) return is("measure", (core === "loss" ? 0 : loss + 1) + (ASIDE.test(plain) ? NOT_TRAINING : 0));
  if (RATE.test(plain)) return is("rate");
  if (SCORE.test(plain)) return is("measure", UNKNOWN + 1);
  if (counter >= 0) return is(ASIDE.test(plain) && counter !== EPOCH ? "bookkeeping" : "counter", counter);
  if (LABEL.test(plain) || RANK.test(plain)) return is("label");
  return is("measure", TRAINING.test(plain) && /^\d*$/.test(core) ? 4 : UNKNOWN);
}

export const isLoss = ({ role, order }: Meaning): boolean => role === "measure" && order < UNKNOWN && order !== 4;
