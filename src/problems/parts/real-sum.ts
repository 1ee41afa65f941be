import type { Point } from "../../contract/subject.js";
import { formatVector } from "../../math/format.js";
import { addScaled, copyOf, dot, freshVector, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import type { Instance } from "./instance.js";
import { minimizeAlong } from "./line-search.js";
import type { FunctionMember } from "./members/functions.js";
import { MINIMIZER_ACCURACY, minimizeSum } from "./minimize.js";
import type { Call } from "./oracles.js";
import { blockOf, type Constants, type Member, Unanswerable } from "./part-class.js";
import { inUnits, type Setting } from "./setting.js";

/** Tilts that add up to zero, and are no larger than each class and a finite sum's variance allow. */
function tiltsOf({ terms }: Setting, { tilts, solution }: Instance, constants: Constants[]): Vector[] {
  const zero = (): Vector => freshVector(solution.length);
  if (terms.every((term) => term.class.kind === "set")) return terms.map(zero);
  const all = terms.map((_, i) => (tilts[i] ? copyOf(tilts[i]) : zero()));
  const meanOf = (indices: number[]): Vector => {
    const total = indices.reduce((sum, i) => sum + Math.abs(terms[i].weight), 0);
    return indices.reduce((sum, i) => addScaled(sum, terms[i].weight / total, all[i]), zero());
  };
  const summed = [...terms.keys()].filter((i) => constants[i].n !== undefined);
  const centre = meanOf(summed);
  const variance = summed.reduce((sum, i) => sum + terms[i].weight * squaredDistance(all[i], centre), 0);
  for (const i of summed) {
    const share = Math.min(1, constants[i].sigma / Math.sqrt(variance) || 0);
    addScaled(scale(all[i], share), 1 - share, centre);
  }
  const excess = meanOf([...terms.keys()]);
  for (const [i, { weight, class: own }] of terms.entries()) {
    if (!own.isDisplaced) addScaled(all[i], -Math.sign(weight), excess);
  }
  const room = terms.map((term, i) => (term.class.maxTilt?.(constants[i]) ?? Number.POSITIVE_INFINITY) / norm(all[i]));
  return all.map((tilt) => scale(tilt, Math.min(1, ...room)));
}

const MAX_HALVINGS = 12;

/** A point that a resolvent gave, and the answer there that it implies. */
export interface Resolved {
  x: Vector;
  g: Vector;
  step: number;
}

/** The problem that an instance describes. It answers in the setting's own units. */
export class RealSum {
  readonly solution: Vector;
  /** The length that is 1 in the instance. */
  readonly size: number;
  readonly members: Member[];
  /** Each term's answer at x*, in the instance's units. */
  readonly tilts: Vector[];
  /** For each term, what its resolvent has given so far. */
  readonly resolved: Resolved[][];
  /** The share of its size by which an answer so far may be wrong, where that is more than rounding. */
  inaccuracy = 0;
  private lastMinimizer?: Vector;
  private readonly setting: Setting;
  private readonly instance: Instance;
  private readonly constants: Constants[];
  private readonly turns = { starts: new Map<string, number>(), errors: new Map<string, number>() };

  constructor(setting: Setting, instance: Instance) {
    const { terms, unit, scope } = setting;
    this.setting = setting;
    this.instance = instance;
    this.size = instance.size * scope.R;
    this.solution = scale(copyOf(instance.solution), this.size);
    this.constants = terms.map((term) => inUnits(term, unit, this.size));
    this.tilts = tiltsOf(setting, instance, this.constants);
    const { members } = instance;
    this.members = terms.map((term, i) =>
      term.class.member(members[i % members.length], this.constants[i], this.tilts[i]),
    );
    this.resolved = terms.map(() => []);
  }

  get optimum(): number {
    return this.instance.level * this.setting.unit * this.size ** 2;
  }

  describe(): string {
    const parts = this.setting.terms.map(
      ({ name, class: { kind } }, i) =>
        `${kind === "map" ? `x − ${name}(x)` : name} is a ${this.members[i].description}`,
    );
    const [{ length }, start] = [this.solution, this.answer({ oracle: "start", term: 0, at: [], name: "x" }, "0 x")];
    const tilted = this.tilts.some((tilt) => norm(tilt) > 0) ? ["the parts pull against each other at x*"] : [];
    const place = norm(this.solution) > 0 ? [`x* = ${formatVector(this.solution)}`] : [];
    return `${length}-dimensional, ${[...parts, ...tilted, ...place].join("; ")}; x₀ = ${formatVector(start)}`;
  }

  /** A term's value at x less its value at x*. A set's is its distance from x. */
  value(term: number, x: Vector): number {
    const [member, w] = [this.members[term], this.inward(x)];
    if (!member.value) return this.size * Math.sqrt(squaredDistance(w, this.implicit(term, w, 1)));
    return this.setting.unit * this.size ** 2 * (member.value(w) + dot(this.tilts[term], w));
  }

  /** A term's exact answer at x. At x* itself, that is its tilt. */
  element(term: number, x: Point): Vector {
    const w = this.inward(x);
    const centred = w.some(Boolean) || w.some(Number.isNaN) ? (this.members[term].image?.(w) ?? w) : w;
    return scale(addScaled(centred, 1, this.tilts[term]), this.setting.unit * this.size);
  }

  resolvent(term: number, z: Point, step: number, error?: (move: Vector) => Vector | undefined): Vector {
    const w = this.inward(z);
    const scaled = step * this.setting.unit;
    let [aim, result] = [w, this.implicit(term, w, scaled)];
    const miss = error?.(addScaled(copyOf(w), -1, result));
    // The allowed error depends on the result, so it is shrunk until it fits.
    for (let tries = 0; miss && tries < 20; tries++) {
      const moved = addScaled(copyOf(w), 1, miss);
      const inexact = this.implicit(term, moved, scaled);
      const room = (this.constants[term].proxError * Math.sqrt(squaredDistance(inexact, w))) / norm(miss);
      if (!(room < 1)) {
        [aim, result] = [moved, inexact];
        break;
      }
      scale(miss, room * (1 - 1e-12 * 10 ** tries));
    }
    const x = this.outward(result);
    this.resolved[term].push({ x: copyOf(x), g: scale(addScaled(aim, -1, result), this.size / step), step });
    return x;
  }

  /** Calls with the same `key` get the same start or error. */
  answer({ oracle, term, at, step = 1, name, batch, sign = 0, block, weights = [] }: Call, key: string): Vector {
    const { relativeError = 0, absoluteError = 0, subgradientError = 0, proxError = 0, blocks } = this.constants[term];
    const [member, steepness] = [this.members[term], this.setting.unit * this.size];
    if (oracle === "start") return this.outward(this.start(key, name === "x"));
    if (oracle === "resolvent")
      return this.resolvent(term, at[0], step, (move) => (proxError > 0 ? this.error(key, move) : undefined));
    if (oracle === "linearMinimizer") return this.outward(member.linearMinimizer?.(at[0]) as Vector);
    if (oracle === "minimizeAlong") {
      if (member.jump || !member.image) throw new Unanswerable();
      return this.outward(minimizeAlong(member.image, this.inward(at[0]), at.slice(1).map(copyOf)));
    }
    if (oracle === "minimize") return this.minimize(weights, at[0]);
    const g = subgradientError > 0 ? this.nearbySubgradient(term, at[0], key) : this.element(term, at[0]);
    if (block !== undefined) return g.map((entry, i) => (blockOf(i, blocks) === block ? entry : 0));
    if (relativeError > 0 || absoluteError > 0) {
      const miss = scale(this.error(key, scale(copyOf(g), 1 / steepness)), steepness);
      const allowed = Math.hypot(relativeError * norm(g), absoluteError * steepness);
      addScaled(g, norm(miss) > allowed ? allowed / norm(miss) : 1, miss);
    }
    if (batch) addScaled(g, sign * steepness, this.noise(term, key, scale(copyOf(g), 1 / steepness), batch));
    return this.setting.terms[term].class.kind === "map" ? addScaled(scale(g, -1), 1, at[0]) : g;
  }

  private minimize(weights: readonly number[], linear: Point): Vector {
    const { terms, unit } = this.setting;
    const curvature = weights[terms.length];
    const pull = scale(addScaled(copyOf(linear), -curvature, this.solution), 1 / (unit * this.size));
    const used = [...terms.keys()].filter((term) => weights[term] > 0);
    const functions = used.filter((term) => terms[term].class.kind !== "set");
    for (const term of functions) addScaled(pull, -weights[term], this.tilts[term]);
    const setsFirst = [...used.filter((term) => !functions.includes(term)), ...functions];
    const members = setsFirst.map((term): [Member, number] => [this.members[term], weights[term]]);
    this.inaccuracy = MINIMIZER_ACCURACY;
    const guess = this.lastMinimizer ?? freshVector(pull.length);
    this.lastMinimizer = minimizeSum({ members, linear: pull, curvature: curvature / unit }, guess);
    return this.outward(this.lastMinimizer);
  }

  /** A subgradient at another point, which is brought nearer until its plane is at most ε below the function at x. */
  private nearbySubgradient(term: number, x: Point, key: string): Vector {
    const { value, image } = this.members[term] as FunctionMember;
    const w = this.inward(x);
    const offset = this.error(key, image(w));
    for (let tries = 0; tries < MAX_HALVINGS; tries++, scale(offset, 0.5)) {
      const other = addScaled(copyOf(w), 1, offset);
      const depth = value(w) - value(other) + dot(image(other), offset);
      if (depth <= this.constants[term].subgradientError) return this.element(term, this.outward(other));
    }
    return this.element(term, x);
  }

  private inward(x: Point): Vector {
    return scale(addScaled(copyOf(x), -1, this.solution), 1 / this.size);
  }

  private outward(w: Vector): Vector {
    return addScaled(copyOf(this.solution), this.size, w);
  }

  /**
   * A term's resolvent, in the instance's units. A function's or an operator's tilt is added to its answers. A set's
   * tilt is one of its own normals, and changes nothing here.
   */
  private implicit(term: number, w: Vector, step: number): Vector {
    const isSet = this.setting.terms[term].class.kind === "set";
    return this.members[term].resolvent?.(addScaled(copyOf(w), isSet ? 0 : -step, this.tilts[term]), step) as Vector;
  }

  private inTurn(list: "starts" | "errors", key: string): Vector {
    const [turns, rows] = [this.turns[list], this.instance[list]];
    if (!turns.has(key)) turns.set(key, turns.size);
    return rows.length > 0 ? copyOf(rows[(turns.get(key) as number) % rows.length]) : freshVector(this.solution.length);
  }

  private start(key: string, isIterate: boolean): Vector {
    const { terms } = this.setting;
    const compact = terms.findIndex(({ constants }) => constants.D);
    const set =
      compact >= 0 || !this.instance.feasible ? compact : terms.findIndex((term) => term.class.kind === "set");
    const w = this.inTurn("starts", key);
    return isIterate && set >= 0 ? this.implicit(set, w, 1) : w;
  }

  /** As much noise as the variance allows and, where there is a G, as keeps E‖g‖² ≤ G². */
  private noise(term: number, key: string, g: Vector, batch: number): Vector {
    const { sigma, G = Number.POSITIVE_INFINITY } = this.constants[term];
    const variance = Math.max(0, Math.min(sigma ** 2, G ** 2 - dot(g, g))) / batch;
    const direction = this.inTurn("errors", key);
    if (norm(direction) === 0) direction[0] = 1;
    return scale(direction, Math.sqrt(variance) / norm(direction));
  }

  private error(key: string, truth: Vector): Vector {
    return addScaled(this.inTurn("errors", key), this.instance.bias, truth);
  }
}
