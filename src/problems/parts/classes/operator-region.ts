import { formOf, type Program, ZERO } from "../../../math/program.js";
import { logUniform, normalVector } from "../../../math/random.js";
import { mixRows, type Row } from "../../../math/rows.js";
import { type Complex, diskOperator, linearOperator, mintyOperator } from "../members/operators.js";
import type { Constants, PartClass, Sample } from "../part-class.js";
import { simpleMember } from "../part-class.js";

/**
 * Where the eigenvalues of a class's linear members lie: to the right of `mu`, in a disk, or both. The same region
 * gives its inequalities (Ryu, Hannah and Yin 2022). For any two points, with Δx between them and Δg between their answers:
 *
 *   ⟨Δx, Δg − mu·Δx⟩ ≥ 0   and   ‖Δg − centre·Δx‖ ≤ radius·‖Δx‖.
 *
 * Either one alone is exact, by the extensions of Minty and Kirszbraun. Together they are only necessary.
 */
interface Region {
  mu?: number;
  disk?: readonly [centre: number, radius: number];
}

/** States ⟨a_i − a_j, b_i − b_j⟩ ≥ 0 for all pairs, where [a, b] = `sides(x, g)`. */
function requireMonotone(
  program: Program,
  label: string,
  samples: readonly Sample[],
  sides: (x: Row, g: Row) => Row[],
): void {
  const points = samples.map(({ name, x, g = [] }, order) => {
    const [a, b] = sides(x, g).map((row) => program.vector(formOf(row)));
    return { name, order, a, b };
  });
  const solution = { name: "*", order: Number.POSITIVE_INFINITY, a: ZERO, b: ZERO };
  program.requireOfPairs(label, [solution, ...points], (p, q) =>
    p.order > q.order ? { products: [[-1, p.a, q.a, p.b, q.b]], values: [] } : undefined,
  );
}

function nearestIn({ mu = Number.NEGATIVE_INFINITY, disk }: Region, re: number, im: number): Complex {
  if (!disk) return [Math.max(mu, re), im];
  const [centre, radius] = disk;
  const shrink = Math.min(1, radius / Math.hypot(re - centre, im));
  if (centre + shrink * (re - centre) >= mu)
    return shrink < 1 ? [centre + shrink * (re - centre), shrink * im] : [re, im];
  return [mu, Math.sign(im) * Math.min(Math.abs(im), Math.sqrt(radius ** 2 - (mu - centre) ** 2))];
}

/** The largest disk in a region that has one. */
function innerDisk([centre, radius]: readonly [number, number], mu = centre - radius): [number, number] {
  const [left, right] = [Math.max(mu, centre - radius), centre + radius];
  return [(left + right) / 2, (right - left) / 2];
}

/** All that follows from a region: the oracles, the inequalities and the members. */
export function operatorsIn(regionOf: (k: Constants) => Region): Omit<PartClass, "summary" | "constants"> {
  const usual = regionOf({ L: 1, beta: 1, mu: 0.1, rho: 0.5 });
  const isMonotone = usual.mu !== undefined || (usual.disk !== undefined && usual.disk[0] >= usual.disk[1]);
  return {
    kind: "operator",
    oracles: [...(usual.disk ? (["image"] as const) : []), ...(isMonotone ? (["resolvent"] as const) : [])],
    ...(!usual.disk && { multivalued: true }),
    ...(usual.disk && usual.mu !== undefined && { inexact: true }),
    fault(k) {
      const { mu = 0, disk } = regionOf(k);
      return disk && mu >= disk[0] + disk[1] ? `mu must be below ${k.L ? "L" : "1/beta"}` : undefined;
    },
    shift(k) {
      const { mu, disk } = regionOf(k);
      return mu ?? Math.max(0, disk ? disk[0] - disk[1] : 0);
    },
    conditions(program, samples, k) {
      const { mu, disk } = regionOf(k);
      if (mu !== undefined) requireMonotone(program, "monotone", samples, (x, g) => [x, mixRows(1, g, -mu, x)]);
      if (!disk) return [];
      const [low, high] = [disk[0] - disk[1], disk[0] + disk[1]];
      requireMonotone(program, "disk", samples, (x, g) => [mixRows(high, x, -1, g), mixRows(1, g, -low, x)]);
      return [];
    },
    witness(samples, _, k) {
      const { mu, disk } = regionOf(k);
      const vectors = samples.map(({ x, g = [] }) => {
        if (disk) {
          const [centre, radius] = innerDisk(disk, mu);
          return [...x, ...mixRows(1 / radius, g, -centre / radius, x)];
        }
        const { step = 1 } = samples[0];
        const move = mixRows(step / (1 + step * (mu ?? 0)), mixRows(1, g, -(mu ?? 0), x));
        return [...mixRows(1, x, 1, move), ...mixRows(1, x, -1, move)];
      });
      return { form: "piecewise", vectors, numbers: [] };
    },
    member({ form, vectors, numbers }, k, { length }) {
      const region = regionOf(k);
      if (form === "simple") {
        const eigenvalue = (i: number): Complex => nearestIn(region, numbers[2 * i] ?? 0, numbers[2 * i + 1] ?? 0);
        return linearOperator(Array.from({ length: Math.ceil(length / 2) }, (_, i) => eigenvalue(i)));
      }
      const pairs = vectors.filter((pair) => pair.length === 2 * length);
      const { mu, disk } = region;
      return disk ? diskOperator(pairs, length, ...innerDisk(disk, mu)) : mintyOperator(pairs, length, mu ?? 0);
    },
    draw(random, dimension, k) {
      if (random.uniform() < 0.5) {
        const { disk } = regionOf(k);
        const numbers = Array.from({ length: Math.ceil(dimension / 2) }, () => {
          const size = disk ? (disk[0] + disk[1]) * logUniform(random, 1e-3, 4) : logUniform(random, 1e-4, 1e3);
          return mixRows(size, normalVector(random, 2));
        });
        return simpleMember(numbers.flat());
      }
      const drift = logUniform(random, 1e-3, 2);
      const sign = random.uniform() < 0.5 ? 1 : -1;
      const vectors = Array.from({ length: random.integer(1, 6) }, () => {
        const a = mixRows(logUniform(random, 0.1, 3), normalVector(random, dimension));
        return [...a, ...mixRows(sign, a, drift, normalVector(random, dimension))];
      });
      return { form: "piecewise", vectors, numbers: [] };
    },
    hard(slope, k) {
      const { disk } = regionOf(k);
      const reach = disk ? disk[0] + disk[1] : 4;
      // A slow rotation, a slow contraction, and the fastest rotation.
      const eigenvalues = [
        [0, slope * reach],
        [slope * reach, 0],
        [reach * (1 - slope), 2 * slope * reach],
      ];
      return eigenvalues.map((numbers) => simpleMember(numbers));
    },
  };
}
