import type { KernelBuilder } from "./builder.js";
import { type Combination, type Exchange, literal, read, type Value, type Variable } from "./kernel.js";
import { ENTRYWISE, type MatrixOperation, type Reduction, reductionOf, SHAPE_FUNCTIONS } from "./operations.js";
import {
  axisOf,
  broadcast,
  describeShape,
  heldShape,
  isSameShape,
  matrixOf,
  SCALAR,
  type Shape,
  sizeOf,
  withAxesOf,
} from "./shapes.js";
import type { Call, Expression } from "./syntax.js";

/** What lowering a call needs of the pass that it is part of. */
export interface Context {
  builder: KernelBuilder;
  program: { zeroQuotients?: boolean };
  /** The shape of x. */
  tensor: Shape;
  value(expression: Expression): Value;
  /** The expression's value, if the settings and the shape decide it. */
  decide(expression: Expression): number | string | undefined;
  positionOf(call: Call): number;
  /** Each of these two notes a fault, and returns a number with which to go on. */
  fail(problem: string): Value;
  mismatch(problem: string): Value;
}

/** A matrix of 8,192² entries takes half a gigabyte. */
const MAX_MATRIX_ENTRIES = 2 ** 26;

function isTooLarge(context: Context, shape: Shape): boolean {
  return sizeOf(shape) > Math.max(MAX_MATRIX_ENTRIES, sizeOf(context.tensor));
}

function refuseSize(context: Context, shape: Shape): Value {
  return context.fail(
    `when x is ${describeShape(context.tensor)}, this is ${describeShape(shape)}, which is too large.`,
  );
}

export function entrywise(context: Context, operation: string, ...operands: Value[]): Value {
  let shape: Shape = SCALAR;
  for (const operand of operands) {
    const joint = broadcast(shape, operand.shape);
    if (!joint) return context.mismatch(`${describeShape(shape)} meets ${describeShape(operand.shape)} entry by entry`);
    shape = joint;
  }
  if (isTooLarge(context, shape)) return refuseSize(context, shape);
  const name = operation === "divide" && context.program.zeroQuotients ? "divideOrZero" : operation;
  return { kind: "apply", name, operands, shape, own: operands.some(({ own }) => own) };
}

function exchange(context: Context, operation: Exchange["operation"], value: Value, position: number): Value {
  const { builder } = context;
  const shape = operation === "gradient" ? heldShape(context.tensor) : SCALAR;
  if (!isSameShape(broadcast(shape, value.shape) ?? SCALAR, shape)) {
    return context.mismatch(`the gradient is asked for at a point that is ${describeShape(value.shape)}`);
  }
  const source = builder.copy(value, shape);
  const target = builder.declare("temporary", shape);
  builder.endPhase({ position, operation, source, target });
  return read(target);
}

/** The value with the axes of x, and which of them `expression` names. */
function alongAxis(context: Context, value: Value, expression: Expression): [Value, number] | undefined {
  const index = context.decide(expression);
  const axis = typeof index === "number" ? axisOf(context.tensor, index) : undefined;
  const shape = value.shape.length > 0 ? withAxesOf(value.shape, heldShape(context.tensor)) : undefined;
  if (index === undefined)
    context.fail("an axis may depend on the hyperparameters and the shape, and on nothing else.");
  else if (axis === undefined) {
    context.mismatch(`it has no axis ${index}. Put the line under "if rank >= 2", or list the subject's ranks`);
  } else if (!shape) context.mismatch(`${describeShape(value.shape)} does not have the axes of x`);
  else return [shape === value.shape ? value : read(context.builder.copy(value, shape)), axis];
  return undefined;
}

function reduce(context: Context, call: Call, { of, over }: Reduction): Value {
  const { builder } = context;
  let value = context.value(call.operands[0]);
  let kept = over === "row" || over === "column" ? value.shape : SCALAR;
  kept = kept.map((side, k) => ((k === 0) === (over === "row") ? side : 1));
  if (call.operands.length > 1) {
    const along = alongAxis(context, value, call.operands[1]);
    if (!along) return literal(0);
    value = along[0];
    kept = value.shape.with(along[1], 1);
  }
  const isRoot = of === "norm" || of === "rms";
  const combine: Combination = of === "max" || of === "min" ? of : "sum";
  const term = isRoot ? entrywise(context, "pow", value, literal(2)) : value;
  let total = term.shape.length === 0 ? term : builder.reduce(combine, term, kept);
  if (over === "all") total = exchange(context, combine, total, context.positionOf(call));
  if (of === "mean" || of === "rms") {
    const isWhole = kept.length === 0 && isSameShape(value.shape, heldShape(context.tensor));
    let count = isWhole ? builder.input("size") : builder.constant(sizeOf(value.shape) / sizeOf(kept));
    if (over === "all") count = exchange(context, "sum", count, context.positionOf(call) + 0.5);
    total = entrywise(context, "divide", total, count);
  }
  return isRoot ? entrywise(context, "sqrt", total) : total;
}

