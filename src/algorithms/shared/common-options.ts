import { parseEquations } from "../../equations/parse.js";
import {
  type Block,
  call,
  type Expression,
  expressionsOf,
  isCall,
  isName,
  mapExpressions,
  mapStatements,
  named,
  namesAssigned,
  namesRead,
  partsOf,
  type Statement,
} from "../../equations/syntax.js";

/** The settings that every update rule has. */
export const COMMON = {
  learningRate: Number.NaN,
  weightDecay: 0,
  /** Weight decay is x ← (1 − ηλ)x, and not g ← g + λx. */
  decoupled: false,
  /** Decoupled decay comes after the step, as in the AdamW that transformers had. */
  decayLast: false,
  /** This is the d by which the rate decays to η/(1 + d(t − 1)). */
  rateDecay: 0,
  maximize: false,
  /** t counts every step, and not only those in which the tensor had a gradient. */
  sharedCount: false,
  /** Entries of the step that go against the gradient are dropped (Liang, Chen, Liu and Liu 2024). */
  cautious: false,
  /** If this is above 0, the output is a running mean of x with this decay. */
  emaDecay: 0,
  /** The running mean starts at x₀, at x₁, or at 0 with its bias corrected. */
  emaFrom: "start",
  /** The running mean's decay is at most (1 + t)/(10 + t), as in TensorFlow. */
  emaWarmup: false,
  /** One step is taken for this many calls, on their mean gradient. */
  accumulationSteps: 1,
};
export type Common = typeof COMMON;

export const COMMON_CHOICES = { emaFrom: ["start", "first", "zero"] };

const MAXIMIZE = `
  if maximize
    g = -g
  end`;

const PENALTY = `
  if weightDecay > 0 and not decoupled
    g = g + weightDecay * x
  end`;

const shrinking = (when: string): string => `
  if weightDecay > 0 and decoupled and ${when}
    x = x * (1 - learningRate * weightDecay)
  end`;

/** Keeps the entries of `step` that descend, and scales them so that their mean weight stays 1. */
export const cautiously = (step: string): string => `
  descends = ${step} * g > 0
  ${step} = ${step} * descends / max(mean(descends), 0.001)`;

const AVERAGE_START = `
  if emaDecay > 0
    start weightAverage = emaFrom == "zero" ? 0 : x
  end`;

const averageOf = (point: string): string => `
  if emaDecay > 0
    emaWeight = emaFrom == "first" and t == 1 ? 0 : emaWarmup ? min(emaDecay, (1 + t) / (10 + t)) : emaDecay
    weightAverage = emaWeight * weightAverage + (1 - emaWeight) * ${point}
    if emaFrom == "zero"
      emaTotal = emaWeight * emaTotal + (1 - emaWeight)
      output = weightAverage / emaTotal
    else
      output = weightAverage
    end
  end`;

const parsed = new Map<string, Block>();

function lines(text: string): Block {
  return parsed.get(text) ?? (parsed.set(text, parseEquations(text)).get(text) as Block);
}

/** The `step` of a line `x = x - step` that is not weight decay. */
function stepOf(statement: Statement): Expression | undefined {
  if (statement.kind !== "assign" || statement.target.name !== "x" || !isCall(statement.value, "subtract"))
    return undefined;
  const [from, step] = statement.value.operands;
  return isName(from, "x") && !partsOf(step).some((part) => isName(part, "weightDecay")) ? step : undefined;
}

function withCaution(equations: Block): Block {
  return mapStatements(equations, (statement) => {
    const step = stepOf(statement);
    if (!step) return statement;
    const { line } = statement;
    const first: Statement = { kind: "assign", line, target: named("cautiousStep"), value: step };
    const body = [first, ...lines(`${cautiously("cautiousStep")}\nx = x - cautiousStep`)];
    return { kind: "if", line, value: named("cautious"), body, otherwise: [statement] };
  });
}

export function canBeCautious(equations: Block): boolean {
  return namesRead(withCaution(equations)).has("cautious");
}

/** A gradient that the equations take afresh is negated like the one that they are given. */
function maximizing(equations: Block): Block {
  const signed = mapExpressions(equations, (part) =>
    isCall(part, "gradient") ? call("select", named("maximize"), call("negate", part), part) : part,
  );
  return [...lines(MAXIMIZE), ...signed];
}

/**
 * Adds the lines for each common option that the equations do not read themselves. Weight decay comes after the last
 * new gradient, and the `start` lines at the top see x before it has decayed.
 */
export function withCommonOptions(own: Block): Block {
  const read = namesRead(own);
  const isStart = (statement: Statement): boolean => statement.kind === "assign" && Boolean(statement.start);
  const countWhile = (block: Block, test: (statement: Statement) => boolean): number =>
    (block.findIndex((statement) => !test(statement)) + 1 || block.length + 1) - 1;

  // `start` lines that need no gradient go first, so that they do not cut the step's loop in two.
  const opening = countWhile(own, (statement) => isStart(statement) && !namesRead([statement]).has("g"));
  let body = own.slice(opening) as Block;
  if (!read.has("cautious")) body = withCaution(body);
  if (!read.has("weightDecay")) {
    const ahead = 1 + body.findLastIndex((one) => expressionsOf([one]).some((part) => isCall(part, "gradient")));
    const starts = ahead + countWhile(body.slice(ahead), isStart);
    body = body.toSpliced(starts, 0, ...lines(shrinking("not decayLast"))).toSpliced(ahead, 0, ...lines(PENALTY));
    body = [...body, ...lines(shrinking("decayLast"))];
  }
  if (!read.has("maximize")) body = maximizing(body);
  body = [...own.slice(0, opening), ...body];
  if (read.has("emaDecay")) return body;
  return [...lines(AVERAGE_START), ...body, ...lines(averageOf(namesAssigned(own).has("output") ? "output" : "x"))];
}
