// Scripts that show a finding in the library's own terms. Each ends in an assertion that fails, or in the exception.
import type { Values } from "../checks/contract/settings.js";
import type { HyperValue } from "../contract/hyper.js";
import type { Framework } from "../contract/library.js";
import { groupBy } from "../math/group-by.js";
import type { Scenario } from "../scenarios/recorded.js";
import type { GradientKind } from "../scenarios/recordings.js";
import { DIALECTS, indented, type Lines, type Setup } from "./dialects.js";
import type { Driven } from "./drive.js";

/**
 * Each kind of recording is written in terms of the step `t` and noise `z`. The noise is NumPy's, so a script has the
 * same kind of gradient and other numbers.
 */
const GRADIENTS: Partial<Record<GradientKind, string>> = {
  mixed: "z * np.resize([1, 1e-3, 10, 1e-5, 0.1, 1e-7, 100], z.shape)",
  swinging: "z * 10.0 ** (t * 2 % 5 - 3)",
  zero: "0 * z",
  intermittent: "z * (t % 6 >= 2)",
  constant: "np.resize([1, -2, 0.3, -0.01, 40], z.shape)",
  uniform: "np.ones(z.shape)",
  tiny: "1e-12 * z",
  huge: "1e9 * z",
  level: "np.sign(z) + z / 2",
  sparse: "z * np.resize([0, 1, 1], z.shape)",
  reversing: "np.resize([-1, 1], z.shape) * (-0.01 if t == 3 else 1 + z / 4)",
};

function pythonValue(value: HyperValue | null, real = false): string {
  if (typeof value === "number") return real && /^-?\d+$/.test(String(value)) ? `${value}.0` : String(value);
  if (typeof value === "boolean") return value ? "True" : "False";
  return value === null ? "None" : JSON.stringify(value);
}

export function pythonTuple(items: readonly unknown[]): string {
  return `(${items.join(", ")}${items.length === 1 ? "," : ""})`;
}

/** The keyword arguments that the class gets for these values, as `arguments_of` in the Python client makes them. */
export function keywords({ library }: Driven, hyper: Values, withRequired = true): string[] {
  return groupBy(library.settings, ({ argument }) => argument)
    .filter((parts) => parts.some(({ key, required }) => key in hyper || (required && withRequired)))
    .map((parts) => {
      const values = parts.map(({ key, usual, real }) => pythonValue(hyper[key] ?? usual, real));
      return `${parts[0].argument}=${typeof parts[0].position === "number" ? pythonTuple(values) : values[0]}`;
    });
}

export function call(subject: Driven, hyper: Values, ...more: string[]): string {
  return `run(${[...more, ...keywords(subject, hyper)].join(", ")})`;
}

const DEFAULTS = {
  sign: "1",
  groups: "None",
  resume_after: "()",
  reuse_grad: "False",
  other_lr: "None",
  first_times: "1",
};

function signatureOf({ takes = [] }: Pick<Setup, "takes">): string {
  return `def run(${[...takes.map((name) => `${name}=${DEFAULTS[name]}`), "**settings"].join(", ")}):`;
}

function assemble(subject: Driven, imports: Lines, definitions: Lines[], ending: Lines): string {
  const blocks = [[...imports, ...subject.library.imports, subject.library.drivers[0].setup], ...definitions, ending];
  return `${blocks.map((lines) => lines.filter(Boolean).join("\n")).join("\n\n\n")}\n`;
}

