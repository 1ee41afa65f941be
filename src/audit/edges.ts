// The check of degenerate inputs, as a trial for each kind.
import { staysFinite } from "../checks/conformance/edges.js";
import { pathIn } from "../checks/contract/descent.js";
import { describeSetting } from "../checks/contract/describe.js";
import { runOf, shapeOfRank, traceOf, withValues } from "../checks/contract/runs.js";
import { busyValues, settingsOf } from "../checks/contract/settings.js";
import { skipped } from "../checks/property.js";
import { nameOfSetting, PRECISION_KEY } from "../contract/library.js";
import { allFinite, type Vector } from "../math/vector.js";
import { LONG } from "../scenarios/recipes.js";
import type { Scenario } from "../scenarios/recorded.js";
import { ALL_RANKS } from "../scenarios/tensors.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { withKeys } from "./drive.js";
import { call, scriptOf } from "./script.js";
import { ON_SCENARIOS, type Trial, trial } from "./trial.js";

export type Changes = Partial<Scenario> & { label: string };

/**
 * A long run on matrices outlasts the periods of 100 and 200 steps at which libraries refresh a basis. A run on a
 * vector costs less, and goes further.
 */
export const LONG_ON_MATRICES = 210;
const ORDINARY = "ordinary-gradients";
const ORDINARY_STEPS = 14;

/** An odd seed makes the first rate 0. */
export const WARM_UP: Changes = { label: "a warm-up from a rate of 0", schedule: true, seed: 1 };

const EDGES: Record<string, Changes> = {
  [ORDINARY]: { label: "ordinary gradients", steps: ORDINARY_STEPS },
  "zero-gradients": { label: "gradients that are zero at first and now and then", gradients: "intermittent" },
  "constant-gradient": { label: "a constant gradient", gradients: "constant", steps: ORDINARY_STEPS },
  "equal-entries": { label: "a gradient whose entries are all 1", gradients: "uniform" },
  "tiny-gradients": { label: "tiny gradients", gradients: "tiny" },
  "sparse-gradients": { label: "coordinates that never have a gradient", gradients: "sparse" },
  "zero-weights": { label: "tensors that start at zero", zeroStart: true },
  "zero-rate": WARM_UP,
  "long-run": { label: "a long run", steps: LONG_ON_MATRICES },
};

/** The bias and weights of a layer with one output or one input, and a convolution of size 1. */
const NARROW = [[1], [1, 4], [4, 1], [4, 3, 1, 1]];

const HALF_PRECISIONS = ["bfloat16", "float16"];
const HALF_PRECISION_STEPS = 120;
/**
 * Float16 holds neither an ε of 1e-8 nor the square of a small gradient, so few optimizers claim to work in it. One is
 * faulted only if it gets through this many steps on gradients near 1, and then something that it adds up overflows.
 */
const FLOAT16_START = 30;

/** A coordinate of this size is far beyond where steps of a sane size lead in a long run. */
const RUN_OFF = 1e6;

/**
 * Recorded gradients do not shrink as x moves, so a rule that learns its step size may rightly grow it until it
 * overflows. Such a rule stays near the minimiser of a real function.
 */
function onlyRunsOff(subject: ResolvedSubject, scenario: Scenario): boolean {
  const isFar = (x: Vector): boolean => x.some((value) => Math.abs(value) > RUN_OFF);
  if (!traceOf(subject, scenario)?.rows.filter(allFinite).some(isFar)) return false;
  return pathIn(subject, scenario, scenario.hyper, scenario.steps)?.every((x) => allFinite(x) && !isFar(x)) ?? false;
}

