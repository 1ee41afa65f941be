// The settings that the contract varies, and the runs that it varies them on.
import { OPTIONS } from "../../algorithms/shared/options.js";
import { formulaScope } from "../../contract/classes.js";
import { drawnKeys, type HyperSpec, type HyperValue, resolveHyper } from "../../contract/hyper.js";
import { nameOfSetting, type Setting } from "../../contract/library.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import type { Trace } from "../../execute/plan.js";
import { fitRank } from "../../execute/shapes.js";
import { isDriven } from "../../scenarios/recipes.js";
import { describeScenario, planOf, type Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions, settingsWith } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { ownSettings } from "../../subjects/settings.js";

export type Values = Scenario["hyper"];

/** The constants of the contract's quadratic, for settings that are formulas. */
export const KNOWN = { L: 1, mu: 0.5, lipschitz: 4, radius: 4, noise: 0.1, terms: 3, horizon: 40 };

/** A tensor of each rank up to a convolution's. No side is 1, and no two sides of a matrix are equal. */
const SHAPE_OF_RANK = [[], [7], [6, 4], [4, 3, 2], [4, 3, 2, 2]];

/** Flags that choose how a step is computed, and not what it is. */
const IMPLEMENTATIONS = /foreach|fused|triton|compile|vectori[sz]ed|multiTensor/i;

/** Code that is like a built-in is compared with it, which says more than the contract does. */
export function hasNoBuiltIn(subject: ResolvedSubject): boolean {
  return subject.algorithm === undefined && !subject.cannotRefuse;
}

export function isPlainRule(subject: ResolvedSubject): boolean {
  return subject.shape === "create" && !isDriven(subject) && hasNoBuiltIn(subject);
}

export function choosesImplementation({ key, others }: Setting): boolean {
  return IMPLEMENTATIONS.test(key) && others.every((value) => typeof value === "boolean");
}

function valuesAt(spec: HyperSpec, position: number): Values {
  return resolveHyper(spec, formulaScope(KNOWN), () => position).hyper;
}

/** A discovered class keeps its defaults. Other code has each setting in the middle of its range. */
export function usualValues(subject: ResolvedSubject): Values {
  if (!subject.library) return valuesAt(settingsWith(subject), 0.5);
  const rate = subject.library.settings.find(({ key }) => key === "learningRate");
  return { learningRate: rate?.usual ?? 0.01 };
}

/**
 * The settings to vary are a discovered class's arguments. For other code they are the keys that have a range or list,
 * and the options that it supports.
 */
export function settingsOf(subject: ResolvedSubject): Setting[] {
  if (subject.library) return subject.library.settings;
  const usual = usualValues(subject);
  const varied = (key: string, spec: HyperSpec): Setting => {
    const values = [1, 0, 0.3, 0.7].map((position) => valuesAt(spec, position)[key]);
    const others = [...new Set(values)].filter((value) => value !== usual[key]);
    return { key, argument: key, usual: usual[key], others: others.slice(0, typeof usual[key] === "number" ? 2 : 4) };
  };
  const own = drawnKeys(ownSettings(subject)).map((key) => varied(key, settingsWith(subject)));
  const options = exercisedOptions(subject).flatMap((option) =>
    Object.keys(OPTIONS[option].on).map((key) => varied(key, settingsWith(subject, [option]))),
  );
  const all = [...own, ...options];
  return all.filter(({ key }, index) => all.findIndex((other) => other.key === key) === index);
}

/** The usual values, with weight decay, momentum and a warm-up turned on, since other settings act only through them. */
export function busyValues(subject: ResolvedSubject): Values {
  const off = settingsOf(subject).filter(
    ({ key, usual, others }) => /^(weightDecay|momentum|warmupSteps)$/.test(key) && !usual && others.length > 0,
  );
  return { ...usualValues(subject), ...Object.fromEntries(off.map(({ key, others }) => [key, others[0]])) };
}

/** Counts of steps before something happens. */
const WAITS = /(steps?|frequency|period|interval|gap|every)$/i;

/** Values that cut the counts whose keys match, so that what waits for them happens within a short run. */
export function hurriedValues(subject: ResolvedSubject, but?: string, counts = WAITS): Values {
  const cut = settingsOf(subject).filter(
    ({ key, usual, real }) => key !== but && !real && counts.test(key) && Number(usual) > 3,
  );
  return Object.fromEntries(cut.map(({ key, others }) => [key, others[0]]));
}