/** `run(**settings)` gives a row for the start and one for each step. `ending` calls it. */
export function ruleScript(subject: Driven, setup: Setup, ending: Lines): string {
  const { shapes, steps, takes = [] } = setup;
  const [{ make, step }] = subject.library.drivers;
  const isPyTorch = subject.framework === "pytorch";
  const dialect = DIALECTS[subject.framework as Framework](step, setup);
  const each = setup.zeroStart ? "np.zeros(shape)" : "rng.uniform(-2, 2, shape) * np.resize([1, 0, 0.01], shape)";
  const recording = `${takes.includes("sign") ? "sign * " : ""}${GRADIENTS[setup.gradients] ?? "z"}`;
  const flat = "np.concatenate([np.ravel(part) for part in x])";
  const loop = [
    ...(takes.includes("resume_after") ? ["if t in resume_after:", ...indented(dialect.resume)] : []),
    ...(setup.schedule ? ["factor = min(1, t / 4)  # A warm-up from 0.", ...dialect.scale] : []),
    `gradients = ${setup.gradientList ?? `[${recording} for z in (rng.uniform(-2, 2, shape) for shape in shapes)]`}`,
    setup.late && "if t == 0:\n    gradients[0] = None",
    setup.frozen !== undefined && `gradients[${setup.frozen}] = None`,
    takes.includes("first_times") && "gradients[0] = first_times * gradients[0]",
    ...dialect.step,
    `path.append(${flat})`,
  ];
  const maker = isPyTorch
    ? [
        "def make(params, **settings):",
        `    optimizer = ${make}`,
        '    getattr(optimizer, "train", lambda: None)()',
        "    return optimizer",
      ]
    : ["def make(**settings):", `    return ${make}`];
  const run = [
    signatureOf(setup),
    ...indented([
      `rng, shapes = np.random.default_rng(0), [${shapes.map(pythonTuple).join(", ")}]`,
      `x = ${setup.start ?? `[${each} for shape in shapes]`}`,
      ...dialect.begin,
      `path = [${flat}]`,
      `for t in range(${steps}):`,
      ...indented(loop),
      "return np.array(path)",
    ]),
  ];
  const copies = isPyTorch && takes.includes("resume_after");
  return assemble(subject, [copies && "import pickle", "import numpy as np", ...dialect.imports], [maker, run], ending);
}

/** `run(**settings)` gives the rate at each step. */
function scheduleScript(subject: Driven, scenario: Scenario & Setup, ending: Lines): string {
  const [{ make, step }] = subject.library.drivers;
  if (subject.framework !== "pytorch") {
    const body = [`schedule = ${make}`, `return np.array([float(schedule(t)) for t in range(${scenario.steps})])`];
    return assemble(subject, ["import numpy as np"], [[signatureOf(scenario), ...indented(body)]], ending);
  }
  const [resumes, hasOther] = (["resume_after", "other_lr"] as const).map((name) => scenario.takes?.includes(name));
  const maker = [
    `def make(${hasOther ? "other_lr, " : ""}**settings):`,
    '    groups = [{"params": [torch.zeros(1)]}]',
    hasOther && '    if other_lr:\n        groups.insert(0, {"params": [torch.zeros(1)], "lr": other_lr})',
    `    optimizer = torch.optim.SGD(groups, lr=${scenario.hyper.learningRate}, momentum=0.9)`,
    `    return optimizer, ${make}`,
  ];
  const resume = [
    "if t - 1 in resume_after:",
    "    states = pickle.loads(pickle.dumps((optimizer.state_dict(), scheduler.state_dict())))",
    "    optimizer, scheduler = make(**settings)",
    "    optimizer.load_state_dict(states[0])",
    "    scheduler.load_state_dict(states[1])",
  ];
  const rate = 'float(optimizer.param_groups[-1]["lr"])';
  const run = [
    signatureOf(scenario),
    ...indented([
      `optimizer, scheduler = make(${hasOther ? "other_lr, " : ""}**settings)`,
      `rates = [${rate}]`,
      `for t in range(1, ${scenario.steps}):`,
      ...indented([...(resumes ? resume : []), "optimizer.step()", step, `rates.append(${rate})`]),
      "return np.array(rates)",
    ]),
  ];
  return assemble(subject, [resumes && "import pickle", "import numpy as np", "import torch"], [maker, run], ending);
}

export function scriptOf(subject: Driven, setup: Scenario & Setup, ending: Lines): string {
  return (subject.schedule ? scheduleScript : ruleScript)(subject, setup, ending);
}

/** Float32 rounds each entry by 6e-8 of itself, and a step by a few parts in a million. */
export function assertSame(actual: string, expected: string): string[] {
  return [
    `expected = ${expected}`,
    `actual = ${actual}`,
    "np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-5 * np.nanmax(np.abs(expected - expected[0])))",
  ];
}
