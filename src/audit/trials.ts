// What is asked of a discovered class. Each trial is a property with inputs of one kind, so one fault hides no other.
import { staysFinite } from "../checks/conformance/edges.js";
import { invariances } from "../checks/conformance/invariance.js";
import { leavesInputs } from "../checks/conformance/state.js";
import { type Bowl, DESCENT, descends, HORIZONS, RATES } from "../checks/contract/descent.js";
import type { Change } from "../checks/contract/effect.js";
import { CAUTIOUS_TOLERANCE, groupRuns } from "../checks/contract/equivalence.js";
import { cautiousMasks, effects, groups, implementations } from "../checks/contract/index.js";
import { NEAR, neverNegative, reachesEnds } from "../checks/contract/schedule.js";
import {
  busyValues,
  describeSetting,
  runOf,
  settingsOf,
  shapeOfRank,
  traceOf,
  usualValues,
  withValues,
} from "../checks/contract/settings.js";
import { type Property, skipped } from "../checks/property.js";
import { nameOfSetting, PRECISION_KEY } from "../contract/library.js";
import { sizesOf } from "../execute/shapes.js";
import { allFinite } from "../math/vector.js";
import { describeScenario, type Scenario, scenarioSchema } from "../scenarios/recorded.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { type Driven, RANKS, withKeys } from "./drive.js";
import { keepsNoGradient, type Resume, resumes, variantsOf } from "./interruptions.js";
import { assertSame, call, keywords, ruleScript, scriptOf } from "./script.js";

export interface Trial<Input = unknown> {
  check: string;
  property: Property<Input>;
  /** The class may decline the input with an exception of its own. */
  mayRefuse?: boolean;
  script?(subject: Driven, input: Input): string;
}

const trial = <Input>(one: Trial<Input>): Trial => one as Trial;

const ON_SCENARIOS = { applies: () => true, referenceFree: true, schema: scenarioSchema, describe: describeScenario };

type Changes = Partial<Scenario> & { label: string };

/** Past the periods of 100 and 200 steps at which libraries refresh a basis or a history. */
const LONG = 210;
const ORDINARY = "ordinary-gradients";
const ORDINARY_STEPS = 14;

const EDGES: Record<string, Changes> = {
  [ORDINARY]: { label: "ordinary gradients", steps: ORDINARY_STEPS },
  "zero-gradients": { label: "gradients that are zero at first and now and then", gradients: "intermittent" },
  "constant-gradient": { label: "a constant gradient", gradients: "constant", steps: ORDINARY_STEPS },
  "equal-entries": { label: "a gradient whose entries are all 1", gradients: "uniform" },
  "tiny-gradients": { label: "tiny gradients", gradients: "tiny" },
  "sparse-gradients": { label: "coordinates that never have a gradient", gradients: "sparse" },
  "zero-weights": { label: "tensors that start at zero", zeroStart: true },
  // An odd seed makes the first rate 0.
  "zero-rate": { label: "a warm-up from a rate of 0", schedule: true, seed: 1 },
  "long-run": { label: "a long run", steps: LONG },
};

const HALF_PRECISIONS = ["bfloat16", "float16"];
const HALF_PRECISION_STEPS = 120;
/**
 * Float16 holds neither an ε of 1e-8 nor the square of a small gradient, so few optimizers claim to work in it. One is
 * faulted only if it gets through this many steps on gradients near 1, and then something that it adds up overflows.
 */
const FLOAT16_START = 30;

