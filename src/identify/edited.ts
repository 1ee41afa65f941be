import { definitionOf } from "../algorithms/shared/definition.js";
import { callsAny, equationsOf, fingerprintOf, knowledgeOf } from "../algorithms/shared/reading.js";
import { codeOf, isRule, type RuleDefinition } from "../algorithms/shared/rule.js";
import { type Mismatch, mismatchWith, type Observation, roundingFor, type Standard } from "../compare/match.js";
import { firstDifference } from "../compare/rounding.js";
import { executeVariant, type Variant } from "../compare/variants.js";
import { type Edit, editsOf, OLD, unguardedDivisions } from "../equations/edits.js";
import { REDUCTIONS } from "../equations/operations.js";
import { printEquations, printExpression } from "../equations/print.js";
import type { Block } from "../equations/syntax.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { spansOf } from "../execute/shapes.js";
import { formatCount } from "../math/format.js";
import { allFinite, type Vector } from "../math/vector.js";

interface Run {
  plan: RecordedPlan;
  trace: Trace;
}

/**
 * An edit takes a millisecond or two to compile. This many cover every edit of two conventions of the longest built-in.
 */
const MOST_EDITS = 2500;

/** A later edit displaces an earlier one only if its squared error is this many times smaller. */
const CLEARLY_NEARER = 4;

const COUPLING = ["gradient", ...[...REDUCTIONS].flatMap(([name, { over }]) => (over === "all" ? name : []))];

function settingsIn({ convention, options }: Variant, { hyper }: RecordedPlan) {
  return { ...hyper, ...(convention && { convention }), ...options };
}

/** The tensor in which the runs part. A row may go on past x with the rule's output. */
function tensorAt({ shapes, x0 }: RecordedPlan, index: number): number {
  return spansOf(shapes).findIndex(([, to]) => index % x0.length < to);
}

function firstSteps({ plan, trace }: Run, steps: number): Run {
  const { gradients, rates, tensors } = plan;
  const cut = { gradients: gradients.slice(0, steps), rates: rates.slice(0, steps), tensors: tensors.slice(0, steps) };
  return { plan: { ...plan, ...cut, steps: cut.rates.length }, trace: { ...trace, rows: trace.rows.slice(0, steps) } };
}

function oneTensor({ plan, trace }: Run, k: number): Run {
  const [from, to] = spansOf(plan.shapes)[k];
  const { length } = plan.x0;
  const part = (row: Vector): Vector =>
    Float64Array.from([...row.subarray(from, to), ...row.subarray(length + from, length + to)]);
  const tensors = plan.tensors.map((all) => all && [all[k]]);
  return {
    plan: { ...plan, shapes: [plan.shapes[k]], x0: part(plan.x0), gradients: plan.gradients.map(part), tensors },
    trace: { rows: trace.rows.map(part), start: part(plan.x0) },
  };
}

/** A comparison expects nothing where the reference is not finite, but an explanation must give each NaN too. */
function failsAlike(actual: Trace, expected: Trace): boolean {
  return expected.rows.every((row, t) =>
    row.every(
      (value, i) => i >= (actual.rows[t]?.length ?? 0) || Number.isFinite(value) === Number.isFinite(actual.rows[t][i]),
    ),
  );
}

/** The lines that only one of two listings has or, if they have the same ones, those that are in another order. */
function changedLines(...blocks: [Block, Block]): [string[], string[]] {
  const [before, after] = blocks.map((block) =>
    printEquations(block)
      .map((line) => line.trim())
      .filter((line) => !line.startsWith(OLD) && line !== "end"),
  );
  while (before.length > 0 && before[0] === after[0]) for (const lines of [before, after]) lines.shift();
  while (before.length > 0 && before.at(-1) === after.at(-1)) for (const lines of [before, after]) lines.pop();
  const [lost, gained] = [
    before.filter((line) => !after.includes(line)),
    after.filter((line) => !before.includes(line)),
  ];
  return lost.length + gained.length > 0 ? [lost, gained] : [before, after];
}

function bothWays(reference: Block, code: Block): string[] {
  const [before, after] = changedLines(reference, code).map((lines) => lines.join("; ") || "(no such line)");
  return before === after ? [] : [`The reference: ${before}`, `This code:     ${after}`];
}

/** The lines in which two settings of the same equations differ, if they do. */
export function linesBothWays(reference: Variant, code: Variant, plan: RecordedPlan, index: number): string[] {
  const definition = definitionOf(code.code);
  if (!isRule(definition)) return [];
  const shape = plan.shapes[tensorAt(plan, index)];
  const [before, after] = [reference, code].map((variant) =>
    equationsOf(definition, knowledgeOf(definition, settingsIn(variant, plan), shape)),
  );
  return bothWays(before, after);
}

/** Tries edits of one rule's equations against what the subject did. */
export class EditSearch {
  private readonly definition: RuleDefinition;
  private readonly evidence: readonly Observation[];
  private readonly standard: Standard;
  /** If the subject gave a NaN, an edit may divide by 0 as code does, and not as our rules do. */
  private readonly definitions: RuleDefinition[];

