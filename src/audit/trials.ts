import { invariances } from "../checks/conformance/invariance.js";
import { leavesInputs } from "../checks/conformance/state.js";
import { type Bowl, DESCENT, descends, HORIZONS, RATES } from "../checks/contract/descent.js";
import type { Change } from "../checks/contract/effect.js";
import { CAUTIOUS_TOLERANCE, changedSpan, groupRuns } from "../checks/contract/equivalence.js";
import { cautiousMasks, effects, groups, implementations } from "../checks/contract/index.js";
import { runOf, traceOf, withValues } from "../checks/contract/runs.js";
import { floorKeyOf, keepsToFloor, NEAR, neverNegative, reachesEnds } from "../checks/contract/schedule.js";
import { busyValues, settingsOf, usualValues } from "../checks/contract/settings.js";
import type { Property } from "../checks/property.js";
import { OTHER_RATE_KEY } from "../contract/library.js";
import { formatNumber } from "../math/format.js";
import type { Scenario } from "../scenarios/recorded.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { closureHasGradients } from "./closure.js";
import { decayShrinks } from "./decay.js";
import type { Driven } from "./drive.js";
import { edges, WARM_UP } from "./edges.js";
import { keepsNoGradient, type Resume, repeats, resumes } from "./interruptions.js";
import { equalShapes, frozenTensor } from "./neighbours.js";
import { assertSame, call, keywords, ruleScript, scriptOf } from "./script.js";
import { ON_SCENARIOS, type Trial, trial } from "./trial.js";
import { variantsOf } from "./variants.js";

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

/** A rule that keeps the rate of its first step is stuck for good after a warm-up from 0. */
const followsRate = trial<Scenario>({
  check: "setting",
  property: {
    ...ON_SCENARIOS,
    id: "later-rate",
    statement: "takes up a rate that is set after its first step",
    applies: ({ create }) => create !== undefined,
    inputs: (subject, { seed }) => [runOf(subject, seed, WARM_UP)],
    judge(subject, scenario) {
      const [moves, movesLater] = [runOf(subject, scenario.seed), scenario].map((one) => {
        const trace = traceOf(subject, one);
        return trace?.rows.at(-1)?.some((value, i) => i < (trace.start?.length ?? 0) && value !== trace.start?.[i]);
      });
      if (!moves || movesLater === undefined) return { evidence: 0 };
      return movesLater ? {} : { fault: ["After one step at a rate of 0, it never moves, whatever rate it is given."] };
    },
  },
  script: (subject, scenario) =>
    scriptOf(subject, scenario, [
      `path = ${call(subject, scenario.hyper)}`,
      'assert (path[-1] != path[1]).any(), "it never moves"',
    ]),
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
  const part = input.scenario.groups ? `[:, ${changedSpan(input).join(":")}]` : "";
  const [given, constructed] = groupRuns(input).map(({ hyper, groups: own = [] }) => {
    const dicts = own.map((values) => `dict(${keywords(subject, values, false)})`);
    return `${call(subject, hyper, `groups=[${dicts.join(", ")}]`)}${part}`;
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
    "# Only the fourth step is masked, so the fifth should compare with the plain one as the third does.",
    `assert np.abs(cautious[4] / plain[4] - cautious[2] / plain[2]).mean() <= ${CAUTIOUS_TOLERANCE}`,
  ];
  return [
    ...each("setting", effects(subject), ending(differs)),
    ...each("setting", implementations(subject), ending(assertSame)),
    ...each("setting", cautiousMasks(subject), ending(sameFifthStep)),
    ...each("group", groups(subject), groupScript),
  ];
}

const STATE: Trial[] = [
  trial<Scenario>({
    check: "state",
    property: repeats,
    script: (subject, scenario) =>
      scriptOf(subject, scenario, assertSame(call(subject, scenario.hyper), call(subject, scenario.hyper))),
  }),
  trial<Resume>({
    check: "state",
    property: resumes,
    script: (subject, { scenario, after }) =>
      scriptOf(
        subject,
        { ...scenario, takes: ["resume_after"] },
        assertSame(call(subject, scenario.hyper, `resume_after=[${after.join(", ")}]`), call(subject, scenario.hyper)),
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

/** The rate of the group that comes first, as a multiple of the one that is watched. */
const OTHER_RATE = 5;
/** The two runs do the same arithmetic. */
const SAME_RATE = 1e-9;

const ownRate = trial<Scenario>({
  check: "group",
  mayRefuse: true,
  property: {
    ...ON_SCENARIOS,
    id: "lr",
    statement: "each group follows its own rate",
    applies: ({ schedule, framework }) => schedule !== undefined && framework === "pytorch",
    inputs: (subject, { seed }) => [runOf(subject, seed, { hyper: busyValues(subject) })],
    judge(subject, scenario) {
      const rate = Number(scenario.hyper.learningRate);
      const [alone, beside] = [scenario, withValues(scenario, { [OTHER_RATE_KEY]: OTHER_RATE * rate })].map((one) =>
        traceOf(subject, one)?.rows.map(([value]) => value),
      );
      if (!alone || !beside) return { evidence: 0 };
      const t = alone.findIndex((value, k) => Math.abs(beside[k] - value) > SAME_RATE * rate);
      if (t < 0) return {};
      const [actual, expected] = [beside[t], alone[t]].map((value) => formatNumber(value));
      return {
        fault: [`After a group with another rate, a group has ${actual} at t = ${t}, and by itself ${expected}.`],
      };
    },
  },
  script(subject, scenario) {
    const other = `other_lr=${OTHER_RATE * Number(scenario.hyper.learningRate)}`;
    const ending = assertSame(call(subject, scenario.hyper, other), call(subject, scenario.hyper));
    return scriptOf(subject, { ...scenario, takes: ["other_lr"] }, ending);
  },
});

const SCHEDULE: Trial[] = [
  ownRate,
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
        `highest, lowest = ${scenario.hyper.learningRate}, ${scenario.hyper.minRate ?? 0}`,
        `np.testing.assert_allclose(rates.max(), highest, atol=${NEAR} * (highest - lowest))`,
        `np.testing.assert_allclose(rates[rates.argmax() :].min(), lowest, atol=${NEAR} * (highest - lowest))`,
      ]),
  }),
  trial<Scenario>({
    check: "schedule",
    property: keepsToFloor,
    script: (subject, scenario) =>
      scriptOf(subject, scenario, [
        `late = ${call(subject, scenario.hyper)}[${Math.ceil(scenario.steps / 2)}:]`,
        `assert late[:-1][np.diff(late) <= 0].min() >= ${scenario.hyper[floorKeyOf(subject) as string]}`,
      ]),
  }),
];

/** Lists the trials that apply to a subject, without running it. */
export function trialsOf(subject: ResolvedSubject): Trial[] {
  const descent = trial<Bowl>({ check: "descent", property: descends, script: descentScript });
  return [
    descent,
    ...edges(subject),
    ...settingTrials(subject),
    followsRate,
    decayShrinks,
    closureHasGradients,
    maximize,
    ...STATE,
    equalShapes,
    frozenTensor,
    ...SCHEDULE,
  ].filter(({ property }) => property.applies(subject));
}
