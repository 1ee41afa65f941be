import { expect, test } from "vitest";
import { CHECKS } from "../../src/checks/index.js";
import { toJson } from "../../src/contract/stored.js";
import { ridges } from "../../src/problems/test-functions/ridges.js";
import { TEST_FUNCTIONS } from "../../src/problems/test-functions/standard.js";
import { gradientOf } from "../../src/scenarios/solver.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { bfgs, cg, dogleg, lbfgs, levenberg, nesterov, newton, steepestDescent } from "./textbook.js";

/** Runs the tasks whose "check/id" begins with `key`. */
function run(key, code) {
  const subject = resolveSubject({ name: "mine", ...code });
  const check = CHECKS.find(({ name }) => name === key.split("/")[0]);
  const tasks = check.plan(subject).filter(({ id }) => `${check.name}/${id}`.startsWith(key));
  const replay = ({ counterexample }) => check.replay(subject, JSON.parse(toJson(counterexample)));
  return { findings: tasks.map((task) => task.run({ seed: 1 })), replay };
}

function* ratios(cap) {
  for (let k = 0; ; k++) yield Math.min(cap, k / (k + 3));
}

function* thetas(first, stale = false) {
  for (let theta = first; ; ) {
    const next = (1 + Math.sqrt(1 + 4 * theta ** 2)) / 2;
    yield ((stale ? next : theta) - 1) / next;
    theta = next;
  }
}

/** Chambolle and Pock's form, in t = 1/α. */
function* stronglyConvex({ L, mu = 0 }) {
  const q = mu / L;
  for (let t = 1; ; ) {
    const next = (1 - q * t * t + Math.sqrt((1 - q * t * t) ** 2 + 4 * t * t)) / 2;
    yield ((t - 1) / next) * ((1 - next * q) / (1 - q));
    t = next;
  }
}

/** As its paper prints it, where large weights cancel. */
function* tripleMomentum(x0, f, { L, mu }) {
  const rho = 1 - Math.sqrt(mu / L);
  const beta = rho ** 2 / (2 - rho);
  let [z, previous] = [x0, x0];
  const ahead = (weight) => z.map((v, i) => (1 + weight) * v - weight * previous[i]);
  for (;;) {
    const g = f.gradient(ahead(beta / (1 + rho)));
    [z, previous] = [ahead(beta).map((v, i) => v - ((1 + rho) / L) * g[i]), z];
    yield ahead(rho ** 2 / (1 - rho ** 2));
  }
}

test.each([
  ["triple momentum as printed", "trajectory", { like: "triple-momentum", method: tripleMomentum }],
  ["L-BFGS with a memory of 20", "solver/steps", lbfgs({ memory: 20 })],
  ["L-BFGS with 1e-8 added to s·y", "solver/steps", lbfgs({ memory: 3, guard: 1e-8 })],
  ["Powell's damping after a step longer than 1", "solver/steps", bfgs({ curvature: "damp" })],
  ["Newton with a golden-section search", "solver/steps", newton({ search: "golden", tolerance: 1e-8 })],
  ["Newton with a ridge of 1e-10", "order", newton({ ridge: 1e-10 })],
  ["Levenberg–Marquardt", "test-functions/standard", levenberg()],
  ["Levenberg–Marquardt that runs out of iterations", "test-functions/standard", levenberg({ limit: 25 })],
  ["the dogleg", "test-functions/standard", dogleg()],
  ["Dai and Yuan's CG", "test-functions/standard", cg({ beta: "dai-yuan" })],
  [
    "steepest descent that throws at its limit",
    "test-functions/standard",
    steepestDescent({ limit: 100, throws: true }),
  ],
  ["θ counted from 1", "trajectory", nesterov(() => thetas((1 + Math.sqrt(5)) / 2))],
  ["FISTA for strongly convex functions", "trajectory", nesterov(stronglyConvex, "fista")],
])("%s passes %s", (_, key, code) => {
  expect([...new Set(run(key, code).findings.map(({ verdict }) => verdict))]).toEqual(["holds"]);
});

