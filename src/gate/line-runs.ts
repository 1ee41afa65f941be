import { formulaScope } from "../contract/classes.js";
import { type Hyper, resolveHyper } from "../contract/hyper.js";
import type { Line } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { createRandom } from "../math/random.js";
import { settingsWith } from "../scenarios/settings.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { leftToDefaults, OWN_DEFAULTS, type RecordedRun, startingFrom } from "./recorded-run.js";

const LINES = 32;
/** The first few steps that a search tries show how it interpolates. Later ones hang on rounding. */
const TRIALS = 4;
/** Stands for the step on a line that the search gives up on by throwing. */
const NO_STEP = -1;

/** φ(a) = start + (s + error)a + ca²/2 + qa⁴/4 + h(1 − cos ωa), and NaN beyond the wall. φ′ leaves out the error. */
interface LineShape {
  start?: number;
  s?: number;
  error?: number;
  c: number;
  q?: number;
  h?: number;
  omega?: number;
  wall?: number;
}

/** A family makes a line from u, which sweeps from 0 to 1 over the lines of one run, and from v, which is random. */
type Family = (u: number, v: number) => LineShape;

const barelyDescending: Family = (u) => ({ c: 2 * (1 - 10 ** (-6 * u)) });
const parabolas: Family = (u) => ({ c: 10 ** (8 * u - 3) });
const walled: Family = (u, v) => ({ c: 10 ** (4 * u - 2), wall: (1.1 + v) * 10 ** (2 - 4 * u) });
/** The search cannot find a minimum, and must settle for the best step that it has seen. */
const cutShort: Family = (u, v) => ({ c: 10 ** (4 * u - 2), wall: (0.1 + 0.8 * v) * 10 ** (2 - 4 * u) });
/**
 * These lines rise against their slope, or are flat. They start from 0, or rounding would hide the rise over a short
 * step.
 */
const hopeless: Family = (u, v) => (v < 0.5 ? { start: 0, c: u, error: 2 } : { start: 0, c: u, s: 0 });
const FAMILIES: Record<string, Family> = {
  parabolas,
  "lines where a unit step barely descends": barelyDescending,
  "lines that steepen": (u, v) => ({ c: 10 ** (2 * v - 2), q: 10 ** (8 * u - 4) }),
  "lines with several dips": (u, v) => ({ c: 0.1, h: 10 ** (1.5 * v - 1.5), omega: 10 ** (1.5 * u) }),
};

function lineOf({ start = 1, s = -1, error = 0, c, q = 0, h = 0, omega = 0, wall = Infinity }: LineShape): Line {
  const at = (a: number, result: number): number => (a > wall ? Number.NaN : result);
  return {
    value: (a) => at(a, start + (s + error) * a + (c * a * a) / 2 + (q * a ** 4) / 4 + h * (1 - Math.cos(omega * a))),
    slope: (a) => at(a, s + c * a + q * a ** 3 + h * omega * Math.sin(omega * a)),
  };
}

/**
 * The run has one row: the step that the search returns on each line, and the first few that it tries. Settings are
 * drawn afresh for each line.
 */
function lineRun(
  subject: ResolvedSubject,
  label: string,
  family: Family,
  adapt = (hyper: Hyper) => hyper,
): RecordedRun {
  const { uniform } = createRandom(0);
  const sweep = Float64Array.from({ length: LINES }, (_, k) => (k + uniform()) / LINES);
  const draws = Array.from(sweep, () => ({
    v: uniform(),
    hyper: adapt(resolveHyper(settingsWith(subject), formulaScope({}), uniform).hyper),
  }));
  const stepsOn = (u: number, k: number): number[] => {
    const search = tryRunning(() => execute(subject, { hyper: draws[k].hyper, line: lineOf(family(u, draws[k].v)) }));
    const { calls = [], result } = search?.ending === "returned" ? search : {};
    const step = Number(result ?? NO_STEP);
    const trials = [...new Set(calls.map(({ a }) => a).filter((a) => a !== 0))];
    return [step, ...Array.from({ length: TRIALS }, (_, count) => trials[count] ?? step)];
  };
  return {
    plan: startingFrom(label, sweep, 1),
    traceOf({ x0 }) {
      const steps = Float64Array.from([...x0].flatMap(stepsOn));
      return steps.some((step) => step !== NO_STEP) ? { rows: [steps] } : undefined;
    },
  };
}

export function lineRuns(subject: ResolvedSubject): RecordedRun[] {
  const families = { ...FAMILIES, ...(subject.supports?.includes("nonFiniteValues") && { "lines that end": walled }) };
  const runs = Object.entries(families).map(([label, family]) => lineRun(subject, label, family));
  if (subject.cannotRefuse) return runs;
  const either: Family = (u, v) => (v < 0.5 ? parabolas : barelyDescending)(u, v);
  const bare = lineRun(subject, OWN_DEFAULTS, either, (hyper) => leftToDefaults(subject, hyper));
  const failing = lineRun(subject, "lines with no descent", hopeless);
  const ending = "lines that end" in families ? [lineRun(subject, "lines that end while they fall", cutShort)] : [];
  return [...runs, ...[bare, failing, ...ending].map((run) => ({ ...run, optional: true }))];
}