/** Lists each setting that is a flag or a word, once for each of its other values. */
export function switchesOf(subject: ResolvedSubject): { setting: Setting; value: HyperValue }[] {
  return settingsOf(subject)
    .filter((setting) => !choosesImplementation(setting))
    .flatMap((setting) =>
      setting.others.filter((value) => typeof value !== "number").map((value) => ({ setting, value })),
    );
}

export function shapeOfRank(rank: number): number[] {
  return SHAPE_OF_RANK[rank] ?? fitRank(SHAPE_OF_RANK[4], rank);
}

/** A tensor of each of these ranks that the subject accepts, or two of a rank that it does. */
export function shapesOf({ ranks, schedule }: ResolvedSubject, wanted = [1, 2]): number[][] {
  if (schedule) return [[]];
  const accepted = wanted.filter((rank) => ranks?.includes(rank) ?? true);
  const [only = Math.max(...(ranks ?? [1]))] = accepted;
  return (accepted.length > 1 ? accepted : [only, only]).map(shapeOfRank);
}

/** A schedule is followed to its end, and a rule for long enough that a momentum and a period of 6 both show. */
function lengthOfRun(subject: ResolvedSubject, hyper: Values): number {
  if (!subject.schedule) return 8;
  return Math.ceil(Math.min(1e4, Number(valueIn(subject, hyper, "steps") ?? KNOWN.horizon)));
}

export function valueIn(subject: ResolvedSubject, hyper: Values, key: string): HyperValue | undefined {
  return hyper[key] ?? subject.library?.settings.find((setting) => setting.key === key)?.usual ?? undefined;
}

/** A short run on noisy gradients at the usual values, but for what `changes` says. */
export function runOf(subject: ResolvedSubject, seed: number, changes: Partial<Scenario> = {}): Scenario {
  const { hyper = usualValues(subject) } = changes;
  const steps = lengthOfRun(subject, hyper);
  const label = subject.schedule ? "ordinary settings" : "noisy gradients";
  return { label, seed, steps, shapes: shapesOf(subject), gradients: "noisy", ...changes, hyper };
}

export function withValues(scenario: Scenario, values: Values): Scenario {
  return { ...scenario, hyper: { ...scenario.hyper, ...values } };
}

/** Many settings are compared with the same plain run, so the last subject's traces are kept. */
let recent: { subject?: ResolvedSubject; traces: Map<string, Trace | undefined> } = { traces: new Map() };

/** Gives nothing if the code throws, which is for the check of degenerate inputs to report. */
export function traceOf(subject: ResolvedSubject, scenario: Scenario): Trace | undefined {
  if (recent.subject !== subject) recent = { subject, traces: new Map() };
  const key = JSON.stringify({ ...scenario, label: "", hyper: Object.entries(scenario.hyper).sort() });
  if (!recent.traces.has(key)) {
    const trace = tryRunning(() => execute(subject, planOf(scenario)));
    recent.traces.set(key, trace);
  }
  return recent.traces.get(key);
}

/** Writes a setting in the code's own terms, such as "weight_decay = 0.1". */
export function describeSetting(subject: ResolvedSubject, key: string, value: HyperValue | null | undefined): string {
  const setting = settingsOf(subject).find((each) => each.key === key);
  const text = subject.library && typeof value === "boolean" ? (value ? "True" : "False") : (value ?? "None");
  return `${setting ? nameOfSetting(setting) : key} = ${text}`;
}

/** The sentence about a run, with the settings under the code's own names. */
export function describeInOwnTerms(scenario: Scenario, { library }: ResolvedSubject): string {
  const named = Object.entries(scenario.hyper).flatMap(([key, value]) => {
    const setting = library?.settings.find((each) => each.key === key);
    if (!library) return [[key, value]];
    if (!setting && key === "learningRate") return [["lr", value]];
    return setting ? [[nameOfSetting(setting), typeof value === "boolean" ? (value ? "True" : "False") : value]] : [];
  });
  return describeScenario({ ...scenario, hyper: Object.fromEntries(named) });
}
