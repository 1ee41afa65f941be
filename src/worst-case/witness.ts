import * as z from "zod";
import { splitClass } from "../contract/classes.js";
import { formatCount, formatNumber, formatVector } from "../math/format.js";
import { isLipschitz, type Question } from "./question.js";

/** f(x) = μ‖x‖²/2 + min over α in the simplex of (1 − μ)‖x − Σ αᵢpᵢ‖²/2 + Σ αᵢcᵢ, with p = 0, c = 0 among them. */
export interface Envelope {
  points: number[][];
  heights: number[];
}

/** max(0, ⟨slopeᵢ, x⟩ − dropᵢ over all i). */
export interface Pieces {
  slopes: number[][];
  drops: number[];
}

/**
 * A function and a start. Any numbers at all describe a member of the class, with its minimum 0 at the origin:
 * negative heights and drops count as zero, and slopes and starts that are too large are scaled down.
 */
export interface Witness {
  x0: number[];
  /** The smooth function, on the smooth classes. */
  envelope?: Envelope;
  /** On `quadratic`, the curvature along each axis, from μ to 1. */
  curvatures?: number[];
  /** The Lipschitz function, the non-smooth term, or the boundary of the constraint. */
  pieces?: Pieces;
  /** The whole problem is moved this far along the first axis. */
  shift?: number;
  /** The size of ∇f(x*), which the non-smooth term or the constraint balances. */
  tilt?: number;
}

const numbers = z.array(z.number());

export const witnessSchema: z.ZodType<Witness> = z
  .object({
    x0: numbers.min(1),
    envelope: z.object({ points: z.array(numbers), heights: numbers }).optional(),
    pieces: z.object({ slopes: z.array(numbers), drops: numbers }).optional(),
    curvatures: numbers.optional(),
    shift: z.number().optional(),
    tilt: z.number().optional(),
  })
  .refine(
    ({ x0, envelope, pieces }) =>
      envelope?.points.length === envelope?.heights.length &&
      pieces?.slopes.length === pieces?.drops.length &&
      [...(envelope?.points ?? []), ...(pieces?.slopes ?? [])].every(({ length }) => length === x0.length),
    "its lengths do not agree",
  );

/** The witness's curvature along each axis, held between μ and 1. */
export function curvaturesOf({ mu }: Question, { x0, curvatures }: Witness): number[] {
  return x0.map((_, i) => Math.min(1, Math.max(mu, curvatures?.[i] ?? 1)));
}

export function describeWitness(question: Question, witness: Witness): string {
  const { x0, envelope, pieces, shift, tilt } = witness;
  const corners = envelope?.points.length ?? 0;
  const count = pieces?.slopes.length ?? 0;
  const [[right], [left]] = corners === 2 && envelope ? envelope.points : [[0], [0]];
  const [height, other] = envelope?.heights ?? [];
  const isHuber =
    x0.length === 1 && question.class !== "smooth" && right === -left && right > x0[0] && x0[0] > 0 && height === other;
  const parts: string[] = [];
  if (isLipschitz(question)) parts.push(`maximum of ${formatCount(count + 1, "affine function")}`);
  else if (question.class === "quadratic") {
    parts.push(`quadratic of curvature ${formatVector(curvaturesOf(question, witness))}`);
  } else if (isHuber) parts.push(height > 0 ? "Huber function" : `function of curvature ${formatNumber(question.mu)}`);
  else parts.push(corners === 0 ? "quadratic of curvature 1" : `piecewise quadratic through ${corners + 1} points`);
  if (isLipschitz(question) && question.mu > 0) parts.push("plus μ‖x‖²/2");
  const { setting } = splitClass(question.class);
  if (setting)
    parts.push(`${setting === "composite" ? "plus a term" : "on a set"} with ${formatCount(count + 1, "face")}`);
  if (shift) parts.push(`minimised ${formatNumber(shift)} from the origin`);
  if (tilt) parts.push("with a steep slope at its minimiser");
  return `${x0.length + Number(setting === "constrained")}-dimensional ${parts.join(", ")}`;
}
