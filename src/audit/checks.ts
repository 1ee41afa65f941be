import type { Check, Task } from "../checks/check.js";
import { CHECKS } from "../checks/index.js";
import { defineCheck, type Judgement, judgeOrCrash, skipped } from "../checks/property.js";
import type { Outcome } from "../contract/finding.js";
import { BASELINE_CHECK } from "../gate/baseline-check.js";
import { groupBy } from "../math/group-by.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { type Behaviour, compareBehaviour } from "./behaviour.js";
import { type Driven, drivenOf, exceptionOf, isRefusal, wrapperFor } from "./drive.js";
import { DRIVEN_CHECK, REFERENCE_CHECK } from "./names.js";
import { findReference } from "./reference.js";
import type { Trial } from "./trial.js";
import { trialsOf } from "./trials.js";

/** What an audit asks of a run. */
export interface Auditing {
  /** Each class's recorded behaviour. It is present when there is a baseline, or one is to be recorded. */
  behaviours?: Record<string, Behaviour>;
  record: boolean;
  /** The target as it was given, and the classes that its baseline holds. */
  target: string;
  recorded: string[];
}

/** A known finding must stay the same from one run to the next, so a class's inputs do not depend on a seed. */
const SEED = 1;

function runTrial(subject: Driven, { check, property, mayRefuse, script }: Trial): Outcome {
  const judge = (_: ResolvedSubject, input: unknown): Judgement<unknown> => {
    const { crash, ...judgement } = judgeOrCrash(() => property.judge(subject, input));
    return crash && mayRefuse && isRefusal(crash) ? skipped(`It declines: ${exceptionOf(crash)}`) : judgement;
  };
  const [task] = defineCheck(check, [{ ...property, judge, applies: () => true }]).plan(subject);
  const { counterexample, plots: _, ...outcome } = task.run({ seed: SEED }) as Outcome;
  const input = (counterexample as { input: unknown } | undefined)?.input;
  return input === undefined ? outcome : { ...outcome, script: script?.(subject, input) };
}

function checkOf(name: string, plan: (subject: ResolvedSubject) => Task[]): Check {
  return {
    name,
    plan,
    replay() {
      throw new Error("An audit's findings have scripts, and no counterexample files.");
    },
  };
}

/** A task that needs a discovered class to be driven first. Any other subject is run as it is. */
function onDriven(subject: ResolvedSubject, id: string, run: (driven: Driven) => Outcome): Task {
  return {
    id,
    run() {
      const driven = subject.library ? drivenOf(subject) : (subject as Driven);
      if (typeof driven !== "string") return run(driven);
      return { verdict: "skipped", statement: id, details: ["It could not be driven."] };
    },
  };
}

function drivenOutcome(subject: ResolvedSubject): Outcome {
  const driven = drivenOf(subject);
  const statement = "can be constructed and stepped";
  if (typeof driven !== "string") {
    return { verdict: "holds", statement, details: [`It was run as ${driven.library.drivers[0].make}.`] };
  }
  if (subject.library?.importError) return { verdict: "inconclusive", statement: "imports", details: [driven] };
  const advice = "To drive it, audit a file with these lines:";
  return { verdict: "inconclusive", statement, details: [driven, advice, wrapperFor(subject as Driven)] };
}

/** A subject that its file declares gets the usual checks, and a discovered class gets the trials. */
export function auditChecks(subject: ResolvedSubject, { behaviours, record }: Auditing): Check[] {
  const single = (name: string, run: (driven: Driven) => Outcome): Check =>
    checkOf(name, () => [onDriven(subject, name, run)]);
  const before = behaviours && Object.hasOwn(behaviours, subject.name) ? behaviours[subject.name] : undefined;
  const last = [
    single(REFERENCE_CHECK, findReference),
    ...(behaviours ? [single(BASELINE_CHECK, (driven) => compareBehaviour(driven, before, record))] : []),
  ];
  if (!subject.library) return [...CHECKS, ...last];
  const driving = checkOf(DRIVEN_CHECK, () => [{ id: DRIVEN_CHECK, run: () => drivenOutcome(subject) }]);
  if (subject.library.importError) return [driving];
  const trials = groupBy(trialsOf(subject), ({ check }) => check).map((same) =>
    checkOf(same[0].check, () =>
      same.map((trial) => onDriven(subject, trial.property.id as string, (driven) => runTrial(driven, trial))),
    ),
  );
  return [driving, ...trials, ...last];
}
