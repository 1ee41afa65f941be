import { CLASS_NAMES } from "../../contract/classes.js";
import { parseFormula } from "../../math/formula.js";
import { InputError, suggest } from "../../math/input-error.js";
import { PART_CLASSES } from "./classes/index.js";
import { termOfStrongMean } from "./classes/strong-mean.js";
import type { PartClass } from "./part-class.js";

/** One named part of a problem, such as "h: convex". */
export interface Part {
  name: string;
  className: string;
  class: PartClass;
  /** A formula for each of its constants. One that the user has not set is its own symbol. */
  constants: Record<string, string>;
  /** It is the mean of n members of its class. */
  isFiniteSum: boolean;
  /** Only the mean is strongly convex, and each term is merely convex. */
  isStrongInMean?: boolean;
  /** Its answers have noise of mean zero, and of variance at most sigma². */
  isNoisy?: boolean;
}

const MAX_PARTS = 16;
const MAX_LENGTH = 2000;
/** The prefixes that make a part's answers random, and the constants that each adds. */
const RANDOM = { "mean-of-": ["n", "sigma"], "finite-sum-": ["n", "sigma"], "stochastic-": ["sigma"] };
/** The prefixes that stand for a second part. */
const SECOND_PARTS = { "composite-": "h: convex", "constrained-": "C: convex-set" };
const DEFAULT_NAMES = { function: "fghpq", operator: "ABMN", map: "T", set: "CKPQ" };
/** Formulas give these names other meanings. */
const RESERVED = /^(F|x|x0|t|k|e|pi|L|mu|G|D|R|n|beta|rho|sigma|kappa|grad|prox|resolvent|project)$/;

/** The errors that a part's oracles may make, and the oracle that makes each. */
export const ERRORS = { relativeError: "image", absoluteError: "image", proxError: "resolvent" } as const;

export function isRandom({ isFiniteSum, isNoisy = false }: Part): boolean {
  return isFiniteSum || isNoisy;
}

/** Splits at each separator that no bracket encloses. */
function split(text: string, separator: string): string[] {
  const pieces = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === separator && depth === 0) pieces.push("");
    else pieces[pieces.length - 1] += character;
  }
  return pieces.map((piece) => piece.trim());
}

function constantsOf(partClass: PartClass, further: readonly string[], given = ""): Record<string, string> {
  const own = [...partClass.constants, ...further];
  const errors = Object.entries(ERRORS).filter(([, oracle]) => partClass.oracles.includes(oracle));
  const allowed = [...own, ...errors.map(([key]) => key)];
  const constants = Object.fromEntries(own.map((key) => [key, key]));
  for (const setting of split(given, ",").filter(Boolean)) {
    const [, key, formula] = /^(\w+)\s*=(.+)$/s.exec(setting.replaceAll("μ", "mu")) ?? [];
    if (!key) throw new Error(`write "${setting}" as a constant and its value, such as L=2`);
    if (!allowed.includes(key)) throw new Error(`it has no constant "${key}". ${suggest(key, allowed)}`);
    constants[key] = parseFormula(formula.trim()).text;
  }
  return constants;
}

function readParts(text: string): Part[] {
  const [, name = "", written, given] = /^(?:([A-Za-z]\w*)\s*:)?\s*([\w-]+)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  if (!written)
    throw new Error(`write each part as a name, a class and any constants, such as "f: smooth-convex(L=2)"`);
  const fullName = written.toLowerCase().replaceAll("_", "-");
  for (const [prefix, second] of Object.entries(SECOND_PARTS)) {
    const first = `${name && `${name}:`}${fullName.slice(prefix.length)}(${given ?? ""})`;
    if (fullName.startsWith(prefix)) return [first, second].flatMap(readParts);
  }
  const [prefix = "", further = []] = Object.entries(RANDOM).find(([each]) => fullName.startsWith(each)) ?? [];
  const [isFiniteSum, isNoisy] = [further.includes("n"), prefix === "stochastic-"];
  const partClass = PART_CLASSES.get(fullName.slice(prefix.length));
  if (!partClass && (CLASS_NAMES as readonly string[]).includes(fullName)) {
    throw new Error(`${fullName} cannot be a part of a sum, or have a measure or a start of its own`);
  }
  if (!partClass) {
    const advice = suggest(fullName, [...PART_CLASSES.keys(), ...CLASS_NAMES]);
    throw new Error(`unknown value "${written}". ${advice}`);
  }
  if (isFiniteSum && (partClass.alone || partClass.kind === "set")) throw new Error(`there is no ${fullName}`);
  if (isNoisy && (partClass.kind === "map" || !partClass.oracles.includes("image")))
    throw new Error(`there is no ${fullName}`);
  const constants = constantsOf(partClass, further, given);
  const isStrongInMean = prefix === "finite-sum-" && "mu" in constants;
  if (isStrongInMean && !("L" in constants && partClass.kind === "function")) {
    throw new Error(`there is no ${fullName}. Did you mean "${fullName.replace(prefix, "mean-of-")}"?`);
  }
  const ofTerms = isStrongInMean ? termOfStrongMean(partClass) : partClass;
  return [{ name, className: fullName, class: ofTerms, constants, isFiniteSum, isStrongInMean, isNoisy }];
}

function readSum(text: string): Part[] {
  if (text.length > MAX_LENGTH) throw new Error(`a class may have at most ${MAX_LENGTH} characters`);
  const parts = split(text, "+").flatMap(readParts);
  if (parts.length > MAX_PARTS) throw new Error(`a sum may have at most ${MAX_PARTS} parts`);
  for (const part of parts) {
    const isFree = (name: string): boolean => parts.every((other) => other === part || other.name !== name);
    part.name ||= [...DEFAULT_NAMES[part.class.kind]].find(isFree) ?? "";
    if (!part.name) throw new Error(`give each of so many parts a name, as in "f1: convex"`);
    if (!isFree(part.name)) throw new Error(`two parts have the name ${part.name}`);
    if (RESERVED.test(part.name)) throw new Error(`a part cannot have the name ${part.name}, which formulas use`);
    if (part.class.alone && parts.length > 1) throw new Error(`${part.className} cannot be added to another part`);
  }
  if (parts.filter(isRandom).length > 1) throw new Error("only one part can be random");
  return parts;
}

const sums = new Map<string, readonly Part[]>();

/** The parts of a class such as "f: smooth-convex(L=2) + h: convex", or of its short name "composite-smooth-convex". */
export function parseSum(text: string): readonly Part[] {
  try {
    if (!sums.has(text)) sums.set(text, readSum(text));
  } catch (error) {
    throw new InputError(`class: ${(error as Error).message.replace(/([^.?])$/, "$1.")}`);
  }
  return sums.get(text) as Part[];
}

/** The same text for two ways of writing one sum, whatever the parts' names and constants. */
export function sumKey(text: string): string {
  return parseSum(text)
    .map(({ className }) => className)
    .join(" + ");
}
