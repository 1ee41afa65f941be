import { formOf, ZERO } from "../../../math/program.js";
import { dot, type Vector } from "../../../math/vector.js";
import { alongLine } from "../line-search.js";
import type { PartClass } from "../part-class.js";
import { operatorsIn } from "./operator-region.js";

// A map T is handled as A = x − T(x), so ‖ΔT‖ ≤ ρ‖Δx‖ puts A in the disk of centre 1 and radius ρ.

const MAP = { kind: "map", oracles: ["image"], alone: true } as const;

/** ‖T(x) − T(y)‖ ≤ ‖x − y‖, and T(x*) = x*. */
export const nonexpansive: PartClass = {
  ...operatorsIn(() => ({ disk: [1, 1] })),
  ...MAP,
  summary: "a 1-Lipschitz map with a fixed point",
  constants: [],
};

/**
 * ‖T(x) − T(y)‖ ≤ ‖x − y‖, and x* is moved least, by v = x* − T(x*), which is the tilt. The displacements x − T(x) form a
 * convex set, so ⟨x − T(x) − v, v⟩ ≥ 0 (Park and Ryu 2023).
 */
export const inconsistentNonexpansive: PartClass = {
  ...nonexpansive,
  summary: "a 1-Lipschitz map that moves no point less than it moves x*",
  isDisplaced: true,
  conditions(program, samples, k, tilt) {
    for (const { name, g = [] } of tilt.length > 0 ? samples : []) {
      const [excess, v] = [g, tilt].map((row) => program.vector(formOf(row)));
      program.require(`least ${name}`, { products: [[-1, excess, ZERO, v, ZERO]], values: [] });
    }
    return nonexpansive.conditions(program, samples, k, tilt);
  },
  member(data, k, v) {
    const { description, curvature, image } = nonexpansive.member(data, k, v);
    const A = image as (x: Vector) => Vector;
    // Moving x along v until the inequality holds adds a normal cone to the inverse of A, which keeps T nonexpansive.
    return { description, curvature, image: (x) => A(dot(A(x), v) < 0 ? alongLine(A, x, v) : x) };
  },
};

/** ‖T(x) − T(y)‖ ≤ ρ‖x − y‖. */
export const contractive: PartClass = {
  ...operatorsIn(({ rho }) => ({ disk: [1, rho] })),
  ...MAP,
  summary: "a rho-Lipschitz map, for rho below 1",
  constants: ["rho"],
  fault: ({ rho }) => (rho < 1 ? undefined : "rho must be below 1"),
};
