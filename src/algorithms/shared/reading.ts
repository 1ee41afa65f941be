import { type Knowledge, simplify } from "../../equations/constant.js";
import { FACTORIZATIONS, SHAPE_NAMES } from "../../equations/operations.js";
import { printEquations } from "../../equations/print.js";
import { type Shape, shapeConstant, shapeFunction } from "../../equations/shapes.js";
import { type Block, expressionsOf, isCall, namesAssigned, namesRead } from "../../equations/syntax.js";
import { withCommonOptions } from "./common-options.js";
import { type Definition, type Settings, settingsOf } from "./definition.js";
import { isRule, type RuleDefinition } from "./rule.js";

/** What is fixed in a run with these settings and, if one is given, on a tensor of this shape. */
export function knowledgeOf(definition: RuleDefinition, hyper: Partial<Settings>, shape?: Shape): Knowledge {
  const settings = settingsOf(definition, hyper);
  const assigned = namesAssigned(definition.statements());
  return {
    name(name) {
      if (Object.hasOwn(settings, name)) return name === "learningRate" ? undefined : settings[name];
      return shape && SHAPE_NAMES.includes(name) && !assigned.has(name) ? shapeConstant(shape, name) : undefined;
    },
    shape: shape && ((name, argument) => shapeFunction(shape, name, argument)),
  };
}

/** The lines that run, with the options that are on written out. They are what `list`, the docs and the report show. */
export function equationsOf(
  definition: RuleDefinition,
  known = knowledgeOf(definition, {}),
  statements = definition.statements(),
): Block {
  return simplify(withCommonOptions(statements), known);
}

/** Two settings have the same fingerprint if they run the same lines on the same values, those of `free` aside. */
export function fingerprintOf(equations: Block, known: Knowledge, free: readonly string[] = []): string {
  const values = [...namesRead(equations)].filter((name) => !free.includes(name)).map(known.name);
  return [...printEquations(equations), ...values].join("\n");
}

export function callsAny(equations: Block, ...names: string[]): boolean {
  return expressionsOf(equations).some((part) => isCall(part, ...names));
}

const factorizing = new WeakMap<Definition, boolean>();

/** Whether the definition is of a rule that takes a matrix's powers, eigenvectors or QR decomposition. */
export function factorizes(definition: Definition | undefined): boolean {
  if (!isRule(definition)) return false;
  if (!factorizing.has(definition)) factorizing.set(definition, callsAny(definition.statements(), ...FACTORIZATIONS));
  return factorizing.get(definition) === true;
}