test("BFGS that resets every d steps inherits no order, but is held to one that it claims", () => {
  const verdicts = (key, code) => run(key, code).findings.map(({ verdict }) => verdict);
  const code = bfgs({ resets: true });
  expect([...verdicts("solver/steps", code), ...verdicts("order", code)]).toEqual(["holds", "skipped"]);
  expect(verdicts("order", { ...code, ...superlinear })).toEqual(["refuted"]);
});

const superlinear = { like: undefined, claims: [{ class: "smooth-strongly-convex", rate: "superlinear" }] };

test.each([
  ["pairs that slip once 20 are kept", "solver/steps", lbfgs({ memory: 20, fault: "misaligned" }), /Step 22 leaves/],
  ["a memory of 100 that freezes", "solver/steps", lbfgs({ memory: 100, fault: "drops-newest" }), /Step 102 leaves/],
  ["a crash once 30 pairs are kept", "solver/steps", lbfgs({ memory: 30, fault: "overflow" }), /history is full/],
  ["a wrong path for long vectors", "solver/steps", lbfgs({ memory: 3, fault: "remainder" }), /2053-dimensional/],
  ["Newton with 0.9999 of its step", "order", newton({ damping: 0.9999 }), /linear.*1e-4/],
  ["a ridge of 1e-6, claimed superlinear", "order", { ...newton({ ridge: 1e-6 }), ...superlinear }, /is linear/],
  ["a multiplier that is never reset", "test-functions/standard", levenberg({ resets: false }), /gives up/],
  [
    "a trust region that stops when it is small",
    "test-functions/standard",
    dogleg({ stalls: true }),
    /gives up|reports conv/,
  ],
  ["momentum capped at 0.999", "trajectory", nesterov(() => ratios(0.999)), /a very long run/],
  ["another momentum for long vectors", "trajectory", nesterov((_, d) => ratios(d > 1024 ? 0 : 1)), /thousands of/],
  ["θ advanced too soon", "trajectory", nesterov(() => thetas(1, true)), /At step 2/],
])("%s is refuted by %s, and replays", (_, key, code, message) => {
  const { findings, replay } = run(key, code);
  expect(findings[0].details.join(" ")).toMatch(message);
  expect([findings[0].verdict, replay(findings[0]).verdict]).toEqual(["refuted", "refuted"]);
});

test("a finding names only the settings that the code read", () => {
  const solve = (x0, f, _known, { memory }) => lbfgs({ memory, fault: "drops-newest" }).solve(x0, f);
  expect(run("solver/steps", { like: "lbfgs", solve }).findings[0].details.at(-1)).toMatch(
    /; hyper has memory = \d\.$/,
  );
});

const rotated = { profile: "skewed", axes: [], rotation: 1, curvatures: [3, 1, 2], minimizer: [1, 0, 2], width: 2 };

test.each([...Object.entries(TEST_FUNCTIONS), ["rotated ridges", { objective: ridges(rotated), start: [3, -1, 1] }]])(
  "the derivatives of %s agree with finite differences",
  (_, { objective, start }) => {
    const x = Float64Array.from(start, (v, i) => v + 0.1 * (i + 1));
    const [g, H, h] = [gradientOf(objective, x), objective.hessian(x), 1e-5];
    for (const i of x.keys()) {
      const [ahead, behind] = [h, -h].map((by) => x.with(i, x[i] + by));
      expect((objective.value(ahead) - objective.value(behind)) / (2 * h)).toBeCloseTo(g[i], 4);
      const [gAhead, gBehind] = [ahead, behind].map((y) => gradientOf(objective, y));
      for (const k of x.keys()) expect((gAhead[k] - gBehind[k]) / (2 * h)).toBeCloseTo(H[i][k], 4);
    }
  },
);