function finite(id: string, changes: (subject: ResolvedSubject) => Changes, label: string, precision?: string): Trial {
  return trial<Scenario>({
    check: "numerical-edge",
    mayRefuse: !(id in EDGES) && id !== "late-gradient",
    property: {
      ...ON_SCENARIOS,
      id,
      statement: `stays finite, and does not throw, with ${label}`,
      inputs: (subject, { seed }) => [runOf(subject, seed, changes(subject))],
      judge(subject, scenario) {
        const isSound = (run: Scenario): boolean => traceOf(subject, run)?.rows.every(allFinite) ?? false;
        const coarse = precision ? withKeys(subject, { [PRECISION_KEY]: precision }) : subject;
        const judged = (run: Scenario) => staysFinite.judge(coarse, [run]);
        if (precision === "float16" && judged({ ...scenario, steps: FLOAT16_START }).fault) {
          return skipped("It does not work in float16 from the start.");
        }
        const { fault, crash } = judged(scenario);
        // The same run without what is special about it must be sound, or that is the finding.
        const plain = precision ? scenario : runOf(subject, 1, { steps: Math.min(scenario.steps, ORDINARY_STEPS) });
        if (fault && id !== ORDINARY && !isSound(plain)) return skipped("It is not finite on ordinary input either.");
        return { fault, crash };
      },
    },
    script: (subject, scenario) =>
      scriptOf(subject, { ...scenario, precision }, [`assert np.isfinite(${call(subject, scenario.hyper)}).all()`]),
  });
}

function edges(subject: ResolvedSubject): Trial[] {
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
  const shapes = RANKS.map((rank) => {
    const name = ["scalar", "vector", "matrix"][rank] ?? `${rank}-D tensor`;
    return plain(name.replace(" ", "-"), {
      label: `a ${name}`,
      shapes: [shapeOfRank(rank)],
      steps: 4,
      gradients: "level",
    });
  });
  const ofPyTorch = [
    plain("late-gradient", { label: "a tensor whose first gradient comes at step 2", late: true }),
    ...HALF_PRECISIONS.map((precision) =>
      plain(precision, { label: `${precision} tensors`, gradients: "level", steps: HALF_PRECISION_STEPS }, precision),
    ),
  ];
  const usual = Object.entries(EDGES).map(([id, changes]) => plain(id, changes));
  return [...usual, ...shapes, ...(subject.framework === "pytorch" ? ofPyTorch : []), ...flags];
}

const maximize = trial<Scenario>({
  check: "invariance",
  mayRefuse: true,
  property: {
    ...ON_SCENARIOS,
    id: "maximize",
    statement: "maximising −f is minimising f",
    applies: (subject) => settingsOf(subject).some(({ key, usual }) => key === "maximize" && usual === false),
    inputs: (subject, { seed }) => variantsOf(subject, seed).filter(({ hyper }) => !hyper.maximize),
    judge(subject, scenario) {
      if (!traceOf(subject, scenario)) return { evidence: 0 };
      const { fault, crash } = invariances.judge({ ...subject, supports: ["maximize"] }, [scenario]);
      return { fault, crash };
    },
  },
  script: (subject, scenario) =>
    scriptOf(
      subject,
      { ...scenario, takes: ["sign"] },
      assertSame(call(subject, { ...scenario.hyper, maximize: true }, "sign=-1"), call(subject, scenario.hyper)),
    ),
});

function descentScript(subject: Driven, { shapes }: Bowl): string {
  const usual = usualValues(subject);
  const start = "[np.resize([0.3, -0.2, 0.4, 0.1, -0.5], shape) for shape in shapes]";
  const best = "np.resize([1.3, -1.1, -0.6, 0.9, -1.5], shape)";
  const gradientList = `[part - ${best} for part, shape in zip(x, shapes)]`;
  const runs = [...new Set([usual.learningRate, ...RATES])].map((learningRate) =>
    call(subject, { ...usual, learningRate }),
  );
  return ruleScript(subject, { shapes, steps: Math.max(...HORIZONS), gradients: "noisy", start, gradientList }, [
    `paths, first = [${[...new Set(runs)].join(", ")}], 0`,
    `for shape in [${shapes.map((shape) => `(${shape.map((side) => `${side},`).join(" ")})`).join(", ")}]:`,
    `    best = np.ravel(${best})`,
    "    losses = [np.sum((path[:, first : first + best.size] - best) ** 2, axis=1) for path in paths]",
    `    assert any(loss[-1] <= (${DESCENT} if shape else 1) * loss[0] for loss in losses), f"no descent on {shape}"`,
    "    first += best.size",
  ]);
}

/** The calls of a run and of its repeat with other values. */
function bothCalls(subject: Driven, { scenario, change }: Change): [changed: string, plain: string] {
  return [call(subject, withValues(scenario, change).hyper), call(subject, scenario.hyper)];
}

