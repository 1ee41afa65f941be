import { CLASS_NAMES } from "../../contract/classes.js";
import { parseFormula } from "../../math/formula.js";
import { InputError, suggest } from "../../math/input-error.js";
import { PART_CLASSES } from "./classes/index.js";
import { type Component, KERNEL, RELATIVELY_SMOOTH } from "./classes/relatively-smooth.js";
import { termOfStrongMean } from "./classes/strong-mean.js";
import { isConvex, type PartClass } from "./part-class.js";

/** One named part of a problem, such as "h: convex". */
export interface Part {
  name: string;
  className: string;
  class: PartClass;
  /** A formula for each of its constants. One that the user has not set is its own symbol. */
  constants: Record<string, string>;
  /** The part is the mean of n members of its class. */
  isFiniteSum: boolean;
  /** Only the mean is strongly convex, and each term is merely convex. */
  isStrongInMean?: boolean;
  /** The part's answers have noise of mean zero, and of variance at most sigma². */
  isNoisy?: boolean;
  /** The part's weight in the objective. A part that follows "with", such as a kernel, has 0. */
  sign: 1 | -1 | 0;
  /** If the part is smooth relative to a kernel, the two are made from these components. */
  components?: readonly Component[];
}

const MAX_PARTS = 16;
const MAX_LENGTH = 2000;
/** The prefixes that make a part's answers random, and the constants that each adds. */
const RANDOM = { "mean-of-": ["n", "sigma"], "finite-sum-": ["n", "sigma"], "stochastic-": ["sigma"] };
/** The prefixes that stand for a second part. */
const SECOND_PARTS = { "composite-": "h: convex", "constrained-": "C: convex-set" };
const DEFAULT_NAMES = { function: "fghpq", operator: "ABMN", map: "T", set: "CKPQ" };
/** Formulas give these names other meanings. */
const RESERVED = /^(F|x|x0|t|k|e|pi|R|kappa|grad|prox|resolvent|project)$/;

/** The errors that a part's oracles may make, and the oracle that makes each. */
export const ERRORS = {
  relativeError: "image",
  absoluteError: "image",
  subgradientError: "image",
  proxError: "resolvent",
} as const;

/** Whether code on this part may make random choices: of a term, of noise or of a block of coordinates. */
export function isRandom({ isFiniteSum, isNoisy = false, constants }: Part): boolean {
  return isFiniteSum || isNoisy || "blocks" in constants;
}

/** The name of the function whose Bregman divergence measures distances, if there is one. */
export function kernelOf(parts: readonly Part[]): string | undefined {
  if (parts.some(({ components }) => components)) return KERNEL;
  return parts.find(({ sign, class: own }) => sign === 0 && own.kind === "function" && own.oracles.includes("image"))
    ?.name;
}

/** Splits at each separator that no bracket encloses. The separators come between the pieces. */
function split(text: string, separators: RegExp): string[] {
  const pieces = [""];
  let depth = 0;
  for (const [i, token] of text.split(separators).entries()) {
    depth += token.split("(").length - token.split(")").length;
    if (i % 2 === 1 && depth === 0) pieces.push(token, "");
    else pieces[pieces.length - 1] += token;
  }
  return pieces.map((piece) => piece.trim());
}

/** The constants that a part has only if they are given. */
function optionsOf(partClass: PartClass, further: readonly string[]): string[] {
  const { kind, oracles, multivalued, isByBlock } = partClass;
  if (isByBlock) return Array.from({ length: MAX_PARTS }, (_, block) => `L${block}`);
  const errors = Object.entries(ERRORS).flatMap(([key, oracle]) =>
    oracles.includes(oracle) && (key !== "subgradientError" || isConvex(partClass)) ? key : [],
  );
  return kind === "function" && !multivalued && further.length === 0 ? [...errors, "blocks"] : errors;
}

function constantsOf(partClass: PartClass, further: readonly string[], given = ""): Record<string, string> {
  const own = [...partClass.constants, ...further];
  return readConstants(own, [...own, ...optionsOf(partClass, further)], given);
}

function readConstants(own: readonly string[], allowed: readonly string[], given = ""): Record<string, string> {
  const constants = Object.fromEntries(own.map((key) => [key, key]));
  for (const setting of split(given, /(,)/).filter((piece) => piece && piece !== ",")) {
    const [, key, formula] = /^(\w+)\s*=(.+)$/s.exec(setting.replaceAll("μ", "mu")) ?? [];
    if (!key) throw new Error(`write "${setting}" as a constant and its value, such as L=2`);
    if (!allowed.includes(key)) throw new Error(`it has no constant "${key}". ${suggest(key, allowed)}`);
    constants[key] = parseFormula(formula.trim()).text;
  }
  return constants;
}

/** Adds the number of blocks to the constants L0, L1, … of a class that has one for each. */
function withBlockCount(constants: Record<string, string>): Record<string, string> {
  const { length } = Object.keys(constants);
  if (length === 0 || Object.keys(constants).some((_, block) => !(`L${block}` in constants))) {
    throw new Error('give the blocks their constants in turn, as in "block-smooth-convex(L0=1, L1=3)"');
  }
  return { ...constants, blocks: String(length) };
}

