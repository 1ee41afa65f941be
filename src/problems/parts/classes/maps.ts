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

/** ‖T(x) − T(y)‖ ≤ ρ‖x − y‖. */
export const contractive: PartClass = {
  ...operatorsIn(({ rho }) => ({ disk: [1, rho] })),
  ...MAP,
  summary: "a rho-Lipschitz map, for rho below 1",
  constants: ["rho"],
  fault: ({ rho }) => (rho < 1 ? undefined : "rho must be below 1"),
};
