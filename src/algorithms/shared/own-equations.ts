import { type HyperSpec, resolveHyper } from "../../contract/hyper.js";
import type { Subject } from "../../contract/subject.js";
import { parseEquations } from "../../equations/parse.js";
import { type Shape, sizeOf } from "../../equations/shapes.js";
import { namesAssigned, namesRead } from "../../equations/syntax.js";
import { InputError, messageOf } from "../../math/input-error.js";
import { COMMON } from "./common-options.js";
import type { Definition, Settings } from "./definition.js";
import { OPTIONS, optionsOff } from "./options.js";
import { FINITE } from "./ranges.js";
import { factorizes } from "./reading.js";
import { compileRule, defineRule, type RuleDefinition } from "./rule.js";

/**
 * The sides of the tensors on which equations are checked. No two are alike, so a missing transpose cannot go unseen.
 */
const SIDES = [5, 3, 7, 2, 11, 13, 17, 19];
const USUAL_RANKS = [2, 1, 0, 4];

/** The middle of a setting's range. One that depends on the problem has no default. */
function middleOf(spec: HyperSpec, key: string): Settings[string] {
  for (const part of [{ [key]: spec[key] }, spec]) {
    try {
      return resolveHyper(part, {}, () => 0.5).hyper[key];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return Number.NaN;
}

function wordsOf(setting: HyperSpec[string]): string[] {
  return typeof setting === "object" && "oneOf" in setting
    ? setting.oneOf.filter((one) => typeof one === "string")
    : [];
}

function definitionFor(subject: Subject, inherited: HyperSpec, like?: Definition) {
  const { name, equations = "", supports = [], claims = [], ranks } = subject;
  const statements = parseEquations(equations);
  const [read, assigned] = [namesRead(statements), namesAssigned(statements)];
  const own: HyperSpec = Object.assign({}, ...claims.map(({ hyper }) => hyper), subject.hyper);
  const hyper = { ...optionsOff(supports), ...inherited, ...own };
  // Whether the decay is decoupled follows the algorithm that it is like. Most papers now decouple it.
  const defaults: Settings = { decoupled: like?.defaults.decoupled ?? true };
  for (const key of Object.keys(hyper)) {
    if (key !== "learningRate" && (key in own || !assigned.has(key))) defaults[key] = middleOf(hyper, key);
  }
  for (const [key, value] of Object.entries(like?.defaults ?? {})) {
    if (read.has(key) && !assigned.has(key) && !(key in own) && key !== "learningRate") defaults[key] = value;
  }
  const keys = Object.keys(defaults).filter((key) => !(key in COMMON));
  const words = keys.filter((key) => typeof defaults[key] === "string");
  const readsAll = (option: string): boolean =>
    Object.keys(OPTIONS[option].on).every((key) => key in defaults && read.has(key));
  return defineRule({
    ...{ name, title: name, description: "", source: "", year: 0, equations, ranks, hyper: {}, conventions: {} },
    // A setting that the equations do not read is left out, so that it is never refused as out of range.
    defaults: Object.fromEntries(
      Object.entries(defaults).filter(([key]) => key in COMMON || read.has(key) || assigned.has(key) || key in own),
    ),
    supports: Object.keys(OPTIONS).filter((option) => supports.includes(option) || readsAll(option)),
    choices: Object.fromEntries(words.map((key) => [key, like?.choices?.[key] ?? wordsOf(hyper[key] ?? 0)])),
    limits: Object.fromEntries(keys.map((key) => [key, FINITE])),
    zeroQuotients: false,
  });
}

/**
 * The code of a subject that is given as equations. Their names and shapes are checked now, on tensors of each rank
 * that it takes. `inherited` and `like` are the hyperparameters and the definition of what it is like.
 */
export function ownRule(subject: Subject, inherited: HyperSpec, like?: Definition): NonNullable<Subject["create"]> {
  try {
    const { definition, subject: built } = definitionFor(subject, inherited, like);
    const compiled = compileRule(definition, definition.statements());
    for (const rank of subject.ranks ?? USUAL_RANKS) {
      const shape = SIDES.slice(0, rank);
      for (const sides of [shape, shape.toReversed()]) compiled.kernelFor(definition.defaults, sides);
    }
    return built.create as NonNullable<Subject["create"]>;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${subject.name}: ${messageOf(error)}`) : error;
  }
}

/** A rule may keep a few arrays of a tensor's size, but none of the square of a long side. */
const MOST_GROWTH = 16;

/** Whether a step on a tensor of this shape, which is large, takes time and memory in proportion to it. */
export function scalesTo(definition: RuleDefinition, shape: Shape): boolean {
  const statements = definition.statements();
  if (factorizes(definition)) return false;
  try {
    const { variables } = compileRule(definition, statements).kernelFor(definition.defaults, shape);
    return variables.every((variable) => sizeOf(variable.shape) <= MOST_GROWTH * sizeOf(shape));
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