function matrix(context: Context, call: Call): Value {
  const { builder } = context;
  const name = call.name as MatrixOperation;
  const tensor = heldShape(context.tensor);
  const held = (value: Value): Variable =>
    value.kind === "read" && value.variable.role !== "input" ? value.variable : builder.copy(value);
  const emit = (shape: Shape, sides: number[], ...values: Value[]): Value => {
    if (isTooLarge(context, shape)) return refuseSize(context, shape);
    const operands = values.map(held);
    const target = builder.declare("temporary", isSameShape(shape, matrixOf(tensor)) ? tensor : shape);
    builder.add({ kind: "matrix", name, target, operands, sides });
    return read(target);
  };
  if (name === "identity") {
    const side = context.decide(call.operands[0]) as number;
    if (Number.isInteger(side) && side >= 1) return emit([side, side], [side]);
    return context.fail("identity needs a side, such as rows or columns.");
  }
  const a = context.value(call.operands[0]);
  const [rows, columns] = matrixOf(a.shape);
  const isSquare = a.shape.length > 0 && rows === columns;
  if (name === "gram" || name === "alongAxis") {
    const operand = name === "gram" ? a : context.value(call.operands[1]);
    const along = alongAxis(context, operand, call.operands.at(-1) as Expression);
    if (!along) return literal(0);
    const [value, axis] = along;
    const sides = [sizeOf(value.shape.slice(0, axis)), value.shape[axis], sizeOf(value.shape.slice(axis + 1))];
    if (name === "gram") return emit([sides[1], sides[1]], sides, value);
    if (isSquare && rows === sides[1]) return emit(value.shape, sides, a, value);
    return context.mismatch(`the matrix is ${describeShape(a.shape)}, and the axis has length ${sides[1]}`);
  }
  if (name === "matmul") {
    const b = context.value(call.operands[1]);
    const [inner, width] = matrixOf(b.shape);
    const fits = a.shape.length > 0 && b.shape.length > 0 && columns === inner;
    if (fits) return emit([rows, width], [rows, inner, width], a, b);
    return context.mismatch(`${describeShape(a.shape)} @ ${describeShape(b.shape)} is no matrix product`);
  }
  if (name === "transpose") return a.shape.length === 0 ? a : emit([columns, rows], [rows, columns], a);
  if (!isSquare) return context.mismatch(`${name} is given ${describeShape(a.shape)}, and needs a square matrix`);
  if (name !== "matrixPower") return emit([rows, name === "diagonal" ? 1 : rows], [rows], a);
  const exponent = context.value(call.operands[1]);
  if (exponent.shape.length === 0) return emit([rows, rows], [rows], a, exponent);
  return context.mismatch(`the exponent is ${describeShape(exponent.shape)}, and must be a single number`);
}

export function lowerCall(context: Context, call: Call): Value {
  const { name, operands } = call;
  const reduction = reductionOf(name, operands.length);
  if (reduction) return reduce(context, call, reduction);
  if (name === "gradient") return exchange(context, name, context.value(operands[0]), context.positionOf(call));
  if (SHAPE_FUNCTIONS.includes(name) || operands.some(({ kind }) => kind === "word")) {
    const value = context.decide(call);
    return typeof value === "number"
      ? context.builder.constant(value)
      : context.mismatch(`${name} names no axis of it`);
  }
  if (!ENTRYWISE.has(name)) return matrix(context, call);
  const choice = name === "select" ? context.decide(operands[0]) : undefined;
  if (choice !== undefined) return context.value(operands[choice !== 0 ? 1 : 2]);
  return entrywise(context, name, ...operands.map((operand) => context.value(operand)));
}
