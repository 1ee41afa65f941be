import type { Hyper } from "../../contract/hyper.js";
import type { Convention, Subject } from "../../contract/subject.js";
import { checkNames } from "../../equations/check.js";
import { type Compiled, compile } from "../../equations/compile.js";
import { parseEquations } from "../../equations/parse.js";
import type { Block } from "../../equations/syntax.js";
import { InputError } from "../../math/input-error.js";
import { COMMON, COMMON_CHOICES, type Common, canBeCautious, withCommonOptions } from "./common-options.js";
import { createRule } from "./create-rule.js";
import { type BuiltIn, builtIn, type Definition, flag, type Settings, type Toggle } from "./definition.js";
import { WRAPPERS } from "./options.js";

/** How `ratecheck cifar` trains with a rule. */
export interface Training {
  /** For each model, two rates a factor of ten apart, the higher first. */
  rates: Record<"a" | "b", readonly [number, number]>;
  hyper?: Settings;
}

/** A form in which `identify` looks for a rule: the options that are set, and the further numbers that are fitted. */
export interface Form {
  options?: Settings;
  keys?: readonly string[];
}

/** All that is known of one update rule. `defineRule` adds what every rule has to each of its lists. */
export interface Algorithm extends Omit<Definition, "defaults"> {
  /** The authors of the paper that defines it, and its year. */
  source: string;
  year: number;
  equations: string;
  /** Every key that the equations read, besides the common ones. */
  defaults?: Settings;
  /** Code that is like this rule is compared on tensors of these ranks, if it does not say which it takes. */
  ranks?: readonly number[];
  /** The rule's steps on a matrix that is not square are arbitrary, so code is compared with it on square ones. */
  squareOnly?: boolean;
  /** Recorded runs are no longer than this. */
  longestRun?: number;
  training?: Training;
  forms?: readonly Form[];
  /** The names of the vectors that version 0.1 saved for this rule, in their order. */
  slots?: readonly string[];
  /** Whether a quotient with a divisor of 0 is 0, as it is by default. Then, with ε = 0, 0/0 is no step. */
  zeroQuotients?: boolean;
}

export interface RuleDefinition extends Omit<Algorithm, "defaults"> {
  defaults: Common & Settings;
  /** The equations, parsed and checked on first asking. */
  statements(): Block;
}

export interface Rule extends BuiltIn {
  definition: RuleDefinition;
}

const COMMON_SUPPORTS = ["schedule", "groups", "missingGradients", "weightDecay", "rateDecay", "maximize"];

/** What each library does in all its rules. */
const LIBRARY_SETTINGS: Partial<Record<Convention, Partial<Common>>> = {
  pytorch: { emaFrom: "first" },
  keras: { decoupled: true, sharedCount: true, emaFrom: "first" },
  optax: { learningRate: Number.NaN, emaFrom: "zero" },
};

const COMMON_OPEN_CHOICES: Toggle[] = [
  flag("sharedCount", { on: "with one step count for all tensors", off: "with a step count for each tensor" }),
  {
    key: "emaFrom",
    to: [
      ["start", "averaging from x₀"],
      ["first", "averaging from x₁"],
      ["zero", "averaging from 0 with a bias correction"],
    ],
    within: "any",
    needs: "emaDecay",
  },
  flag("emaWarmup", { on: "with a warm-up of the average's decay" }, { within: "any", needs: "emaDecay" }),
];

const DECAY_LAST = flag("decayLast", { on: "decaying the weights after the step" });

const COMMON_BUGS: Toggle[] = [
  flag("decoupled", { on: "with decoupled weight decay", off: "with weight decay added to the gradient" }),
  flag("maximize", { on: "with its sign reversed", off: "ignoring maximize" }),
];

/** The invariances of any rule that treats each coordinate alone. */
export const ELEMENTWISE = ["translation", "permutation", "reflection", "tensor-split", "tensor-order"];

export function isRule(definition: Definition | undefined): definition is RuleDefinition {
  return definition !== undefined && "equations" in definition;
}

/** Besides those that its own checks exercise, every rule has the options that wrap a step. */
export function optionsOf({ supports = [], statements }: RuleDefinition): string[] {
  return [...supports, ...WRAPPERS.filter((option) => option !== "cautious" || canBeCautious(statements()))];
}

export function compileRule(definition: RuleDefinition, statements: Block): Compiled {
  const { defaults, zeroQuotients = true } = definition;
  const hyper = new Set(Object.keys(defaults).filter((key) => key !== "learningRate"));
  return compile({ statements: withCommonOptions(statements), hyper, zeroQuotients });
}

export function requireMaskable(definition: RuleDefinition, hyper: Hyper): void {
  if (hyper.cautious && !canBeCautious(definition.statements())) {
    throw new InputError(`${definition.name} has no line "x = x - …", so there is no step for cautious to mask.`);
  }
}

/** The code of a rule or, given other statements, of an edit of it. It is compiled when it is first run. */
export function codeOf(definition: RuleDefinition, edited?: Block): NonNullable<Subject["create"]> {
  let compiled: Compiled | undefined;
  return (hyper, sizes, shapes) => {
    requireMaskable(definition, hyper);
    compiled ??= compileRule(definition, edited ?? definition.statements());
    return createRule(definition, compiled, hyper, sizes, shapes);
  };
}

export function defineRule(algorithm: Algorithm): Rule {
  const defaults = { ...COMMON, ...algorithm.defaults };
  const choices: Definition["choices"] = { ...COMMON_CHOICES, ...algorithm.choices };
  const conventions = Object.entries(algorithm.conventions).map(([library, settings]) => [
    library,
    { ...LIBRARY_SETTINGS[library as Convention], ...settings },
  ]);
  let statements: Block | undefined;
  const definition: RuleDefinition = {
    ...algorithm,
    defaults,
    choices,
    conventions: Object.fromEntries(conventions),
    supports: [...COMMON_SUPPORTS, ...(algorithm.supports ?? [])],
    openChoices: [
      ...(algorithm.openChoices ?? []),
      ...(defaults.decoupled ? [DECAY_LAST] : []),
      ...COMMON_OPEN_CHOICES,
    ],
    commonBugs: [...(algorithm.commonBugs ?? []), ...COMMON_BUGS],
    statements() {
      if (statements) return statements;
      const parsed = parseEquations(algorithm.equations);
      checkNames(parsed, new Map(Object.keys(defaults).map((key) => [key, choices[key] ?? []])));
      statements = parsed;
      return parsed;
    },
  };
  return { ...builtIn(definition, { create: codeOf(definition) }), definition };
}
