import { stamp } from "../../contract/stored.js";
import { InputError } from "../../math/input-error.js";
import { questionFrom, type SumQuestion, withConstants } from "../../problems/parts/question.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { refuseMisspeltSettings } from "../../subjects/schema.js";
import { sumSettingsFor, usualMeasure } from "../../subjects/sum-claims.js";
import { CERTIFICATE_FORMAT, type Certificate } from "../certificate.js";
import type { WorstCaseOptions } from "../worst-case.js";
import { analyzeSum, type SumAnalysis } from "./analyze.js";
import { describeSumSettings } from "./explain.js";
import { requireClearYields } from "./yielded-names.js";

export interface SumWorstCase extends Omit<SumAnalysis, "proved"> {
  subject: string;
  question: SumQuestion;
  /** The constants and hyperparameters that were used, for a person. */
  settings: string;
  /** The certificate is present when `upper` is finite. As JSON it is a file that `replay` verifies. */
  certificate?: Certificate;
}

/** The constants of a worst case, unless the class or `hyper` sets them. */
const USUAL: Readonly<Record<string, number | string>> = { L: 1, G: 1, D: 1, R: 1, beta: 1, sigma: 1, n: 3 };

function questionOf(
  subject: ResolvedSubject,
  { steps, mu, hyper: asked = {}, ...options }: WorstCaseOptions,
): SumQuestion {
  refuseMisspeltSettings(subject.name, asked);
  const own = sumSettingsFor(subject, options.class, { ...(mu !== undefined && { mu }), ...asked });
  const open = Object.entries(withConstants(options.class, {})).flatMap(([key, setting]) =>
    typeof setting === "object" ? key : [],
  );
  if (mu !== undefined && !open.includes("mu")) throw new InputError(`Worst case: ${options.class} has no mu to set.`);
  const missing = open.find((key) => !(key in USUAL) && typeof (own[key] ?? {}) === "object");
  if (missing)
    throw new InputError(
      `Worst case: ${options.class} needs ${missing}. Write it after its class, as (${missing}=0.1).`,
    );
  const hyper = { ...Object.fromEntries(open.flatMap((key) => (key in USUAL ? [[key, USUAL[key]]] : []))), ...own };
  // Unless the question says what to measure, it is that of the subject's first claim on the same parts.
  const isOpen = !(options.metric ?? options.measure ?? options.start ?? options.iterate);
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const question = questionFrom(
    { ...(isOpen && usualMeasure(subject, options.class)), ...given, class: options.class, hyper },
    steps,
  );
  const lists = Object.entries(question.hyper).filter(
    ([, setting]) => typeof setting === "object" && "oneOf" in setting,
  );
  return { ...question, positions: Object.fromEntries(lists.map(([key]) => [key, 0])) };
}

/** Does what `worstCase` does on a sum of parts, for a subject that is already loaded. */
export function sumWorstCaseOf(subject: ResolvedSubject, options: WorstCaseOptions): SumWorstCase {
  const question = questionOf(subject, options);
  requireClearYields(subject, question);
  const { proved, ...analysis } = analyzeSum(subject, question, options.seed);
  return {
    subject: subject.name,
    question,
    settings: describeSumSettings(question),
    ...analysis,
    certificate: proved && stamp(CERTIFICATE_FORMAT, { subject: subject.name, cases: [], proofs: [], sums: [proved] }),
  };
}
