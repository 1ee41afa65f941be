import { describe, expect, test } from "vitest";
import { createRandom, logUniform, normalVector } from "../../src/math/random.js";
import { addScaled, copyOf, dot, freshVector, norm, scale } from "../../src/math/vector.js";
import { PART_CLASSES } from "../../src/problems/parts/classes/index.js";
import { Unanswerable } from "../../src/problems/parts/part-class.js";

const K = { L: 2, mu: 0.3, G: 1.5, beta: 0.8, rho: 0.7, D: 1.2, blocks: 2, L0: 0.5, L1: 2 };
/** A member that is built with one of these lies outside the class with the constant in K. */
const LOOSER = { L: 3, mu: 0.1, G: 3, beta: 0.4, rho: 0.95, D: 3, L0: 1, L1: 4 };

const minus = (a, b) => addScaled(copyOf(a), -1, b);
const square = (v) => dot(v, v);

// The textbook definitions, each as pairs [a, b] that stand for a ≤ b. They speak of two points p and q, of the
// differences dx and dg between them and between their answers, and of the Bregman divergence of p from q.
const above =
  (mu) =>
  ({ dx, divergence }) => [[(mu / 2) * square(dx), divergence]];
const lipschitz =
  (L) =>
  ({ dx, dg }) => [[square(dg), L * L * square(dx)]];
const monotone =
  (mu) =>
  ({ dx, dg }) => [[mu * square(dx), dot(dg, dx)]];
const cocoercive = ({ dx, dg }) => [[K.beta * square(dg), dot(dg, dx)]];
const map =
  (rho) =>
  ({ dx, dg }) => [[square(minus(dx, dg)), rho * rho * square(dx)]];
const minimal = ({ p }) => [[0, p.f]];
const normal = ({ q, dx }) => [[dot(q.g, dx), 0]];

const DEFINITIONS = {
  convex: [above(0)],
  "strongly-convex": [above(K.mu)],
  "lipschitz-convex": [above(0), ({ p, tilt }) => [[norm(addScaled(copyOf(p.g), 1, tilt)), K.G]]],
  "smooth-convex": [above(0), lipschitz(K.L)],
  "smooth-strongly-convex": [above(K.mu), lipschitz(K.L)],
  "block-smooth-convex": [
    above(0),
    ({ dx, divergence }) => [[divergence, dx.reduce((sum, d, i) => sum + (K[`L${i % 2}`] * d * d) / 2, 0)]],
  ],
  "differentiable-convex": [above(0)],
  kernel: [above(1e-3)],
  "strongly-convex-kernel": [above(K.mu)],
  quadratic: [above(K.mu), lipschitz(K.L), ({ dx, dg, divergence }) => [[divergence, dot(dg, dx) / 2]]],
  smooth: [above(-K.L), lipschitz(K.L), minimal],
  "quadratic-upper-bound": [above(0), minimal, ({ p }) => [[p.f, (K.L / 2) * square(p.x)]]],
  lojasiewicz: [above(-K.L), lipschitz(K.L), minimal, ({ p }) => [[2 * K.mu * p.f, square(p.g)]]],
  "restricted-secant": [
    ({ p }) => [
      [K.mu * square(p.x), dot(p.g, p.x)],
      [norm(p.g), K.L * norm(p.x)],
    ],
  ],
  monotone: [monotone(0)],
  "strongly-monotone": [monotone(K.mu)],
  cocoercive: [cocoercive],
  "lipschitz-operator": [lipschitz(K.L)],
  "lipschitz-monotone": [monotone(0), lipschitz(K.L)],
  "lipschitz-strongly-monotone": [monotone(K.mu), lipschitz(K.L)],
  "cocoercive-strongly-monotone": [monotone(K.mu), cocoercive],
  nonexpansive: [map(1)],
  "inconsistent-nonexpansive": [map(1), ({ p, tilt }) => [[square(tilt), square(addScaled(copyOf(p.g), 1, tilt))]]],
  contractive: [map(K.rho)],
  "convex-set": [normal],
  "compact-set": [normal, ({ dx }) => [[norm(dx), K.D]]],
};

/** Rounding, as a share of the squared sizes of the points and answers. */
const ROUNDING = 1e-9;

const constantsOf = ({ isByBlock, constants }) => (isByBlock ? ["L0", "L1"] : constants);

