import { isAboutHorizon } from "../checks/sums/statement.js";
import { type StatedClaim, windowOf } from "../contract/claim.js";
import type { Term } from "../math/arithmetic.js";
import { AT_SOLUTION, OF_OTHER_RUN, parseNotation } from "../problems/parts/notation.js";
import { questionFrom } from "../problems/parts/question.js";
import { isRandom, type Part, parseSum } from "../problems/parts/sum.js";
import { SYMBOLS } from "./tex.js";

const GREEK = /^(alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|pi|rho|sigma|tau)$/;

/** How tightly a piece of TeX binds. An operand that binds less tightly than its place needs gets brackets. */
const [SUM, PRODUCT, POWER, ATOM] = [0, 1, 2, 3];
type Piece = readonly [tex: string, binding: number];

interface Context {
  parts: readonly Part[];
  /** The symbols that do not change from step to step. */
  constants: readonly string[];
  /** The subscript of a symbol that does. */
  step: string;
}

const brackets = (tex: string): string => `\\left(${tex}\\right)`;

function letters(name: string): string {
  const indexed = /^([A-Za-z])_?(\d+)$/.exec(name);
  const plain = name.length === 1 ? name : `\\mathit{${name.replaceAll("_", "\\_")}}`;
  return SYMBOLS.get(name) ?? (GREEK.test(name) ? `\\${name}` : indexed ? `{${indexed[1]}_{${indexed[2]}}}` : plain);
}

function symbolTex(symbol: string, { constants, step }: Context): string {
  if (symbol.endsWith(AT_SOLUTION)) return `${letters(symbol.replace(AT_SOLUTION, ""))}^\\star`;
  if (symbol === "t") return step;
  if (constants.includes(symbol)) return letters(symbol);
  return `${letters(symbol.replace(OF_OTHER_RUN, ""))}${symbol.endsWith(OF_OTHER_RUN) ? "'" : ""}_{${step}}`;
}

function pieceOf(term: Term, context: Context): Piece {
  if (typeof term === "number") {
    const [digits, power] = String(term).split("e");
    return power ? [`${digits}\\cdot 10^{${Number(power)}}`, PRODUCT] : [digits, ATOM];
  }
  if (typeof term === "string") return [symbolTex(term, context), /__/.test(term) ? POWER : ATOM];
  const { name, operands } = term;
  const at = (index: number, binding = SUM): string => {
    const [tex, own] = pieceOf(operands[index], context);
    return own < binding ? brackets(tex) : tex;
  };
  const part = context.parts.find((each) => each.name === operands[0]);
  const [own, step] = [letters(String(operands[0])), operands.length > 2 ? `${at(2, PRODUCT)} ` : ""];
  const call = (head: string, ...indices: number[]): Piece => [
    head + brackets(indices.map((i) => at(i)).join(", ")),
    ATOM,
  ];
  switch (name) {
    case "add":
      return [`${at(0)} + ${at(1)}`, SUM];
    case "subtract":
      return [`${at(0)} - ${at(1, PRODUCT)}`, SUM];
    case "unaryMinus":
      return [`-${at(0, PRODUCT)}`, SUM];
    case "unaryPlus":
      return pieceOf(operands[0], context);
    case "multiply":
      return [
        `${at(0, PRODUCT)}${/^[\d.]|^\\frac/.test(at(1, PRODUCT)) ? "\\cdot " : "\\,"}${at(1, PRODUCT)}`,
        PRODUCT,
      ];
    case "divide":
      return [`\\frac{${at(0)}}{${at(1)}}`, PRODUCT];
    case "pow":
      return [`${at(0, ATOM)}^{${at(1)}}`, POWER];
    case "sqrt":
      return [`\\sqrt{${at(0)}}`, POWER];
    case "squaredNorm":
      return [`\\left\\lVert ${at(0)}\\right\\rVert^2`, POWER];
    case "innerProduct":
      return [`\\left\\langle ${at(0)}, ${at(1)}\\right\\rangle`, ATOM];
    case "atStep":
      return pieceOf(operands[0], { ...context, step: at(1) });
    case "grad":
      if (part?.class.kind === "operator") return call(own, 1);
      return call(part?.class.multivalued ? `${own}'` : `\\nabla ${own}`, 1);
    case "prox":
    case "resolvent":
    case "project":
      if (part?.class.kind === "set") return call(`P_{${own}}`, 1);
      return call(`${part?.class.kind === "function" ? "\\operatorname{prox}" : "J"}_{${step}${own}}`, 1);
    default: {
      const isPart =
        name === "F" || context.parts.some((each) => each.name === name.replace(/_\d+$/, "") || each.name === name);
      return call(isPart ? letters(name) : `\\operatorname{${name}}`, ...operands.keys());
    }
  }
}

/** A claim on a sum as an inequality or a rate, and then its conditions. One about a mean of the iterates has neither. */
export function sumClaimTex(claim: StatedClaim): string[] {
  const { iterate = "last", bound, rate, factor, at, sequences } = claim;
  if (iterate === "average" || iterate === "weighted-average" || sequences) return [];
  const [question, parts] = [questionFrom(claim, 1), parseSum(claim.class)];
  const terms = [question.measure, question.start].join(" ").match(/\b[A-Za-z]\w*_\d+(?=\s*\()/g) ?? [];
  const names = [...parts.map(({ name }) => name), ...terms];
  const constants = [...Object.keys(question.hyper), "T", "k", "pi", "e", "gap0"];
  const tex = (text: string, step: string, binding = SUM): string => {
    const [written, own] = pieceOf(parseNotation(text, names), { parts, constants, step });
    return own < binding ? brackets(written) : written;
  };
  const measure = (step: string, binding?: number): string =>
    parts.some(isRandom)
      ? `\\mathbb{E}\\left[${tex(question.measure, step)}\\right]`
      : tex(question.measure, step, binding);
  const t = isAboutHorizon(claim) ? "T" : "t";
  const window = windowOf(claim);
  const [from, to] = [window === "after" ? 1 : 0, window === "before" ? `${t}-1` : t];
  const left = {
    last: measure(t),
    best: `\\min_{${from}\\le k\\le ${to}} ${measure("k", PRODUCT)}`,
    "average-value": `\\frac{1}{${window === "all" ? `${t}+1` : t}}\\sum_{k=${from}}^{${to}} ${measure("k", PRODUCT)}`,
  }[iterate];
  const speed =
    rate === "linear"
      ? `O\\left(r^t\\right),\\quad r ${factor ? `= ${tex(factor, t)}` : "< 1"}`
      : `O\\left(t^{${rate}}\\right)`;
  const conditions = [
    ...(question.start ? [`${tex(question.start, "0")} \\le R^2`] : []),
    ...(at ? [`t = ${typeof at === "string" ? tex(at, t) : at.join(", ")}`] : []),
    ...((claim.from ?? 1) > 1 ? [`t \\ge ${claim.from}`] : []),
  ];
  return [
    `${left} ${bound === undefined ? `= ${speed}` : `\\;\\le\\; ${tex(bound, t)}`}`,
    ...(conditions.length > 0 ? [`\\text{for } ${conditions.join(",\\quad ")}`] : []),
  ];
}
