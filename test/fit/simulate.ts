import { createRandom, logUniform } from "../../src/math/random.js";

/** Unit-variance AR(1) noise. */
export function correlatedNoise(random, rho) {
  let state = random.normal();
  return () => {
    state = rho * state + Math.sqrt(1 - rho * rho) * random.normal();
    return state;
  };
}

/** A log with a known law: any floor, length, stride, kind and correlation of noise, and sometimes a warm-up. */
export function simulateLog(seed) {
  const random = createRandom(seed);
  const pick = (choices) => choices[random.integer(0, choices.length - 1)];
  const rows = Math.round(logUniform(random, 100, 5000));
  const stride = pick([1, 1, 10]);
  const law = pick(["power", "linear"]);
  const exponent = -logUniform(random, 0.3, 2);
  const factor = Math.exp(-logUniform(random, 3, 20) / (rows * stride));
  const floor = pick([0, 0.1, 1, -3]) * logUniform(random, 0.5, 2);
  const scale = logUniform(random, 1, 5);
  const rho = pick([0, 0.5, 0.8, 0.95]);
  const kind = pick(["relative", "constant", "mixed"]);
  const size = logUniform(random, 0.002, 0.05);
  const warmUp = pick(["none", "none", "none", "flat", "rising"]);
  const warmRows = warmUp === "none" ? 0 : Math.ceil(rows * logUniform(random, 0.01, 0.1));
  const clean = (row) => floor + scale * (law === "power" ? row ** exponent : factor ** (row * stride));
  const slow = correlatedNoise(random, rho);
  const steps = Array.from({ length: rows }, (_, i) => (i + 1) * stride);
  const losses = steps.map((_, i) => {
    const rise = warmUp === "rising" ? 0.5 + (0.5 * i) / warmRows : 1;
    const value = i < warmRows ? floor + (clean(warmRows + 1) - floor) * rise : clean(i + 1);
    const noise = kind === "mixed" ? 0.6 * slow() + 0.8 * random.normal() : slow();
    return value + size * noise * (kind === "constant" ? (clean(warmRows + 1) - floor) / 4 : Math.abs(value));
  });
  const target = floor + (clean(2 * rows) - floor);
  return { law, exponent, factor, floor, rho, kind, warmUp, steps, losses, target, targetStep: 2 * rows * stride };
}

/** Whether the fit names the law, and whether each of its intervals under the true law holds the truth. */
export function judgeFit(truth, fit) {
  const fitted = [fit, ...(fit.candidates ?? [])].find(({ law }) => law === truth.law);
  const covers = (interval, value) => interval !== undefined && interval[0] <= value && value <= interval[1];
  const name = truth.law === "power" ? "exponent" : "factor";
  return {
    named: fit.law === truth.law,
    undecided: fit.law === "undecided",
    wrong: fit.law !== truth.law && fit.law !== "undecided",
    rate: covers(fitted?.intervals[name], truth[name]),
    floor: covers((fitted ?? fit).intervals.floor, truth.floor),
    target: covers(fitted?.target?.interval, truth.targetStep),
  };
}
