import * as z from "zod";
import type { Outcome } from "../contract/finding.js";
import { parseData } from "../contract/stored.js";
import { Crash, tryRunning } from "../execute/blame.js";
import { formatCount } from "../math/format.js";
import { InputError } from "../math/input-error.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import type { Check, Effort } from "./check.js";

type PerSubject<T> = T | ((subject: ResolvedSubject) => T);

/** What one input showed. */
export interface Judgement<Input = never> {
  /** Sentences that say what is wrong, if anything is. */
  fault?: string[];
  /** The fault is only that the code threw this. The search then goes on, so that it hides no other fault. */
  crash?: Crash;
  /** How many steps or results could be judged. The default is 1. With none from any input, the check is skipped. */
  evidence?: number;
  /** Fields of the finding, in place of the runner's own. Those of the faulty input count, or else the first's. */
  report?: Partial<Pick<Outcome, "details" | "note" | "plots" | "ratio" | "tried">>;
  /** The part of the input that shows the fault, where the judge knows it. */
  needed?: Input;
}

/** Something that must be true of a subject on every input. An input is plain data, so that it can be stored. */
export interface Property<Input> {
  /** The id is unique within the check, among the properties that apply. */
  id: PerSubject<string>;
  statement: PerSubject<string>;
  /** Says whether the subject owes the property, and must not run it. */
  applies(subject: ResolvedSubject): boolean;
  /** The property compares the subject with nothing outside it, so that it holds is no pass on its own. */
  referenceFree?: PerSubject<boolean>;
  /** The property's inputs are the same for every seed. */
  unseeded?: boolean;
  /** Validates an input that comes from a file. */
  schema: z.ZodType<Input>;
  inputs(subject: ResolvedSubject, effort: Effort): Iterable<Input>;
  judge(subject: ResolvedSubject, input: Input): Judgement<Input>;
  /** Inputs to try in place of one that fails, the simplest first. Inputs that come smallest first need none. */
  simpler?(input: Input): Iterable<Input>;
  /** The sentence about the input that follows a fault. */
  describe?(input: Input, subject: ResolvedSubject): string;
  /** The sentence for when no input shows a fault. */
  summary?(evidence: number, tried: number): string;
}

/** The keys under which a counterexample holds the property's id and the input. Stored files depend on them. */
type StoredKeys = Record<"id" | "input", string>;

/** Shrinking stops after this many inputs, even if `simpler` never runs out. */
const MAX_SHRINKING_TRIES = 200;

type Failure<Input> = [Input, Judgement<Input>];

/** Moves to the first simpler input that fails too, until none does. One on which `fails` throws is passed over. */
export function shrink<Input, Result>(
  failure: [Input, Result],
  simpler: (input: Input) => Iterable<Input>,
  fails: (input: Input) => Result | undefined,
  tries = MAX_SHRINKING_TRIES,
): [Input, Result] {
  let left = tries;
  for (const input of simpler(failure[0])) {
    if (left-- === 0) break;
    const result = tryRunning(() => fails(input));
    if (result) return shrink([input, result], simpler, fails, left);
  }
  return failure;
}

/** Crashes that a finding names besides its fault. */
const LISTED_CRASHES = 3;

/** Two crashes are taken for one if their messages differ only in their numbers. */
function causeOf(crash: Crash | undefined): string | undefined {
  return crash?.reason.replace(/\d+/g, "");
}

/** A sentence for each cause of a crash, but for that of the fault itself. */
export function describeOtherCrashes(crashes: readonly Crash[], fault?: Crash): string[] {
  const causes = [fault, ...crashes].map(causeOf);
  const others = crashes.filter((crash, k) => causes.indexOf(causeOf(crash)) === k + 1);
  return others.slice(0, LISTED_CRASHES).map(({ when, reason }) => `It also throws ${when}: ${reason}`);
}

function valueFor<T extends string | boolean | undefined>(subject: ResolvedSubject, value: PerSubject<T>): T {
  return typeof value === "function" ? value(subject) : value;
}

