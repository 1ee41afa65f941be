// Finds what a class is, and compares it with the algorithm that its name suggests.
import { definitionOf } from "../algorithms/shared/definition.js";
import { followsBuiltIn, nearestOf } from "../checks/conformance/trajectory.js";
import { describeSetting } from "../checks/contract/describe.js";
import { runOf, shapesOf, traceOf, withValues } from "../checks/contract/runs.js";
import { settingsOf, switchesOf, usualValues, type Values } from "../checks/contract/settings.js";
import { compare, conventionsIn, type Mismatch, observe } from "../compare/match.js";
import { describeVariants, type Variant } from "../compare/variants.js";
import type { Outcome } from "../contract/finding.js";
import { drawnKeys, type HyperSpec } from "../contract/hyper.js";
import { PRECISION_KEY } from "../contract/library.js";
import { tryRunning } from "../execute/blame.js";
import { spansOf } from "../execute/shapes.js";
import { identify } from "../identify/identify.js";
import { relativesOf } from "../identify/recognise.js";
import { formatCount } from "../math/format.js";
import { allFinite, type Vector } from "../math/vector.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import { ranksOf } from "../subjects/equations.js";
import { BUILT_IN_NAMES, builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { type Driven, withKeys } from "./drive.js";
import { call, pythonTuple, ruleScript, scriptOf } from "./script.js";

const SEED = 1;

/** Schedulers' names that mean one law. */
const LAWS: Record<string, string> = { poly: "polynomial-decay", polynomial: "polynomial-decay" };

const spelling = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** The built-in of the subject's kind that has its name, but for spelling and words that say nothing. */
function suggestedBy({ name, shape }: ResolvedSubject): ResolvedSubject | undefined {
  const bare = spelling(name.split(".").at(-1) as string).replace(
    /^(my|custom|fused)|(optimizer|legacy|(lr)?scheduler?|lr)$/g,
    "",
  );
  const found = LAWS[bare] ?? BUILT_IN_NAMES.find((candidate) => spelling(candidate) === bare);
  const reference = found === undefined ? undefined : builtIn(found);
  return reference?.shape === shape && definitionOf(reference) ? reference : undefined;
}

/** The keys that mean the same in every library, and so can be varied in the class and its reference at once. */
const VARIED = /^(beta[12]|epsilon|rho|momentum|weightDecay|nesterov|amsgrad|centered|power|minRate)$/;

/** What the built-in schedules call these settings. */
const SCHEDULE_KEYS: Record<string, string> = {
  gamma: "factor",
  decayRate: "factor",
  stepSize: "steps",
  decayT: "steps",
  decaySteps: "steps",
  transitionSteps: "steps",
};

/** The class's defaults, for the keys that the reference has too. */
function sharedValues(subject: ResolvedSubject, reference: ResolvedSubject): Values {
  const defaults = definitionOf(reference)?.defaults ?? {};
  const values: Values = {};
  for (const { key, usual } of settingsOf(subject)) {
    const theirs = (subject.schedule && SCHEDULE_KEYS[key]) || key;
    if (usual === null && key === "momentum" && key in defaults) values.momentum = 0;
    if (usual !== null && typeof usual === typeof defaults[theirs]) values[theirs] = usual;
  }
  // A wrapper is given momentum SGD to wrap.
  const inner = subject.library?.drivers[0].make.includes("momentum=0.9") && { momentum: 0.9 };
  return { ...inner, ...values, ...usualValues(subject) };
}

/** The runs are small enough for a script to list their numbers. */
function scenariosOf(subject: ResolvedSubject, reference: ResolvedSubject): Scenario[] {
  const hyper = { weightDecay: 0, ...sharedValues(subject, reference) };
  const ranks = ranksOf({ ...reference, ranks: undefined, reference }) ?? [1, 2];
  const shapes = subject.schedule ? [[]] : shapesOf(subject, [...ranks]).map((shape) => shape.map((side) => side >> 1));
  const steps = subject.schedule ? runOf(subject, SEED).steps : 12;
  const plain = runOf(subject, SEED, { hyper: { ...hyper, weightDecay: 0 }, shapes, steps });
  const defaults = definitionOf(reference)?.defaults ?? {};
  const varied = settingsOf(subject).filter(
    ({ key, others }) => VARIED.test(key) && key in defaults && others.length > 0,
  );
  // With no name to go by, more must tell near relatives apart: what follows a horizon, or a gradient that is clipped.
  const further = subject.schedule ? { steps: 3 * steps } : { gradients: "swinging" as const };
  return [
    ...(subject.schedule ? [] : [{ ...plain, shapes: shapes.slice(0, 1), steps: 3 }]),
    plain,
    ...(suggestedBy(subject) ? [] : [{ ...plain, ...further, mayRefuse: true }]),
    ...varied.map(({ key, others }) => ({ ...withValues(plain, { [key]: others[0] }), mayRefuse: true })),
  ];
}

function listOf(values: Vector, shapes: number[][]): string {
  const parts = spansOf(shapes).map((span, k) => {
    const numbers = Array.from(values.subarray(...span), (value) => Number(value.toPrecision(8)));
    return `np.reshape([${numbers.join(", ")}], ${pythonTuple(shapes[k])})`;
  });
  return `[${parts.join(", ")}]`;
}

function departureScript(subject: Driven, title: string, scenarios: Scenario[], { position, difference }: Mismatch) {
  const { step, index, actual, expected, allowed } = difference;
  const tolerance = Math.min(allowed, Math.abs(actual - expected) / 2 || allowed);
  const scenario = { ...scenarios[position], steps: step };
  const run = call(subject, scenario.hyper);
  const ending = (value: string): string[] => [
    `# The value that ${title} has.`,
    `np.testing.assert_allclose(${value}, ${expected}, rtol=0, atol=${tolerance.toPrecision(2)})`,
  ];
  if (subject.schedule) return scriptOf(subject, scenario, ending(`${run}[-1]`));
  const { x0, gradients } = planOf(scenarios[position]);
  const rows = gradients.slice(0, step).map((g) => `    ${listOf(g, scenario.shapes)},`);
  const setup = { ...scenario, start: listOf(x0, scenario.shapes), gradientList: "GRADIENTS[t]" };
  return ruleScript(subject, setup, [
    "GRADIENTS = [",
    ...rows,
    "]",
    ...ending(`np.diff(${run}, axis=0)[-1, ${index}]`),
  ]);
}

const labelOf = (name: string, conventions: readonly string[]): string =>
  conventions.length === 0 || conventions.includes("paper") ? name : `${name} (${conventions[0]})`;

/** The published code of these algorithms runs the Newton–Schulz iteration in bfloat16, and so do the libraries. */
const IN_BFLOAT16 = ["muon"];

/** The subject, as if it had been declared `like` the reference, and the runs on which to compare the two. */
function pairWith(subject: ResolvedSubject, reference: ResolvedSubject): [ResolvedSubject, Scenario[]] {
  const like = { ...subject, reference, algorithm: reference.name };
  if (!subject.library) return [like, [...followsBuiltIn.inputs(like, { seed: SEED })][0]];
  // A word would be read as a formula.
  const pinned = Object.entries(sharedValues(subject, reference)).filter(([, value]) => typeof value !== "string");
  const precision = subject.library.halfState || IN_BFLOAT16.includes(reference.name) ? "bfloat16" : subject.precision;
  const hyper = Object.fromEntries(pinned) as HyperSpec;
  return [{ ...like, hyper, precision, supports: ["weightDecay"] }, scenariosOf(subject, reference)];
}

function comparisonOf(declared: ResolvedSubject, scenarios: Scenario[]): ReturnType<typeof compare> | undefined {
  const observations = scenarios.map((scenario) => observe(declared, scenario));
  return tryRunning(() => compare(declared, declared.reference as ResolvedSubject, observations));
}

/**
 * The outcome for a subject that matches its reference on these runs. Some conventions differ only in how a change of
 * rate acts, so a class is named after a further run with one. Papers seldom say how it should act, so no way is a fault.
 */
function matched(statement: string, declared: ResolvedSubject, scenarios: Scenario[], steady: Variant[]): Outcome {
  const reference = declared.reference as ResolvedSubject;
  const sentence = (matches: Variant[], { length }: Scenario[]): string =>
    `It matches ${describeVariants(reference, matches)} in ${formatCount(length, "short run")}`;
  const isRule = declared.library && declared.create;
  const all: Scenario[] = isRule
    ? [...scenarios, { ...scenarios[1], schedule: "positive", mayRefuse: true }]
    : scenarios;
  const matches = isRule ? comparisonOf(declared, all)?.matches : steady;
  const details = [
    matches ? `${sentence(matches, all)}.` : `${sentence(steady, scenarios)}, but not once the rate changes.`,
  ];
  const isExact = matches && (!isRule || matches[0].notes.length === 0);
  const identity = isExact ? labelOf(reference.name, conventionsIn(matches)) : `near ${reference.name}`;
  return { verdict: "holds", statement, details, identity };
}

const KNOWN_ALGORITHM = "is a known algorithm";

/**
 * A constructor tells a class's hyperparameters, so each built-in is tried with those, which takes a hundredth of the
 * time that fitting them does. The built-ins that explain the most settings come first.
 */
function recognised(subject: ResolvedSubject): Outcome | undefined {
  const explained = (reference: ResolvedSubject): number => Object.keys(sharedValues(subject, reference)).length;
  const relatives = relativesOf(subject).map((relative) => builtIn(relative.subject.name));
  // Within a short run a schedule with more to it, such as a drop that comes later, looks like a simpler one.
  const size = (reference: ResolvedSubject): number =>
    subject.schedule ? Object.keys(definitionOf(reference)?.defaults ?? {}).length : 0;
  // A warm-up may be followed by any decay, which is the better name for the whole.
  const isPrefix = (reference: ResolvedSubject): number => Number("followedBy" in (definitionOf(reference) ?? {}));
  const order = (a: ResolvedSubject, b: ResolvedSubject): number =>
    isPrefix(a) - isPrefix(b) || explained(b) - explained(a) || size(a) - size(b);
  for (const reference of relatives.toSorted(order)) {
    // So coarse a precision cannot tell relatives apart.
    if (subject.library?.halfState || IN_BFLOAT16.includes(reference.name)) continue;
    const [declared, scenarios] = pairWith(subject, reference);
    // Steps that are lost in rounding, or a rate that never changes, would match anything.
    const rows = traceOf(subject, scenarios[0])?.rows ?? [];
    if (!rows.some((row) => allFinite(row) && row.some((value, i) => value !== rows[0][i]))) continue;
    const matches = comparisonOf(declared, scenarios)?.matches;
    if (matches) return matched(KNOWN_ALGORITHM, declared, scenarios, matches);
  }
  return undefined;
}

/**
 * Recognises a subject by fitting its constants, which needs no names of settings. A form that no convention has is not
 * taken for the algorithm.
 */
function fitted(subject: ResolvedSubject): Outcome | undefined {
  const found = tryRunning(() => identify(subject.library ? { ...subject, supports: [] } : subject, SEED));
  if (!found?.like) return undefined;
  const identity = labelOf(found.like, found.conventions);
  const isExact =
    !found.byRank && found.conventions.length > 0 && !found.details.some((line) => line.includes("on plain runs"));
  const outcome = { verdict: "holds", statement: KNOWN_ALGORITHM, details: found.details } as const;
  return { ...outcome, identity: isExact || !subject.create ? identity : `near ${found.like}` };
}

/** SGD with a momentum is another built-in. */
function referenceFor(subject: ResolvedSubject): ResolvedSubject | undefined {
  const named = subject.reference ? undefined : suggestedBy(subject);
  const hasMomentum = named?.name === "sgd" && settingsOf(subject).some(({ key }) => key === "momentum");
  return hasMomentum ? builtIn("momentum") : named;
}

export function findReference(subject: Driven): Outcome {
  const reference = referenceFor(subject);
  if (!reference) {
    const details = ["It matches no built-in, so only the contract applies."];
    return (
      (subject.library ? recognised : fitted)(subject) ?? { verdict: "skipped", statement: KNOWN_ALGORITHM, details }
    );
  }
  const title = definitionOf(reference)?.title as string;
  const statement = `it should be ${title}, as its name suggests`;
  const [declared, scenarios] = pairWith(subject, reference);
  const comparison = comparisonOf(declared, scenarios);
  if (!comparison) return { verdict: "skipped", statement, details: [`It could not be run beside ${title}.`] };
  if (comparison.matches) return matched(statement, declared, scenarios, comparison.matches);
  // Steps near the rounding of x, which a rule reads back from x, can be a percent off in float32.
  const canWiden = subject.library && subject.create && subject.framework === "pytorch";
  const wide = withKeys(declared, { [PRECISION_KEY]: "float64" });
  const widened = canWiden && comparisonOf(wide, scenarios)?.matches;
  if (widened) return matched(statement, wide, scenarios, widened);
  for (const { setting, value } of subject.library ? switchesOf(subject) : []) {
    const switched = withKeys(declared, { [setting.key]: value });
    const matches = comparisonOf(switched, scenarios)?.matches;
    if (!matches) continue;
    const found = matched(statement, switched, scenarios, matches);
    const note = `It is ${title} only with ${describeSetting(subject, setting.key, value)}, which is not its default.`;
    return { ...found, note };
  }
  // Code that has no setting for one of the algorithm's constants may be the algorithm, with that constant written in.
  const told = sharedValues(subject, reference);
  const isTold = subject.library && (subject.schedule || drawnKeys(reference.hyper ?? {}).every((key) => key in told));
  const other = isTold ? recognised(subject) : fitted(subject);
  if (!isTold && other?.identity?.split(" ")[0] === reference.name) return { ...other, statement };
  const nearest = nearestOf(comparison.mismatches);
  // Many edits fit the first and smallest run, so the diagnosis is given the second too.
  const { fault = [] } = followsBuiltIn.judge(declared, scenarios.slice(0, Math.max(2, nearest.position + 1)));
  return {
    verdict: "refuted",
    statement,
    details: [...fault, ...(other?.details.slice(0, 1) ?? [])],
    identity: other?.identity?.startsWith("near ") || !other ? `not ${reference.name}` : other.identity,
    script: subject.library && departureScript(subject, title, scenarios, nearest),
  };
}