function finite(id: string, changes: (subject: ResolvedSubject) => Changes, label: string, precision?: string): Trial {
  return trial<Scenario>({
    check: "numerical-edge",
    mayRefuse: id === "zero-rate" || (!(id in EDGES) && id !== "late-gradient"),
    property: {
      ...ON_SCENARIOS,
      id,
      statement: `stays finite, and does not throw, with ${label}`,
      inputs(subject, { seed }) {
        const scenario = runOf(subject, seed, changes(subject));
        // One step with a closure may be twenty iterations.
        const isCheap = !subject.library?.drivers[0].step.includes("closure");
        const goesOn = id === "long-run" && isCheap && subject.ranks?.includes(1);
        if (goesOn) return [scenario, { ...scenario, shapes: [shapeOfRank(1)], steps: LONG }];
        // A flag's own code may divide by what the default's guards.
        const zeros = {
          ...scenario,
          label: `${label} and gradients of zero`,
          gradients: "intermittent" as const,
          steps: 3,
        };
        return id.includes("=") && subject.create ? [scenario, zeros] : [scenario];
      },
      judge(subject, scenario) {
        if (scenario.shapes.length === 0) return skipped("It takes no tensor of these ranks.");
        if (scenario.gradients !== "noisy" && subject.library?.drivers[0].step.includes("value_fn")) {
          return skipped("It searches along a line, and no function with a minimum has these gradients.");
        }
        const isSound = (run: Scenario): boolean => traceOf(subject, run)?.rows.every(allFinite) ?? false;
        if (!precision && isSound(scenario)) return {};
        const coarse = precision ? withKeys(subject, { [PRECISION_KEY]: precision }) : subject;
        const judged = (run: Scenario) => staysFinite.judge(coarse, [run]);
        if (precision === "float16" && judged({ ...scenario, steps: FLOAT16_START }).fault) {
          return skipped("It does not work in float16 from the start.");
        }
        const { fault, crash } = judged(scenario);
        if (fault && !crash && id === "long-run" && onlyRunsOff(subject, scenario)) return {};
        // A flag may turn off the class's own choice of rate, and then it needs to be given one.
        const rate = settingsOf(subject).find(({ key }) => key === "rate");
        if (crash && rate && id.includes("=") && isSound(withValues(scenario, { rate: rate.others[0] }))) return {};
        // The same run without what is special about it must be sound, or that is the finding.
        const gradients = id.includes("=") ? scenario.gradients : "noisy";
        const steps = Math.min(scenario.steps, ORDINARY_STEPS);
        const plain = precision ? scenario : runOf(subject, 1, { gradients, steps });
        const isRepeat = id !== ORDINARY && (crash ? !traceOf(subject, plain) : !isSound(plain));
        if (fault && isRepeat) return skipped("It fails in the same way on ordinary input.");
        return { fault, crash };
      },
    },
    script: (subject, scenario) =>
      scriptOf(subject, { ...scenario, precision }, [`assert np.isfinite(${call(subject, scenario.hyper)}).all()`]),
  });
}

export function edges(subject: ResolvedSubject): Trial[] {
  const plain = (id: string, changes: Changes, precision?: string) =>
    finite(id, () => changes, changes.label, precision);
  const flags = settingsOf(subject).flatMap((setting) =>
    setting.others.flatMap((value) => {
      if (typeof value === "number") return [];
      const label = describeSetting(subject, setting.key, value);
      const changes = (driven: ResolvedSubject) => ({ label, hyper: { ...busyValues(driven), [setting.key]: value } });
      return finite(`${nameOfSetting(setting)}=${value}`, changes, label);
    }),
  );
  if (subject.schedule) return [plain(ORDINARY, { label: "ordinary settings" }), ...flags];
  const shapes = ALL_RANKS.map((rank) => {
    const name = ["scalar", "vector", "matrix"][rank] ?? `${rank}-D tensor`;
    return plain(name.replace(" ", "-"), {
      label: `a ${name}`,
      shapes: [shapeOfRank(rank)],
      steps: 4,
      gradients: "level",
    });
  });
  const narrow = (driven: ResolvedSubject): Changes => ({
    label: "tensors with a side of 1",
    shapes: NARROW.filter(({ length }) => driven.ranks?.includes(length)),
    steps: 4,
    gradients: "level",
  });
  const ofPyTorch = [
    plain("late-gradient", { label: "a tensor whose first gradient comes at step 2", late: true }),
    ...HALF_PRECISIONS.map((precision) =>
      plain(precision, { label: `${precision} tensors`, gradients: "level", steps: HALF_PRECISION_STEPS }, precision),
    ),
  ];
  const usual = Object.entries(EDGES).map(([id, changes]) => plain(id, changes));
  return [
    ...usual,
    ...shapes,
    finite("side-of-one", narrow, "tensors with a side of 1"),
    ...(subject.framework === "pytorch" ? ofPyTorch : []),
    ...flags,
  ];
}