function groupScript(subject: Driven, input: Change): string {
  const last = input.scenario.groups ? `[:, -${sizesOf(input.scenario.shapes).at(-1)}:]` : "";
  const [given, constructed] = groupRuns(input).map(({ hyper, groups: own = [] }) => {
    const dicts = own.map((values) => `dict(${keywords(subject, values, false)})`);
    return `${call(subject, hyper, `groups=[${dicts.join(", ")}]`)}${last}`;
  });
  return scriptOf(subject, { ...input.scenario, takes: ["groups"] }, assertSame(given, constructed));
}

function settingTrials(subject: ResolvedSubject): Trial[] {
  const each = (check: string, properties: Property<Change>[], script: Trial<Change>["script"]) =>
    properties.map((property) => trial({ check, property, script, mayRefuse: true }));
  const ending = (lines: (changed: string, plain: string) => string[]) => (driven: Driven, input: Change) =>
    scriptOf(driven, input.scenario, lines(...bothCalls(driven, input)));
  const differs = (changed: string, plain: string) => [`assert not np.array_equal(${changed}, ${plain}), "no effect"`];
  const sameFifthStep = (changed: string, plain: string) => [
    `cautious, plain = np.diff(${changed}, axis=0), np.diff(${plain}, axis=0)`,
    "# Nothing is masked in the fifth step, so it should be the plain one.",
    `assert np.abs(cautious[4] - plain[4]).sum() <= ${CAUTIOUS_TOLERANCE} * np.abs(plain[4]).sum()`,
  ];
  return [
    ...each("setting", effects(subject), ending(differs)),
    ...each("setting", implementations(subject), ending(assertSame)),
    ...each("setting", cautiousMasks(subject), ending(sameFifthStep)),
    ...each("group", groups(subject), groupScript),
  ];
}

const STATE: Trial[] = [
  trial<Resume>({
    check: "state",
    property: resumes,
    script: (subject, { scenario, after }) =>
      scriptOf(
        subject,
        { ...scenario, takes: ["resume_after"] },
        assertSame(call(subject, scenario.hyper, `resume_after=${after}`), call(subject, scenario.hyper)),
      ),
  }),
  trial<Scenario>({
    check: "state",
    property: keepsNoGradient,
    script: (subject, scenario) =>
      scriptOf(
        subject,
        { ...scenario, takes: ["reuse_grad"] },
        assertSame(call(subject, scenario.hyper, "reuse_grad=True"), call(subject, scenario.hyper)),
      ),
  }),
  trial<Scenario>({
    check: "state",
    property: {
      ...ON_SCENARIOS,
      id: "inputs",
      statement: leavesInputs.statement,
      applies: ({ create, framework }) => create !== undefined && framework === "pytorch",
      inputs: (subject, { seed }) => [runOf(subject, seed)],
      judge: (subject, scenario) =>
        traceOf(subject, scenario) ? { report: leavesInputs.judge(subject, [scenario]).report } : { evidence: 0 },
    },
  }),
];

const SCHEDULE: Trial[] = [
  trial<Scenario>({
    check: "schedule",
    property: neverNegative,
    script: (subject, scenario) => scriptOf(subject, scenario, [`assert ${call(subject, scenario.hyper)}.min() >= 0`]),
  }),
  trial<Scenario>({
    check: "schedule",
    property: reachesEnds,
    script: (subject, scenario) =>
      scriptOf(subject, scenario, [
        `rates = ${call(subject, scenario.hyper)}`,
        `ends = [${scenario.hyper.learningRate}, ${scenario.hyper.minRate}]`,
        `np.testing.assert_allclose([rates.max(), rates[rates.argmax() :].min()], ends, atol=${NEAR} * (ends[0] - ends[1]))`,
      ]),
  }),
];

/** It does not run the subject. */
export function trialsOf(subject: ResolvedSubject): Trial[] {
  const descent = trial<Bowl>({ check: "descent", property: descends, script: descentScript });
  return [descent, ...edges(subject), ...settingTrials(subject), maximize, ...STATE, ...SCHEDULE].filter(
    ({ property }) => property.applies(subject),
  );
}
