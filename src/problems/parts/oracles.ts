import { MissingOracle } from "../../contract/missing-oracle.js";
import type { Oracle, Point } from "../../contract/subject.js";
import { InputError, suggest } from "../../math/input-error.js";
import { addScaled, freshVector, type Vector } from "../../math/vector.js";
import { isConvex, type PartOracle } from "./part-class.js";
import { namesIn, type Setting, type Share, shareOf } from "./setting.js";
import { isRandom } from "./sum.js";

/**
 * One question to one term. A `start` asks for a starting point by its name. Neither that nor `minimize` is put to any
 * one term.
 */
export interface Call<At = Point> {
  oracle: PartOracle | "start" | "minimize";
  term: number;
  /** The point, and after it the directions of a search. */
  at: At[];
  step?: number;
  name?: string;
  /** For a noisy term: how many draws the answer is the mean of. */
  batch?: number;
  /** On a real problem the noise is a vector times this, which is 1 or −1 with equal chance. */
  sign?: number;
  /** For an image: the one block of coordinates that is wanted. */
  block?: number;
  /** For `minimize`: the weight of each term, and after them that of ‖x‖²/2. */
  weights?: number[];
}

/** What stands behind the oracles. */
export interface Answers {
  answer(call: Call): Vector;
  value(term: number, x: Vector): number;
  /** A random number in [0, 1). */
  random(): number;
  /** One of n equally likely indices. */
  choose(n: number): number;
}

const MAX_BATCH = 16;
const NAME = /^[A-Za-z]\w*$/;

/** The names under which a part's oracles are offered. */
export function oracleNames({
  class: { kind, oracles },
  components,
}: Pick<Setting["parts"][number], "class" | "components">): string[] {
  const names: Record<PartOracle, string[]> = {
    image: kind === "map" ? ["operator"] : ["gradient", "operator"],
    resolvent: kind === "set" ? ["project", "prox", "resolvent"] : ["prox", "resolvent"],
    linearMinimizer: ["linearMinimizer"],
    minimizeAlong: ["minimizeAlong"],
  };
  return [
    ...(kind === "function" ? ["value"] : []),
    ...oracles.flatMap((oracle) => (components && oracle !== "image" ? [] : names[oracle])),
  ];
}

/** The sentence that says what can be asked of a problem. */
export function describeOracles({ parts }: Pick<Setting, "parts">): string {
  const offers = parts.map((part) => {
    const names = [...oracleNames(part), ...(part.isFiniteSum ? ["sample", "term"] : part.isNoisy ? ["sample"] : [])];
    if ("blocks" in part.constants) names.push("partialGradient");
    const offered = names.filter((name) => name !== "minimizeAlong" || (parts.length === 1 && !part.isFiniteSum));
    return `f.part("${part.name}") is ${part.className}, and has ${offered.join(", ")}`;
  });
  return `${offers.join("; ")}.`;
}

/** The weight of each term in a sum that is given by names. It must be convex, so that it has a minimiser to find. */
function weightsOf(setting: Setting, named: Readonly<Record<string, number>>): number[] {
  const weights = setting.terms.map(() => 0);
  for (const [name, factor] of Object.entries(Object(named))) {
    const share = shareOf(setting, name);
    if (share.length === 0)
      throw new InputError(`f.minimize knows no part ${name}. ${suggest(name, namesIn(setting))}`);
    for (const [term, weight] of share) weights[term] += Number(factor) * weight;
  }
  const isAllowed = (weight: number, term: number): boolean =>
    weight === 0 || (weight > 0 && Number.isFinite(weight) && isConvex(setting.terms[term].class));
  if (weights.some(Boolean) && weights.every(isAllowed)) return weights;
  throw new InputError("f.minimize needs positive weights on convex functions and sets, such as { h: 1, C: 1 }");
}

/**
 * The oracle of the whole problem. Its gradient and value are those of the parts that have a gradient, and its prox is
 * that of the one part that has none. Each part's own oracle has all that its class has.
 */