function test<Input>(
  subject: ResolvedSubject,
  property: Property<Input>,
  inputs: Iterable<Input>,
  keys: StoredKeys,
): Outcome {
  const statement = valueFor(subject, property.statement);
  let [tried, evidence] = [0, 0];
  let first: Judgement<Input> | undefined;
  const crashed: Failure<Input>[] = [];
  const refuted = (failure: Failure<Input>): Outcome => {
    const failsAlike = (input: Input): Judgement<Input> | undefined => {
      const judgement = property.judge(subject, input);
      return judgement.fault && causeOf(judgement.crash) === causeOf(failure[1].crash) ? judgement : undefined;
    };
    const [input, judgement] = shrink(failure, (one) => property.simpler?.(one) ?? [], failsAlike);
    const { fault = [], crash, report, needed = input } = judgement;
    const others = describeOtherCrashes(
      crashed.flatMap(([, other]) => other.crash ?? []),
      crash,
    );
    const details = [...fault, ...(property.describe ? [property.describe(input, subject)] : []), ...others];
    const counterexample = { [keys.id]: valueFor(subject, property.id), [keys.input]: needed };
    return { verdict: "refuted", statement, details, tried, ...report, counterexample };
  };
  let note: string | undefined;
  for (const drawn of inputs) {
    const judgement = property.judge(subject, drawn);
    first ??= judgement;
    note ??= judgement.report?.note;
    tried++;
    evidence += judgement.evidence ?? 1;
    if (judgement.crash) crashed.push([drawn, judgement]);
    else if (judgement.fault) return refuted([drawn, judgement]);
  }
  if (crashed.length > 0) return refuted(crashed[0]);
  const plain = evidence > 0 ? `True in ${formatCount(tried, "run")}.` : "No run could be judged.";
  const outcome = {
    statement,
    details: [property.summary?.(evidence, tried) ?? plain],
    tried,
    ...first?.report,
    ...(note && { note }),
  };
  if (evidence === 0) return { verdict: "skipped", ...outcome };
  return { verdict: "holds", ...outcome, ...(valueFor(subject, property.referenceFree) && { hygiene: true }) };
}

/** The check that plans a task for each property that applies, shrinks what fails, and replays it. */
export function defineCheck<Input>(
  name: string,
  properties: readonly Property<Input>[],
  ownKeys: Partial<StoredKeys> = {},
): Check {
  const keys = { id: "property", input: "input", ...ownKeys };
  const applying = (subject: ResolvedSubject) => properties.filter((property) => property.applies(subject));
  return {
    name,
    plan: (subject) =>
      applying(subject).map((property) => ({
        id: valueFor(subject, property.id),
        unseeded: property.unseeded,
        run: (effort) => test(subject, property, property.inputs(subject, effort), keys),
      })),
    replay(subject, counterexample) {
      const read = <T>(key: string, schema: z.ZodType<T>): T =>
        parseData("The counterexample", z.object({ [key]: schema }), counterexample)[key];
      const id = read(keys.id, z.string());
      const property = applying(subject).find((each) => valueFor(subject, each.id) === id);
      if (!property) throw new InputError(`The ${name} check "${id}" does not apply to ${subject.name}.`);
      return test(subject, { ...property, simpler: undefined }, [read(keys.input, property.schema)], keys);
    },
  };
}

/** The judgement of a property's only input, where the subject turns out to owe nothing. */
export function skipped(...details: string[]): Judgement {
  return { evidence: 0, report: { details, tried: undefined } };
}

export function describeCrash({ when, reason }: Crash): string {
  return `It throws ${when}: ${reason}`;
}

/** The judgement or, if the subject throws on the way to it, that fault. */
export function judgeOrCrash<Input>(judge: () => Judgement<Input>): Judgement<Input> {
  try {
    return judge();
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    return { fault: [describeCrash(error)], crash: error };
  }
}