/** Drawn and hard members, and as many whose numbers have been changed at random, each with its tilt. */
function* membersOf(partClass, constants, random) {
  const k = Object.fromEntries([...constantsOf(partClass), "blocks"].map((key) => [key, constants[key]]));
  const vary = (row) => row.map((entry) => entry * logUniform(random, 0.3, 3) + 0.3 * random.normal());
  const dimensions = Array.from({ length: 24 }, () => random.integer(1, 4));
  const all = [
    ...dimensions.map((dimension) => [dimension, partClass.draw(random, dimension, k)]),
    ...[1, 0.01].flatMap((slope) => partClass.hard(slope, k).map((data) => [2, data])),
  ];
  for (const [dimension, data] of all) {
    const mutated = { ...data, vectors: data.vectors.map(vary), numbers: vary(data.numbers) };
    const hasTilt = (!partClass.alone || partClass.isDisplaced === true) && random.uniform() < 0.5;
    const tilt = scale(copyOf(normalVector(random, dimension)), Number(hasTilt));
    scale(tilt, Math.min(1, K.G / norm(tilt)));
    for (const each of [data, mutated]) yield [partClass.member(each, k, tilt), tilt];
  }
}

/** The solution, and points that each of the member's oracles gives, with the answer there. */
function samplesOf({ kind, oracles }, member, tilt, random) {
  const zero = freshVector(tilt.length);
  const samples = [{ x: zero, g: kind === "set" ? tilt : zero }];
  for (let i = 0; i < 3; i++) {
    const z = scale(copyOf(normalVector(random, tilt.length)), logUniform(random, 0.05, 5));
    if (oracles.includes("image")) samples.push({ x: z, g: member.image(z) });
    if (oracles.includes("linearMinimizer")) samples.push({ x: member.linearMinimizer(z), g: minus(zero, z) });
    const step = logUniform(random, 0.2, 2);
    try {
      const x = oracles.includes("resolvent") && member.resolvent(z, step);
      if (x) samples.push({ x, g: scale(minus(z, x), 1 / step), isResolved: true });
    } catch (error) {
      if (!(error instanceof Unanswerable)) throw error;
    }
  }
  return samples.map((sample) => ({ ...sample, f: member.value?.(sample.x) }));
}

/** How many times members that are built with these constants, and then altered, break the definition. */
function breaches(name, constants = K, alter = (sample) => sample) {
  const [partClass, random] = [PART_CLASSES.get(name), createRandom(19)];
  let count = 0;
  for (const [member, tilt] of membersOf(partClass, constants, random)) {
    const samples = samplesOf(partClass, member, tilt, random).map(alter);
    for (const p of samples) {
      for (const q of samples) {
        const [dx, dg] = [minus(p.x, q.x), minus(p.g, q.g)];
        const pair = { p, q, dx, dg, tilt, divergence: p.f - q.f - dot(q.g, dx) };
        const slack = ROUNDING * (1 + square(p.x) + square(q.x) + square(p.g) + square(q.g));
        count += DEFINITIONS[name].flatMap((sides) => sides(pair)).filter(([a, b]) => !(a <= b + slack)).length;
      }
    }
  }
  return count;
}

describe.each([...PART_CLASSES])("%s", (name, partClass) => {
  test("has only members that meet its definition", () => {
    expect(breaches(name)).toBe(0);
  });

  test("has a definition that a wrong member breaks", () => {
    expect(breaches(name, K, (sample) => ({ ...sample, g: scale(copyOf(sample.g), -20) }))).toBeGreaterThan(0);
    for (const key of constantsOf(partClass))
      expect(breaches(name, { ...K, [key]: LOOSER[key] }), key).toBeGreaterThan(0);
  });

  // Where answers are not unique, the definition has already compared the resolvent's with the image's.
  if (partClass.multivalued || !partClass.oracles.includes("resolvent")) return;
  test("has a resolvent that agrees with its image", () => {
    const random = createRandom(20);
    const misses = [...membersOf(partClass, K, random)].flatMap(([member, tilt]) =>
      samplesOf(partClass, member, tilt, random)
        .filter(({ isResolved }) => isResolved)
        .map(({ x, g }) => norm(minus(member.image(x), g)) / (1 + norm(g))),
    );
    expect(misses.length).toBeGreaterThan(100);
    expect(Math.max(...misses)).toBeLessThan(ROUNDING);
  });
});
