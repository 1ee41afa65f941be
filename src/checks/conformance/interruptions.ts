import type { Rounding } from "../../compare/rounding.js";
import { differenceFromPlainRun } from "../../compare/sameness.js";
import { Crash, tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import { startRule, startSchedule } from "../../execute/instance.js";
import type { RecordedPlan, Trace } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { isDriven, scenarioFor } from "../../scenarios/recipes.js";
import { planOf, type Scenario } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { describeCrash, type Judgement } from "../property.js";
import { requireRunnable } from "./crash.js";

export type InterruptionKind = "repeat" | "second-instance" | "shared-gradient" | "resume" | "rebuild" | "save";

/** A way to interrupt a run that must not change it. */
interface Interruption extends Pick<RecordedPlan, "events" | "sharedGradient"> {
  /** A clause that says what is done to the run, and that follows "when". */
  circumstance: string;
  /** What it means if the run changes. */
  meaning: string;
  rounding?: Partial<Rounding>;
  /** The interruption's parts, each of which is tried alone once the whole has failed. */
  parts?: Interruption[];
}

/** A rule is resumed early, and again past each length at which a phase usually ends or a small counter wraps. */
const RULE_RESUMES = [1, 5, 12, 60, 270, 1030];
/** A schedule is resumed at every step up to this one, since each corner is a case of its own. */
const SCHEDULE_RESUMES = 64;

/** The ways in which the subject can take over from a saved state. */
export function resumesOf(subject: ResolvedSubject): ("resume" | "rebuild")[] {
  if (!subject.schedule && (!subject.create || isDriven(subject))) return [];
  const { hyper, shapes } = planOf(scenarioFor(subject, { label: "a probe", tensors: "one", steps: 1 }, 0));
  const code = tryRunning(() => (subject.schedule ? startSchedule(subject, hyper) : startRule(subject, hyper, shapes)));
  if (!code?.save) return [];
  return [
    ...(code.load ? ["resume" as const] : []),
    ...("rebuild" in code && code.rebuild ? ["rebuild" as const] : []),
  ];
}

function usualResumes({ schedule }: ResolvedSubject, { steps, hyper }: RecordedPlan): number[] {
  if (!schedule) return RULE_RESUMES.filter((after) => after < steps);
  // A schedule may refuse to go on past its end.
  const last = Math.min(steps - 1, (hyper.steps ?? steps) - 1, SCHEDULE_RESUMES);
  return Array.from({ length: Math.max(0, last) }, (_, k) => k + 1);
}

function resuming(type: "resume" | "rebuild", steps: readonly number[]): Interruption {
  const when = steps.length > 1 ? `steps ${steps.join(", ")}` : `step ${steps[0]}`;
  const route = type === "resume" ? "loaded into a new instance" : "rebuilt there, as with last_epoch";
  return {
    circumstance: `it is saved after ${when} and ${route}`,
    meaning:
      type === "resume"
        ? `Saving after ${when} and loading into a new instance changes the run, so some state is lost.`
        : `Rebuilding it after ${when}, as with last_epoch, changes the rates that follow.`,
    events: steps.map((after) => ({ after, type })),
    parts: steps.length > 1 ? steps.map((after) => resuming(type, [after])) : [],
  };
}

/** Builds an interruption of one kind, or gives false if the subject cannot be interrupted in that way. */
function interruptionOf(
  kind: InterruptionKind,
  subject: ResolvedSubject,
  scenario: Scenario,
  plan: RecordedPlan,
  resumes: readonly number[],
): Interruption | false {
  switch (kind) {
    case "repeat":
      return {
        circumstance: "it is run a second time",
        meaning:
          "A second run on the same inputs differs: state outlives an instance, or randomness is not f.random().",
        // Code that cannot repeat a run would excuse itself with each disturbed one.
        rounding: { pairs: 0 },
      };
    case "second-instance": {
      const seed = scenario.seed + 1;
      const { hyper } = scenarioFor(subject, { label: scenario.label }, seed);
      const other = planOf({ ...scenario, hyper, seed, steps: subject.schedule ? 7 : 3, mayRefuse: true });
      return (
        !subject.solve && {
          circumstance: "a second instance is run after step 2",
          meaning: "Running a second instance after step 2 changes the first, so they share state.",
          events: [{ after: 2, type: "interleave", plan: other }],
        }
      );
    }
    case "shared-gradient":
      return (
        !plan.problem &&
        !subject.schedule && {
          circumstance: "every gradient comes in the same array",
          meaning: "Its result changes when every gradient comes in the same array, so it keeps g without copying it.",
          sharedGradient: true,
        }
      );
    case "save":
      return (
        resumesOf(subject).length > 0 && {
          circumstance: "it is saved after every step",
          meaning: "Calling save() changes the run.",
          events: (subject.schedule ? resumes : plan.rates.map((_, t) => t + 1)).map((after) => ({
            after,
            type: kind,
          })),
        }
      );
    default:
      return resumes.length > 0 && resumesOf(subject).includes(kind) && resuming(kind, resumes);
  }
}

function judgeOne(subject: ResolvedSubject, plan: RecordedPlan, plain: Trace, interruption: Interruption): Judgement {
  const { circumstance, meaning, rounding, events, sharedGradient, parts = [] } = interruption;
  let judgement: Judgement;
  try {
    const trace = execute(subject, { ...plan, events, sharedGradient });
    const difference = differenceFromPlainRun(subject, trace, plan, plain, rounding);
    if (!difference) return {};
    judgement = { fault: [meaning, difference] };
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    const crash = requireRunnable(subject, new Crash(subject, `when ${circumstance}`, error.cause));
    judgement = { fault: [describeCrash(crash)], crash };
  }
  for (const part of parts) {
    const narrower = judgeOne(subject, plan, plain, part);
    if (narrower.fault) return narrower;
  }
  return judgement;
}

/** The first of these interruptions that changes the run or, if none does, the first under which the code throws. */
export function judgeInterruptions(
  subject: ResolvedSubject,
  scenario: Scenario,
  kinds: readonly InterruptionKind[],
  after?: readonly number[],
  known?: Trace,
): Judgement {
  const plan = planOf(scenario);
  const plain = known ?? executeUnlessRefused(subject, plan);
  if (!plain) return {};
  let crashed: Judgement | undefined;
  for (const kind of kinds) {
    const interruption = interruptionOf(kind, subject, scenario, plan, after ?? usualResumes(subject, plan));
    const judgement = interruption ? judgeOne(subject, plan, plain, interruption) : {};
    if (judgement.crash) crashed ??= judgement;
    else if (judgement.fault) return judgement;
  }
  return crashed ?? {};
}
