import { formatNumber } from "../math/format.js";
import { parseFormula, type Scope } from "../math/formula.js";
import { InputError } from "../math/input-error.js";

export type HyperValue = number | boolean | string;

type NumericKey =
  | "learningRate"
  | "momentum"
  | "rho"
  | "beta1"
  | "beta2"
  | "epsilon"
  | "weightDecay"
  | "batchSize"
  | "minRate"
  | "steps"
  | "warmupSteps"
  | "factor"
  | "power"
  | "patience"
  | "maxNorm"
  | "c1"
  | "c2";

/** The hyperparameters of one run. A key that nothing has set is absent. */
export type Hyper = Record<NumericKey, number> & Record<string, HyperValue>;

export interface HyperRange {
  min: number | string;
  max: number | string;
  /** The default is "log" when both ends are positive and a factor of 100 or more apart. */
  scale?: "linear" | "log";
  integer?: boolean;
}

/** A constant, a formula, a range or a list. A string is a formula, except for a word inside `oneOf`. */
export type HyperSetting = HyperValue | HyperRange | { oneOf: readonly HyperValue[] };
export type HyperSpec = Readonly<Record<string, HyperSetting>>;

export interface ResolvedHyper {
  hyper: Hyper;
  /** The rate at each update. It is present when the `learningRate` formula uses `t`, which counts updates from 1. */
  learningRateAt?: (t: number) => number;
}

/** In a list, a string in lower case such as "theta" is a word, and any other is a formula. */
function isFormula(value: HyperValue): value is string {
  return typeof value === "string" && !/^[a-z][\w-]*$/.test(value);
}

export function formulasOf(setting: HyperSetting): string[] {
  const parts =
    typeof setting === "object"
      ? "min" in setting
        ? [setting.min, setting.max]
        : setting.oneOf.filter(isFormula)
      : [setting];
  return parts.filter((part) => typeof part === "string");
}

/** The keys whose values are drawn, as opposed to fixed. */
export function drawnKeys(spec: HyperSpec): string[] {
  return Object.keys(spec).filter((key) => {
    const setting = spec[key];
    return typeof setting === "object" && ("min" in setting || setting.oneOf.length > 1);
  });
}

/** With more ranges than this, only each range's own ends are tried, and not every corner. */
const MOST_CORNERED = 3;

/** The positions of these drawn keys at the corners of their ranges, with each entry of each list. */
export function cornersOf(spec: HyperSpec, keys: readonly string[]): Record<string, number>[] {
  const ends = keys.map((key) => {
    const setting = spec[key];
    return typeof setting === "object" && "oneOf" in setting
      ? setting.oneOf.map((_, i, { length }) => (i + 0.5) / length)
      : [0, 1];
  });
  if (keys.length === 0 || keys.length > MOST_CORNERED)
    return keys.flatMap((key, k) => ends[k].map((end) => ({ [key]: end })));
  return keys.reduce<Record<string, number>[]>(
    (found, key, k) => found.flatMap((corner) => ends[k].map((end) => ({ ...corner, [key]: end }))),
    [{}],
  );
}

/**
 * Turns settings into values. `position(key)` in [0, 1] says where in its range or list each drawn value lies, so
 * that searching and shrinking move positions and stay in range. Formulas may use `scope` and each other.
 */
export function resolveHyper(spec: HyperSpec, scope: Scope, position: (key: string) => number): ResolvedHyper {
  const hyper = {} as Hyper;
  const open = new Set<string>();
  const evaluate = (value: number | string): number => {
    if (typeof value === "number") return value;
    const formula = parseFormula(value);
    for (const symbol of formula.symbols) if (Object.hasOwn(spec, symbol) && !(symbol in scope)) resolve(symbol);
    return formula.evaluate({ ...hyper, ...scope, t: 1 });
  };
  const draw = (key: string, { min, max, scale, integer }: HyperRange): number => {
    const [low, high, u] = [evaluate(min), evaluate(max), position(key)];
    if (!(low <= high)) throw new InputError(`The range of ${key} is empty: it runs from ${low} to ${high}.`);
    const logarithmic = low > 0 && (scale ? scale === "log" : high > 99.999 * low);
    const value = u >= 1 ? high : logarithmic ? low * (high / low) ** u : low + u * (high - low);
    return integer ? Math.round(value) : value;
  };
  const resolve = (key: string): void => {
    if (Object.hasOwn(hyper, key)) return;
    if (open.has(key)) throw new InputError(`The formula for ${key} depends on itself.`);
    open.add(key);
    const setting = spec[key];
    if (typeof setting === "string") hyper[key] = evaluate(setting);
    else if (typeof setting !== "object") hyper[key] = setting;
    else if ("min" in setting) hyper[key] = draw(key, setting);
    else {
      const chosen =
        setting.oneOf[Math.min(setting.oneOf.length - 1, Math.floor(position(key) * setting.oneOf.length))];
      hyper[key] = isFormula(chosen) ? evaluate(chosen) : chosen;
    }
  };
  Object.keys(spec).forEach(resolve);
  if (!variesWithStep(spec)) return { hyper };
  const rate = parseFormula(spec.learningRate as string).compile({ ...hyper, ...scope }, ["t"]);
  return { hyper, learningRateAt: (t) => rate([t]) };
}

export function variesWithStep(spec: HyperSpec): boolean {
  return typeof spec.learningRate === "string" && parseFormula(spec.learningRate).symbols.has("t");
}

/** Words settings or values, as in "beta1 = 0.9, epsilon from 1e-8 to 0.001". A drawn value is rounded to `digits`. */
export function describeHyper(spec: HyperSpec, digits?: number): string {
  const describe = (key: string, setting: HyperSetting): string => {
    if (typeof setting === "number" && digits) return `${key} = ${formatNumber(setting, digits)}`;
    if (typeof setting !== "object") return `${key} = ${setting}`;
    if ("min" in setting) return `${key} from ${setting.min} to ${setting.max}`;
    return `${key} = ${setting.oneOf.join(" or ")}`;
  };
  return Object.entries(spec)
    .map(([key, setting]) => describe(key, setting))
    .join(", ");
}