export function oracleOfSum(setting: Setting, answers: Answers): Oracle {
  const { parts, terms } = setting;
  const has = ([term]: Share[number], oracle: PartOracle): boolean => terms[term].class.oracles.includes(oracle);
  const canMinimize = terms.some((term) => isConvex(term.class)) && !parts.some(isRandom);
  const lacking = (name: string) => (): never => {
    throw new MissingOracle(name);
  };
  const viewOf = (share: Share, isPart: boolean, draws?: { batch: number; isUsed?: true }): Oracle => {
    const explicit = share.filter((entry) => has(entry, "image"));
    const implicit = share.filter((entry) => has(entry, "resolvent") && (isPart || !has(entry, "image")));
    const valued = explicit.length > 0 ? explicit : share;
    const kinds = valued.map(([term]) => terms[term].class.kind);
    const image = (x: Point): Vector => {
      const ask = (term: number): Vector => {
        if (!parts[terms[term].part].isNoisy) return answers.answer({ oracle: "image", term, at: [x] });
        // Nothing is known of how one draw's noise differs between two points.
        if (draws?.isUsed) throw new InputError("there is no second gradient of one batch here");
        if (draws) draws.isUsed = true;
        return answers.answer({ oracle: "image", term, at: [x], batch: draws?.batch ?? 1 });
      };
      if (explicit.length === 1 && explicit[0][1] === 1) return ask(explicit[0][0]);
      return explicit.reduce((sum, [term, weight]) => addScaled(sum, weight, ask(term)), freshVector(x.length));
    };
    const f: Oracle = {
      value: kinds.every((kind) => kind === "function")
        ? (x) => valued.reduce((sum, [term, weight]) => sum + weight * answers.value(term, x as Vector), 0)
        : lacking("value"),
      gradient: explicit.length > 0 && !kinds.includes("map") ? image : lacking("gradient"),
      random: () => answers.random(),
      start(name) {
        if (typeof name !== "string" || !NAME.test(name)) throw new InputError("f.start needs a name, such as z or p1");
        return answers.answer({ oracle: "start", term: 0, at: [], name });
      },
      part(which) {
        const name = typeof which === "number" ? parts[which]?.name : String(which);
        const random = parts.findIndex((part) => part.name === name && part.isFiniteSum);
        // A batch's part is the batch's own terms.
        const own = random < 0 ? shareOf(setting, name) : share.filter(([term]) => terms[term].part === random);
        return own.length > 0 ? viewOf(own, true, draws) : lacking(`part(${JSON.stringify(which)})`)();
      },
    };
    if (explicit.length > 0) f.operator = image;
    if (implicit.length === 1) addImplicit(f, implicit[0][0]);
    if (terms.length === 1 && has(share[0], "minimizeAlong")) {
      f.minimizeAlong = (x, directions) => answers.answer({ oracle: "minimizeAlong", term: 0, at: [x, ...directions] });
    }
    if (!isPart && canMinimize) {
      f.minimize = (named, linear, curvature = 0) => {
        if (!(curvature >= 0 && Number.isFinite(curvature))) throw new InputError(`a curvature cannot be ${curvature}`);
        const weights = [...weightsOf(setting, named), curvature];
        return answers.answer({ oracle: "minimize", term: 0, at: [linear], weights });
      };
    }
    const { blocks } = explicit.length === 1 ? terms[explicit[0][0]].constants : { blocks: 0 };
    if (blocks) {
      f.partialGradient = (x, block) =>
        Number.isInteger(block) && block >= 0 && block < blocks
          ? answers.answer({ oracle: "image", term: explicit[0][0], at: [x], block })
          : lacking(`partialGradient(x, ${block})`)();
    }
    const summed = share.filter(([term]) => parts[terms[term].part].isFiniteSum);
    if (summed.length > 0 && summed.length === terms[summed[0][0]].constants.n) {
      const rest = share.filter((entry) => !summed.includes(entry));
      const batchOf = (indices: number[]): Oracle =>
        viewOf(
          [...indices.map((i) => [(summed[i] ?? lacking(`term(${i})`)())[0], 1 / indices.length] as const), ...rest],
          isPart,
        );
      f.term = (index) => batchOf([index]);
      f.sample = (size = 1) => {
        if (!(Number.isInteger(size) && size >= 1 && size <= MAX_BATCH))
          throw new InputError(`a batch has 1 to ${MAX_BATCH} terms`);
        return batchOf(Array.from({ length: size }, () => answers.choose(summed.length)));
      };
    }
    if (share.some(([term]) => parts[terms[term].part].isNoisy)) {
      f.sample = (batch = 1) => {
        if (!(Number.isInteger(batch) && batch >= 1)) throw new InputError(`a batch cannot have ${batch} draws`);
        return viewOf(share, isPart, { batch });
      };
    }
    return f;
  };
  const addImplicit = (f: Oracle, term: number): void => {
    const isSet = terms[term].class.kind === "set";
    const resolvent = (z: Point, step: number): Vector => {
      if (!isSet && !(step > 0 && step < Number.POSITIVE_INFINITY))
        throw new InputError(`a step must be positive and finite, not ${step}`);
      return answers.answer({ oracle: "resolvent", term, at: [z], step: isSet ? 1 : step });
    };
    [f.prox, f.resolvent] = [resolvent, resolvent];
    if (isSet) f.project = (z) => resolvent(z, 1);
    if (has([term, 1], "linearMinimizer"))
      f.linearMinimizer = (c) => answers.answer({ oracle: "linearMinimizer", term, at: [c] });
  };
  return viewOf(shareOf(setting, "F"), false);
}
