import type { BuiltIn } from "../algorithms/shared/definition.js";
import { callsAny, equationsOf, fingerprintOf, knowledgeOf } from "../algorithms/shared/reading.js";
import { type Form, isRule, type Rule, type RuleDefinition } from "../algorithms/shared/rule.js";
import { conventionsOf, toggle, type Variant } from "../compare/variants.js";
import type { Precision } from "../contract/subject.js";
import { type Block, namesRead } from "../equations/syntax.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import type { Scenario } from "../scenarios/recorded.js";
import { type Fit, fitRule } from "./fit.js";

export interface Recognition extends Fit {
  builtIn: BuiltIn;
  /** The run in which the built-in was recognised. */
  probe: Scenario;
}

/** One run of the subject. */
export interface Probe {
  scenario: Scenario;
  plan: RecordedPlan;
  trace: Trace;
  precision: Precision;
}

/** The probe with some changes. Nothing, if the subject does not move or stay finite in it. */
type Prober = (changes: Partial<Scenario>) => Probe | undefined;

/** What a probe's `hyper` may hold, and a plain rule must not pick up from it. */
const PLAIN = { weightDecay: 0, momentum: 0, dampening: 0, centered: false, maximize: false };
/** Each sign tells one bit, and some 4,000 of them fix a decay rate to about three digits. */
const SIGN_STEPS = [3, 14, 300];
/** Any value at which no term vanishes. */
const TYPICAL = 0.5;
const SQUARE_SIDE = 4;

/** Fits a rule on the run that shows its settings best. */
function fitOnItsProbe(
  definition: RuleDefinition,
  equations: Block,
  variant: Variant,
  keys: string[],
  probeWith: Prober,
) {
  const fitOn = (probe: Probe | undefined, hints: Parameters<typeof fitRule>[5]) => ({
    probe,
    fit: probe && fitRule(variant, keys, probe.plan, probe.trace, probe.precision, hints),
  });
  const multiplies = callsAny(equations, "matmul", "alongAxis");
  // Only on noisy gradients does a batch give another gradient at another point, and is a matrix well conditioned.
  const changes: Partial<Scenario> = {
    ...((multiplies || callsAny(equations, "gradient")) && { gradients: "noisy" }),
    ...(definition.squareOnly && { shapes: [[SQUARE_SIDE, SQUARE_SIDE]] }),
  };
  if (!callsAny(equations, "sign")) return fitOn(probeWith(changes), { isRough: callsAny(equations, "matmul") });
  // In a short run few signs can be wrong, so it is easy to fit, and each fit is the start of the next.
  let found: ReturnType<typeof fitOn> | undefined;
  for (const steps of SIGN_STEPS) {
    found = fitOn(probeWith({ ...changes, steps }), { isRough: true, near: found?.fit?.values });
    if (!found.fit) break;
  }
  return found as ReturnType<typeof fitOn>;
}

function fitInAnyForm(
  rule: Rule,
  variants: Variant[],
  extraKeys: string[],
  probeWith: Prober,
): Recognition | undefined {
  const { definition } = rule;
  const drawn = Object.keys(definition.hyper).filter(
    (key) => typeof definition.hyper[key] === "object" && key !== "weightDecay",
  );
  // The probe also gives numbers that the rule has no range for, such as a fixed ε. Code may have its own written in.
  const undrawn = Object.keys(probeWith({})?.plan.hyper ?? {}).filter(
    (key) => typeof definition.defaults[key] === "number" && !drawn.includes(key) && !(key in PLAIN),
  );
  const forms: Form[] = [{}, ...(definition.forms ?? [])];
  const attempts = [
    ...forms.map((form) => ({ ...form, constants: [] as string[] })),
    ...forms
      .map((form) => ({ ...form, constants: undrawn.filter((key) => !form.keys?.includes(key)) }))
      .filter(({ constants }) => constants.length > 0),
  ];
  for (const { options = {}, keys = [], constants } of attempts) {
    const candidates = [...drawn, ...keys, ...constants, ...extraKeys];
    // Conventions that differ only in their defaults, or in what a plain run never shows, fail together.
    const failed = new Set<string>();
    const fits = variants.flatMap((form): Recognition | [] => {
      const variant = { ...form, options: { ...PLAIN, ...options, ...form.options } };
      const typical = Object.fromEntries(candidates.map((key) => [key, TYPICAL]));
      const hyper = { convention: form.convention, ...variant.options, ...typical };
      const known = knowledgeOf(definition, hyper, probeWith({})?.plan.shapes[0]);
      const equations = equationsOf(definition, known);
      const read = namesRead(equations);
      const fingerprint = fingerprintOf(equations, known, candidates);
      // A rule without a rate is the same rule with a rate of 1.
      if (failed.has(fingerprint) || !read.has("learningRate")) return [];
      if (constants.length > 0 && !constants.some((key) => read.has(key))) return [];
      const free = candidates.filter((key) => read.has(key));
      const { fit, probe } = fitOnItsProbe(definition, equations, variant, free, probeWith);
      // With one of a form's own numbers at 0, the form is a simpler rule.
      if (!fit || !probe || keys.some((key) => fit.values[key] === 0 && definition.defaults[key] !== 0)) {
        failed.add(fingerprint);
        return [];
      }
      const set = Object.entries(options).filter(
        ([key, value]) => typeof value !== "boolean" && value !== probe.plan.hyper[key],
      );
      const values = { ...options, ...form.options, ...fit.values } as Fit["values"];
      return {
        ...fit,
        builtIn: rule,
        values,
        fixed: [...fit.fixed, ...set.map(([key]) => key)],
        probe: probe.scenario,
      };
    });
    const [best] = fits.sort(
      (a, b) =>
        Number(b.isExact) - Number(a.isExact) ||
        a.fixed.length - b.fixed.length ||
        a.surprises - b.surprises ||
        a.values.epsilon - b.values.epsilon,
    );
    if (best) return best;
  }
  return undefined;
}

/** Plain rules first, then with weight decay, and then with one common bug. */
export function* recogniseRule(builtIns: BuiltIn[], { shapes }: Scenario, probeWith: Prober) {
  const rules = builtIns.filter(
    (one): one is Rule => isRule(one.definition) && (one.definition.ranks?.includes(shapes[0].length) ?? true),
  );
  const decaying = rules.filter(({ definition }) => typeof definition.hyper.weightDecay === "object");
  const plain = rules.filter((rule) => !decaying.includes(rule));
  for (const rule of plain) yield fitInAnyForm(rule, conventionsOf(rule.subject), [], probeWith);
  // A rule that is named for its decay goes first, since a library's plain rule may decay in the same way.
  for (const rule of [...decaying, ...plain]) {
    const variants = legitimateDecays(rule);
    yield fitInAnyForm(rule, variants, ["weightDecay"], probeWith);
  }
  for (const rule of plain) {
    const bugs = (rule.definition.commonBugs ?? []).filter(({ key }) => key !== "decoupled");
    const variants = conventionsOf(rule.subject).slice(0, 2);
    yield fitInAnyForm(
      rule,
      bugs.flatMap((bug) => variants.flatMap((variant) => toggle(variant, bug))),
      [],
      probeWith,
    );
  }
}

/** The conventions, and the other ways to decay that the rule's own authors offer. */
function legitimateDecays({ subject, definition }: Rule): Variant[] {
  const variants = conventionsOf(subject);
  const choices = definition.openChoices?.filter(({ needs }) => needs === "weightDecay") ?? [];
  return [...variants, ...choices.flatMap((choice) => toggle(variants[0], choice))];
}
