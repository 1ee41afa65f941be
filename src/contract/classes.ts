export const BASE_CLASSES = [
  "lipschitz-convex",
  "lipschitz-strongly-convex",
  "smooth-convex",
  "smooth-strongly-convex",
  "quadratic",
  "smooth",
] as const;
export const SETTINGS = ["stochastic", "finite-sum", "constrained", "composite"] as const;

export type BaseClass = (typeof BASE_CLASSES)[number];
/** What a class name's prefix adds to its base class. */
export type Setting = (typeof SETTINGS)[number];
export type ClassName = BaseClass | `${Setting}-${BaseClass}`;

export const CLASS_NAMES: readonly ClassName[] = [
  ...BASE_CLASSES,
  ...SETTINGS.flatMap((setting) => BASE_CLASSES.map((base) => `${setting}-${base}` as const)),
];

export function splitClass(name: ClassName): { base: BaseClass; setting?: Setting } {
  const setting = SETTINGS.find((prefix) => name.startsWith(`${prefix}-`));
  return setting ? { base: name.slice(setting.length + 1) as BaseClass, setting } : { base: name as BaseClass };
}

/** Whether gradients are random, so that a claim is about an expectation. */
export function isRandomClass(name: ClassName): boolean {
  const { setting } = splitClass(name);
  return setting === "stochastic" || setting === "finite-sum";
}

/** What a class tells a method about the problem. A constant that the class does not grant is absent. */
export interface Known {
  /** Smoothness: the gradient is L-Lipschitz. */
  L: number;
  /** Strong convexity. */
  mu: number;
  /** A bound on subgradient norms; `G` in formulas. */
  lipschitz: number;
  /** A bound on ‖x₀ − x*‖; `R` in formulas. */
  radius: number;
  /** A bound on the standard deviation of one sampled gradient; `sigma` in formulas. */
  noise: number;
  /** The number of terms of a finite sum; `n` in formulas. */
  terms: number;
  /** The number of steps that the run will take; `T` in formulas. */
  horizon: number;
}

/** What a method may be told besides, on a sum of parts. */
export interface KnownOfSum extends Known {
  /** The diameter of a set; `D` in formulas. */
  diameter: number;
  /** The cocoercivity of an operator. */
  beta: number;
  /** The Lipschitz constant of a contraction. */
  rho: number;
  /** The least value of `f.value`, where a claim grants it. */
  optimum: number;
}

const GRANTS: Record<BaseClass | Setting, readonly (keyof Known)[]> = {
  "lipschitz-convex": ["lipschitz", "radius"],
  "lipschitz-strongly-convex": ["lipschitz", "mu", "radius"],
  "smooth-convex": ["L", "radius"],
  "smooth-strongly-convex": ["L", "mu", "radius"],
  quadratic: ["L", "mu", "radius"],
  smooth: ["L"],
  stochastic: ["noise"],
  "finite-sum": ["noise", "terms"],
  constrained: [],
  composite: [],
};

export function grantedConstants(name: ClassName): (keyof Known)[] {
  const { base, setting } = splitClass(name);
  return [...GRANTS[base], ...(setting ? GRANTS[setting] : []), "horizon"];
}

export function isStronglyConvex(name: ClassName): boolean {
  return grantedConstants(name).includes("mu");
}

export const SYMBOLS: Record<Exclude<keyof KnownOfSum, "optimum">, string> = {
  L: "L",
  mu: "mu",
  lipschitz: "G",
  radius: "R",
  noise: "sigma",
  terms: "n",
  horizon: "T",
  diameter: "D",
  beta: "beta",
  rho: "rho",
};

/** The constants under the names that formulas use, with `kappa` = L/mu where both are known. */
export function formulaScope(known: Partial<Known>): Record<string, number> {
  const scope: Record<string, number> = {};
  for (const [key, value] of Object.entries(known)) if (value !== undefined) scope[SYMBOLS[key as keyof Known]] = value;
  if ("L" in scope && "mu" in scope) scope.kappa = scope.L / scope.mu;
  return scope;
}

export function classSymbols(name: ClassName): string[] {
  return Object.keys(formulaScope(Object.fromEntries(grantedConstants(name).map((key) => [key, 1]))));
}
