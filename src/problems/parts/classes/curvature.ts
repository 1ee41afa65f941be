import { type Expression, formOf, type Program, requireConvex, scaled, squared, sumOf } from "../../../math/program.js";
import { mixRows, type Row } from "../../../math/rows.js";
import type { Sample } from "../part-class.js";

// The inequalities that the classes of functions share.

/**
 * Functions whose curvature lies from μ to L (Taylor, Hendrickx and Glineur 2017). With u = g − μx, w = x − u/(L − μ) and
 * c = f − μ‖x‖²/2 − ‖u‖²/(2(L − μ)), samples come from one exactly when c_i ≥ c_j + ⟨u_j, w_i − w_j⟩ for all pairs.
 * L may be infinite. The result is f at each sample.
 */
export function requireCurvature(program: Program, samples: readonly Sample[], mu: number, L: number): Expression[] {
  const vector = (row: Row): number => program.vector(formOf(row));
  const points = samples.map(({ name, x, g = [] }) => {
    const u = mixRows(1, g, -mu, x);
    return { name, x: vector(mixRows(1, x, -1 / (L - mu), u)), g: vector(u), f: program.newValue() };
  });
  requireConvex(program, points, true);
  return points.map(({ g, f }, i) => ({
    products: [
      ...(Number.isFinite(L) ? [squared(0.5 / (L - mu), g)] : []),
      ...(mu === 0 ? [] : [squared(mu / 2, vector(samples[i].x))]),
    ],
    values: [[1, f]],
  }));
}

/** States weight·‖g‖² + level·f ≤ 0 at each sample. */
export function requireOfGradients(
  program: Program,
  label: string,
  samples: readonly Sample[],
  values: readonly Expression[],
  [weight, level]: readonly [number, number],
): void {
  for (const [i, { name, g = [] }] of samples.entries()) {
    const square = { products: [squared(weight, program.vector(formOf(g)))], values: [] };
    program.require(`${label} ${name}`, sumOf([square, scaled(level, values[i])]));
  }
}
