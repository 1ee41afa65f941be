// The two tests that optimizer libraries usually have, on a small convex quadratic.
import { builtIn, type Subject } from "ratecheck";
import { optionsOff } from "../../src/algorithms/shared/options.js";
import { formulaScope } from "../../src/contract/classes.js";
import { resolveHyper } from "../../src/contract/hyper.js";
import { chain, iterates, SHAPES } from "./problems.js";

export const USUAL_TESTS = [
  { name: "the loss is lower after 20 steps", steps: 20 },
  { name: "within 3e-2 of the optimum after 10,000", steps: 10_000 },
];

/** Places in the hyperparameters' ranges. A test's author takes the first at which the correct code passes. */
const TUNINGS = [0.5, 0.75, 0.25, 1, 0];
/** A test runner would time out. */
const MOST_VALUES = 1e6;

function passes(subject: Subject, steps: number, position: number): boolean {
  const task = chain(SHAPES[0], Float64Array.of(1, -0.7, 0.4), 2, 3);
  const { value } = task.f;
  let calls = 0;
  task.known.horizon = steps;
  task.f.value = (x) => {
    if (++calls > MOST_VALUES) throw new Error("Timed out.");
    return value(x);
  };
  const inherited = typeof subject.like === "string" ? builtIn(subject.like).hyper : {};
  const spec = { ...optionsOff(subject.supports), ...inherited, ...subject.hyper };
  try {
    const { hyper } = resolveHyper(spec, formulaScope(task.known), () => position);
    // A schedule is stretched over the run, and weight decay would move the optimum.
    if (subject.schedule) hyper.steps = steps;
    if (hyper.weightDecay) hyper.weightDecay = 0;
    let [last, t]: [ArrayLike<number>, number] = [task.x0, 0];
    for (last of iterates(subject, task, hyper)) if (++t === steps) break;
    return steps === USUAL_TESTS[0].steps ? value(last) < value(task.x0) : Math.hypot(...Array.from(last)) <= 3e-2;
  } catch {
    return false;
  }
}

const tunings = new Map<Subject, (number | undefined)[]>();

/** For each test, whether the faulty code fails it, tuned so that the correct code passes. */
export function usualCatches(correct: Subject, faulty: Subject, afterEach = (): void => {}): boolean[] {
  const tuned =
    tunings.get(correct) ?? USUAL_TESTS.map(({ steps }) => TUNINGS.find((at) => passes(correct, steps, at)));
  tunings.set(correct, tuned);
  return USUAL_TESTS.map(({ name, steps }, k) => {
    const position = tuned[k];
    if (position === undefined) throw new Error(`No tuning lets ${correct.name} pass "${name}".`);
    const caught = !passes(faulty, steps, position);
    afterEach();
    return caught;
  });
}
