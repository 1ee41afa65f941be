// A fixed-step method on a sum of parts, read off one run as a linear system that is quick to run again.
import type { NamedPoints, Oracle, Subject } from "../../contract/subject.js";
import { untimed } from "../../execute/heartbeat.js";
import { createRandom, normalVector } from "../../math/random.js";
import { addScaled, copyOf, freshVector, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { Call } from "../../problems/parts/oracles.js";
import { RealSum } from "../../problems/parts/real-sum.js";
import type { Setting } from "../../problems/parts/setting.js";
import { allowance } from "../../worst-case/confirm.js";
import { NotFixedStep } from "../../worst-case/probe.js";
import { runPaths, type Script } from "../../worst-case/sums/paths.js";
import { modelOf, REFUSALS } from "../../worst-case/sums/probe.js";
import { PROBE_DIMENSION, type RecordedCall, type Recording, realize } from "../../worst-case/system/realize.js";
import { addRow, type System, simulate } from "../../worst-case/system/system.js";

/** A call without its point. A named point that the code yields counts as a call whose answer is never used. */
interface Event extends Omit<Call, "oracle" | "at"> {
  oracle: Call["oracle"] | "yield";
}

interface Watched extends Recording {
  steps: (RecordedCall & { event: Event })[][];
  /** The numbers that were yielded beside each of x_1, x_2, … */
  numbers: Record<string, number>[];
}

type Ask = (part: Required<Oracle>, at: Vector, event: Event) => Vector;

const ASK: Partial<Record<Event["oracle"], Ask>> = {
  image: (part, x) => part.operator(x),
  resolvent: (part, z, { step = 1 }) => part.resolvent(z, step),
  linearMinimizer: (part, direction) => part.linearMinimizer(direction),
  start: (part, _, { name = "" }) => part.start(name),
  yield: (_, x) => x,
};

/** The tests of linearity at extreme sizes are made on at most this many steps, since their cost grows as the square. */
const SCREENED_STEPS = 24;
/** Weights that are fitted carry several roundings each, where the code's own carry one. */
const FIT_ROUNDINGS = 16;

/** Whether the answer is a point, as opposed to a gradient, which is measured in the setting's unit. */
function givesPoint({ terms }: Setting, { oracle, term }: Event): boolean {
  return oracle !== "image" || terms[term].class.kind === "map";
}

/** Records one run of the code. A direction is written as the point that lies so far from the iterate. */
function watch(subject: Subject, setting: Setting, answerTo: Script["answer"]): Watched {
  const watched: Watched = { iterates: [], steps: [[]], numbers: [] };
  const { iterates, steps, numbers } = watched;
  const { uniform } = createRandom(2);
  const script: Script = {
    ...REFUSALS,
    answer(call, key) {
      const { at: points, ...event } = call;
      if (!ASK[call.oracle]) throw new NotFixedStep("searches along lines");
      const answer = answerTo(call, key);
      const x = iterates.at(-1);
      if (!x) return iterates[iterates.push(copyOf(answer)) - 1].slice();
      const at = copyOf(points[0] ?? x);
      if (call.oracle === "linearMinimizer") addScaled(scale(at, 1 / setting.unit), 1, x);
      const isProx = givesPoint(setting, event);
      steps[steps.length - 1].push({ event, at, isProx, answer: scale(copyOf(answer), isProx ? 1 : 1 / setting.unit) });
      return answer;
    },
    observe({ x, ...others }) {
      numbers.push({});
      for (const [name, at] of Object.entries(others)) {
        if (typeof at === "number") numbers[numbers.length - 1][name] = at;
        else {
          const answer = at.map(() => setting.scope.R * (uniform() - 0.5));
          steps[steps.length - 1].push({ event: { oracle: "yield", term: 0, name }, at, answer, isProx: false });
        }
      }
      iterates.push(x as Vector);
      steps.push([]);
    },
  };
  // Without its formulas, a question that compares two runs makes only one.
  runPaths(subject, { ...setting, question: { ...setting.question, start: "", measure: "", given: [] } }, script);
  steps.pop();
  return watched;
}

export class Coefficients {
  /** A method that makes the same calls and yields as the code, if the code follows its coefficients. */
  readonly code: Subject;
  private readonly subject: Subject;
  private readonly setting: Setting;
  private readonly system: System;
  private readonly events: Event[];
  private readonly numbers: Watched["numbers"];

  /** Throws `NotFixedStep` if the code has none. */
  constructor(subject: Subject, setting: Setting) {
    const steps = Math.min(setting.question.steps, SCREENED_STEPS);
    const screened = modelOf(subject, { ...setting, question: { ...setting.question, steps } });
    if (typeof screened === "string") throw new NotFixedStep(screened);
    const random = createRandom(1);
    // Half of the point is added to a gradient's noise, which keeps the points about as small as their steps.
    const watched = watch(subject, setting, (call) => {
      const noise = scale(normalVector(random, PROBE_DIMENSION), setting.scope.R);
      return givesPoint(setting, call) ? noise : scale(addScaled(noise, 1 / 2, call.at[0]), setting.unit);
    });
    this.subject = subject;
    this.setting = setting;
    this.system = untimed(() => realize(watched, screened.precision)).system;
    this.events = watched.steps.flat().map(({ event }) => event);
    this.numbers = watched.numbers;
    this.code = { name: subject.name, precision: screened.precision, method: (x0, f) => this.run(x0, f) };
  }

  /** Whether the code, on this problem, asks and yields what the coefficients make of the answers that it has had. */
  areFollowedOn(instance: Instance): boolean {
    const { setting, events, system } = this;
    const problem = new RealSum(setting, instance);
    const { iterates, steps, numbers } = watch(this.subject, setting, (call, key) => problem.answer(call, key));
    const calls = steps.flat();
    const [found, expected] = [
      [steps.length, calls.map(({ event }) => event), numbers],
      [system.length, events, this.numbers],
    ];
    if (JSON.stringify(found) !== JSON.stringify(expected)) return false;
    let [made, t, extent, agrees] = [0, 0, norm(iterates[0]), true];
    const compare = (predicted: Vector, actual: Vector): void => {
      extent = Math.max(extent, norm(predicted));
      const allowed = FIT_ROUNDINGS * allowance(this.code.precision ?? "float64", made) * extent;
      agrees &&= Math.sqrt(squaredDistance(predicted, actual)) <= allowed;
    };
    const answer = (point: Vector): Vector => {
      const { at, answer } = calls[made++];
      compare(point, at);
      return answer;
    };
    for (const { x } of simulate(system, iterates[0], answer)) compare(x, iterates[++t]);
    return agrees;
  }

  *run(x0: Vector, f: Oracle): Generator<NamedPoints & { x: Vector }> {
    const { setting, events, numbers } = this;
    const parts = setting.terms.map(({ part }) => f.part?.(part) as Required<Oracle>);
    let [made, t] = [0, 0];
    let named: Record<string, Vector> = {};
    const iterates = simulate(this.system, x0, (point, _, row, terms) => {
      const event = events[made++];
      const isDirection = event.oracle === "linearMinimizer";
      const at = isDirection ? scale(addRow(freshVector(x0.length), row, terms), setting.unit) : point;
      if (event.oracle === "yield") named[event.name as string] = point;
      const answer = (ASK[event.oracle] as Ask)(parts[event.term], at, event);
      return givesPoint(setting, event) ? answer : scale(answer, 1 / setting.unit);
    });
    for (const { x } of iterates) {
      yield { ...numbers[t++], ...named, x };
      named = {};
    }
  }
}
