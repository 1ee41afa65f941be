import { builtIn, check, replay } from "ratecheck";
import { describe, expect, test } from "vitest";
import { descent, only, passes, TIGHT } from "./subjects.js";

const dot = (a, b) => a.reduce((sum, ai, i) => sum + ai * b[i], 0);
const along = (x, a, p) => x.map((xi, i) => xi + a * p[i]);
const LINEAR = { class: "smooth-strongly-convex", rate: "linear" };
const stepping = (stepAt) => ({
  name: "stepping",
  *method(x, f, known) {
    for (let k = 1; ; k++) {
      x = along(x, -stepAt(known, k, x), (f.sample?.() ?? f).gradient(x));
      yield x;
    }
  },
});
const secant = {
  name: "barzilai-borwein",
  *method(x, f, { L }) {
    for (let g = f.gradient(x), size = 1 / L; ; ) {
      const [s, before] = [g.map((gi) => -size * gi), g];
      x = along(x, 1, s);
      g = f.gradient(x);
      const curvature = dot(s, along(g, -1, before));
      if (curvature > 0) size = dot(s, s) / curvature;
      yield x;
    }
  },
};

describe("a rate needs evidence", () => {
  const bowl = {
    name: "bowl",
    class: "quadratic",
    value: (x) => dot(x, x),
    gradient: (x) => x.map((xi) => 2 * xi),
    L: 2,
    mu: 2,
    x0: new Array(7).fill(1),
    minimizer: new Array(7).fill(0),
  };
  const oddInSeven = { ...stepping(({ L }, _, x) => (x.length === 7 ? 2 : 1) / L), problems: [bowl] };

  test.each([
    ["a method that cycles", secant, LINEAR, /does not converge/],
    ["a run that has stalled", descent(1e-7), LINEAR, /has stalled/],
    ["a step that decays slowly", stepping(({ L }, k) => k ** -0.2 / L), LINEAR, /does not fall geometrically/],
    ["a line search, without strong convexity", "cg", { ...LINEAR, class: "smooth-convex" }, /not a linear rate/],
    ["a failure on the subject's own problem", oddInSeven, LINEAR, /your problem "bowl"/],
    ["a step that leaves the set", descent(), { class: "constrained-smooth-convex", rate: -1 }, /feasible set/],
    [
      "a stochastic step that lacks L",
      stepping(({ noise, horizon, radius }) => 1 / (1 + (noise * Math.sqrt(horizon)) / radius)),
      { class: "stochastic-smooth-convex", iterate: "average", rate: -0.5 },
      /error grows|not finite/,
    ],
  ])("%s is refuted, and replays", async (_, subject, claim, reason) => {
    const finding = await only(subject, claim);
    expect([finding.verdict, finding.details.join(" ")]).toEqual(["refuted", expect.stringMatching(reason)]);
    const code = typeof subject === "string" ? builtIn(subject) : subject;
    expect((await replay(JSON.parse(JSON.stringify(finding)), code)).verdict).toBe("refuted");
  });

  test("the method that cycles is linear on quadratics", async () => {
    passes(await only(secant, { ...LINEAR, class: "quadratic" }));
  });

  test("code that tunes itself for a class owes its rate", async () => {
    const verdictWith = async (power) => {
      const subject = {
        ...stepping((k) => (0.5 * k.radius) / (k.lipschitz * k.horizon ** power)),
        like: "subgradient",
      };
      const { findings } = await check(subject, { only: ["rate"], steps: 256 });
      return findings.find(({ id }) => id === "gd-lipschitz").verdict;
    };
    expect([await verdictWith(0.5), await verdictWith(1)]).toEqual(["holds", "refuted"]);
  });
});

describe("stopping tests", () => {
  const stopping = (tolerance, ends) => ({
    name: "stopping",
    *method(x, f, { L }) {
      for (;;) {
        const g = f.gradient(x);
        if (Math.hypot(...g) > tolerance) x = along(x, -1 / L, g);
        else if (ends) return;
        yield x;
      }
    },
  });

  test("a method may end, or stand still at a small gradient, but not at a large one", async () => {
    for (const ends of [true, false]) passes(await only(stopping(1e-8, ends), TIGHT, { steps: 64 }));
    expect((await only(stopping(1e-2, false), TIGHT, { steps: 64 })).verdict).toBe("refuted");
  });
});

test("several names before a bracket are a product", async () => {
  passes(await only("gd", { class: "smooth-convex", bound: "L R (R / t)" }, { steps: 16 }));
});
