import { type JavaScriptKernel, toJavaScript } from "./javascript.js";
import { type Guard, lower, type Program, type Settings } from "./lower.js";
import { MATRIX_OPERATIONS, reductionOf, SHAPE_FUNCTIONS, SHAPE_NAMES } from "./operations.js";
import type { Shape } from "./shapes.js";
import { type Expression, expressionsOf, namesRead, statementsOf } from "./syntax.js";

/** A decision tree over the settings, whose leaves are kernels. */
interface Choice {
  ask?: Guard["ask"];
  next: Map<Guard["answer"], Choice>;
  kernel?: JavaScriptKernel;
}

export interface Compiled {
  /** The names that the equations read. */
  reads: ReadonlySet<string>;
  /** The equations treat a tensor as a list of entries. One kernel then serves all shapes, and each array is as long as x. */
  shapeless: boolean;
  kernelFor(settings: Settings, shape: Shape): JavaScriptKernel;
}

function usesShape(part: Expression): boolean {
  if (part.kind === "name") return SHAPE_NAMES.includes(part.name);
  if (part.kind !== "call") return false;
  const over = reductionOf(part.name, part.operands.length)?.over;
  if (over) return over === "row" || over === "column" || part.operands.length > 1;
  return part.name in MATRIX_OPERATIONS || SHAPE_FUNCTIONS.includes(part.name);
}

/** Kernels are made as they are first needed. Settings that differ only in numbers share one. */
export function compile(program: Program): Compiled {
  const { statements } = program;
  const shapeless =
    !expressionsOf(statements).some(usesShape) && !statementsOf(statements).some(({ kind }) => kind === "axes");
  const trees = new Map<string, Choice>();
  const childOf = <Key>(choices: Map<Key, Choice>, key: Key): Choice =>
    choices.get(key) ?? (choices.set(key, { next: new Map() }).get(key) as Choice);
  return {
    reads: namesRead(statements),
    shapeless,
    kernelFor(settings, shape) {
      const root = childOf(trees, shapeless ? "" : shape.join());
      let found: Choice | undefined = root;
      while (found?.ask) found = found.next.get(found.ask(settings));
      if (found?.kernel) return found.kernel;
      const { kernel, guards } = lower(program, settings, shapeless ? [1] : shape);
      let leaf = root;
      for (const { ask, answer } of guards) {
        leaf.ask = ask;
        leaf = childOf(leaf.next, answer);
      }
      leaf.kernel = toJavaScript(kernel);
      return leaf.kernel;
    },
  };
}