function readParts(text: string, sign: Part["sign"]): Part[] {
  const [, name = "", written, given] =
    /^(?:([A-Za-z]\w*)\s*:)?\s*([\w-]+(?: [\w-]+)*)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  if (!written)
    throw new Error(`write each part as a name, a class and any constants, such as "f: smooth-convex(L=2)"`);
  const fullName = written
    .toLowerCase()
    .replace(/[_ ]/g, "-")
    .replace(/maximal(?:ly)?-(?=.*monotone)|(?<=\b(?:non|co))-/g, "");
  for (const [prefix, second] of Object.entries(SECOND_PARTS)) {
    const first = `${name && `${name}:`}${fullName.slice(prefix.length)}(${given ?? ""})`;
    if (fullName.startsWith(prefix)) return [first, second].flatMap((each) => readParts(each, sign));
  }
  const components = RELATIVELY_SMOOTH.get(fullName);
  if (components) {
    const constants = readConstants(["L"], ["L"], given);
    return [{ name, className: fullName, class: components[0].class, constants, isFiniteSum: false, sign, components }];
  }
  const [prefix = "", further = []] = Object.entries(RANDOM).find(([each]) => fullName.startsWith(each)) ?? [];
  const [isFiniteSum, isNoisy] = [further.includes("n"), prefix === "stochastic-"];
  const partClass = PART_CLASSES.get(fullName.slice(prefix.length));
  if (!partClass && (CLASS_NAMES as readonly string[]).includes(fullName)) {
    throw new Error(`${fullName} cannot be a part of a sum, or have a measure or a start of its own`);
  }
  if (!partClass) {
    const advice = suggest(fullName, [...PART_CLASSES.keys(), ...RELATIVELY_SMOOTH.keys(), ...CLASS_NAMES]);
    throw new Error(`unknown value "${written}". ${advice}`);
  }
  if (isFiniteSum && (partClass.alone || partClass.kind === "set")) throw new Error(`there is no ${fullName}`);
  if (isNoisy && (partClass.kind === "map" || partClass.isByBlock || !partClass.oracles.includes("image")))
    throw new Error(`there is no ${fullName}`);
  const stated = constantsOf(partClass, further, given);
  const constants = partClass.isByBlock ? withBlockCount(stated) : stated;
  if ("blocks" in constants && Object.keys(ERRORS).some((key) => key in constants)) {
    throw new Error("a part cannot have both blocks and errors");
  }
  const isStrongInMean = prefix === "finite-sum-" && "mu" in constants;
  if (isStrongInMean && !("L" in constants && partClass.kind === "function")) {
    throw new Error(`there is no ${fullName}. Did you mean "${fullName.replace(prefix, "mean-of-")}"?`);
  }
  const ofTerms = isStrongInMean ? termOfStrongMean(partClass) : partClass;
  return [{ name, className: fullName, class: ofTerms, constants, isFiniteSum, isStrongInMean, isNoisy, sign }];
}

/** A minus sign is told from the hyphens in a class's name by the spaces around it. */
const JOINS = /(\+|−|\s-\s|\swith\s)/;

function readSigned(text: string): Part[] {
  const pieces = split(text, JOINS);
  return pieces.flatMap((piece, i) => {
    if (i % 2 === 1) return [];
    const isOutside = pieces.slice(0, i).includes("with");
    const isSubtracted = ["-", "−"].includes(pieces[i - 1]);
    if (isOutside && isSubtracted) throw new Error('a part that follows "with" cannot be subtracted');
    const parts = readParts(piece, isOutside ? 0 : isSubtracted ? -1 : 1);
    for (const part of parts.filter(({ sign }) => sign !== 1)) {
      const { kind, oracles } = part.class;
      if (kind !== "function" || !oracles.includes("image") || isRandom(part) || part.components) {
        const role = isOutside ? 'follow "with"' : "be subtracted";
        throw new Error(`${part.className} cannot ${role}: only a plain function with a gradient can, such as kernel`);
      }
    }
    return parts;
  });
}

function readSum(text: string): Part[] {
  if (text.length > MAX_LENGTH) throw new Error(`a class may have at most ${MAX_LENGTH} characters`);
  const parts = readSigned(text);
  if (parts.length > MAX_PARTS) throw new Error(`a sum may have at most ${MAX_PARTS} parts`);
  const relative = parts.filter(({ components }) => components).length;
  if (relative > 1) throw new Error("only one part can be relatively smooth");
  for (const part of parts) {
    const isFree = (name: string): boolean =>
      parts.every((other) => other === part || other.name !== name) && !(relative && name === KERNEL);
    part.name ||= [...(part.sign === 0 ? KERNEL : ""), ...DEFAULT_NAMES[part.class.kind]].find(isFree) ?? "";
    if (!part.name) throw new Error(`give each of so many parts a name, as in "f1: convex"`);
    if (!isFree(part.name)) throw new Error(`two parts have the name ${part.name}`);
    if (RESERVED.test(part.name) || parts.some(({ constants }) => Object.hasOwn(constants, part.name)))
      throw new Error(`a part cannot have the name ${part.name}, which formulas use`);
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

/** A key that all ways of writing one sum share, whatever the parts' names and constants. */
export function sumKey(text: string): string {
  return parseSum(text)
    .map(({ className, sign }, i) => (i === 0 ? "" : [" - ", " with ", " + "][sign + 1]) + className)
    .join("");
}