  constructor(definition: RuleDefinition, evidence: readonly Observation[], standard: Standard) {
    this.definition = definition;
    this.evidence = evidence;
    this.standard = standard;
    const staysFinite = evidence.every((observation) => observation.result()?.trace.rows.every(allFinite) ?? true);
    this.definitions = staysFinite ? [definition] : [definition, { ...definition, zeroQuotients: false }];
  }

  /** Compiles the edited statements once for each way to divide by 0. */
  codesOf(statements: Block): Variant["code"][] {
    return this.definitions.map((one) => ({
      name: this.definition.name,
      create: Object.assign(codeOf(one, statements), { definition: one }),
    }));
  }

  /** A quick test on one short run, which allows float32 rounding in place of disturbed runs. It gives the squared error. */
  screen(variant: Variant, { plan, trace }: Run, width: number): number {
    const expected = tryRunning(() => executeVariant(variant, plan));
    const { precision } = this.standard;
    const rounding = roundingFor(variant, plan, {
      precision: precision === "float64" ? "float32" : precision,
      opaque: true,
    });
    // An edit that drops the output would agree with any output.
    if (!expected || !(expected.rows[0]?.length >= width)) return Infinity;
    if (!failsAlike(trace, expected) || firstDifference(trace, expected, rounding)) return Infinity;
    const errors = trace.rows.flatMap((row, t) =>
      Array.from(row, (value, i) => (value - expected.rows[t]?.[i]) ** 2 || 0),
    );
    return errors.reduce((sum, error) => sum + error, 0);
  }

  reproduces(variant: Variant, codes: Variant["code"][]): boolean {
    return this.evidence.every((observation) => {
      const run = observation.result();
      const fits = (guess: Variant): boolean | undefined =>
        run &&
        failsAlike(run.trace, executeVariant(guess, run.plan)) &&
        !mismatchWith(guess, [observation], this.standard);
      // A run that the reference refuses is no evidence.
      if (!run || !tryRunning(() => executeVariant(variant, run.plan))) return true;
      return codes.some((code) => tryRunning(() => fits({ ...variant, code })));
    });
  }
}

/**
 * Looks for one small edit of the reference's equations that reproduces all the evidence, whose first run is the one
 * that failed. `variants` are the forms that the subject may take, the nearest first.
 */
export function explainByEdit(
  variants: readonly Variant[],
  evidence: readonly Observation[],
  { step, index }: Mismatch["difference"],
  standard: Standard,
): string[] | undefined {
  const definition = definitionOf(variants[0].code);
  const failed = evidence[0].result();
  if (!isRule(definition) || !failed) return undefined;
  const own = definition.statements();
  const k = tensorAt(failed.plan, index);
  let screen = failed;
  if (!failed.plan.problem) {
    screen = firstSteps(failed, step + 2);
    if (!callsAny(own, ...COUPLING)) screen = oneTensor(screen, k);
  }
  const width = index < failed.plan.x0.length ? 0 : screen.trace.rows[0].length;
  const search = new EditSearch(definition, evidence, standard);
  const forms = variants.map((variant) => {
    const hyper = { ...settingsIn(variant, failed.plan), ...failed.plan.tensors[0]?.[k].hyper };
    const known = knowledgeOf(definition, hyper, failed.plan.shapes[k]);
    return { variant, known, fingerprint: fingerprintOf(equationsOf(definition, known), known) };
  });
  const runs = `all ${formatCount(evidence.length, "run")} tried`;
  let left = MOST_EDITS;
  for (const fingerprint of new Set(forms.map((form) => form.fingerprint))) {
    const alike = forms.filter((form) => form.fingerprint === fingerprint);
    const [{ variant, known }] = alike;
    const divisions = definition.zeroQuotients === false ? [] : unguardedDivisions(own, known);
    const edits: (Edit & Partial<(typeof divisions)[number]>)[] = [...divisions, ...editsOf(own, known)];
    let best: { error: number; sentences: string[] } | undefined;
    for (const { note, statements, division } of edits.slice(0, Math.max(0, left))) {
      const edited = statements();
      const codes = search.codesOf(edited).slice(0, division ? 1 : undefined);
      const error = Math.min(...codes.map((code) => search.screen({ ...variant, code }, screen, width)));
      if (!(error < (best ? best.error / CLEARLY_NEARER : Infinity))) continue;
      if (!alike.some((form) => search.reproduces(form.variant, codes))) continue;
      const sentences = division
        ? [`It divides by 0 in ${printExpression(division)}, where the reference takes 0. That reproduces ${runs}.`]
        : [
            `One edit of the equations reproduces ${runs}: ${note}.`,
            ...bothWays(equationsOf(definition, known), equationsOf(definition, known, edited)),
          ];
      best = { error, sentences };
      // Under coarser rounding, an edit that is only near the true one can fit too, so the search goes on.
      if (standard.precision === "float64") break;
    }
    if (best) return best.sentences;
    left -= edits.length;
  }
  return undefined;
}
