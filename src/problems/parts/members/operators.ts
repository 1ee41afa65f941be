import { formatCount, formatNumber } from "../../../math/format.js";
import { blend } from "../../../math/simplex.js";
import { addScaled, copyOf, dot, freshVector, scale, squaredDistance, type Vector } from "../../../math/vector.js";
import { type Member, Unanswerable } from "../part-class.js";

export type Complex = readonly [re: number, im: number];

/** Multiplies each pair of coordinates by a complex number, and a last odd coordinate by its real part. */
export function linearOperator(eigenvalues: Complex[]): Member {
  const multiplied = (x: Vector, factor: (re: number, im: number) => Complex): Vector => {
    const out = freshVector(x.length);
    for (let i = 0; i < x.length; i += 2) {
      const [re, im] = eigenvalues[i / 2];
      if (i + 1 === x.length) out[i] = factor(re, 0)[0] * x[i];
      else {
        const [a, b] = factor(re, im);
        out[i] = a * x[i] - b * x[i + 1];
        out[i + 1] = b * x[i] + a * x[i + 1];
      }
    }
    return out;
  };
  const shown = eigenvalues
    .slice(0, 3)
    .map(([re, im]) => formatNumber(re) + (im ? ` ± ${formatNumber(Math.abs(im))}i` : ""));
  return {
    description: `linear operator with eigenvalues ${shown.join(", ")}${eigenvalues.length > 3 ? ", …" : ""}`,
    curvature: Math.max(...eigenvalues.map(([re, im]) => Math.hypot(re, im))),
    image: (x) => multiplied(x, (re, im) => [re, im]),
    resolvent: (z, step) =>
      multiplied(z, (re, im) => {
        const size = (1 + step * re) ** 2 + (step * im) ** 2;
        return [(1 + step * re) / size, (-step * im) / size];
      }),
  };
}

type NonexpansiveMap = (x: Vector) => Vector;

/**
 * A nonexpansive map that fixes the origin, whatever the data. If the pairs (aᵢ, bᵢ) and (0, 0) come from such a map, it
 * sends each aᵢ to bᵢ. This is Kirszbraun's extension in the form of Azagra, Le Gruyer and Mudarra (2021).
 */
function kirszbraun(pairs: readonly number[][], dimension: number): NonexpansiveMap {
  const points = [freshVector(2 * dimension), ...pairs.map((pair) => scale(copyOf(pair), 0.5))];
  const costs = points.map((point) => {
    const [a, b] = [point.subarray(0, dimension), point.subarray(dimension)];
    return (dot(a, a) - dot(b, b)) / 2;
  });
  const map: NonexpansiveMap = (x) => {
    const lifted = freshVector(2 * dimension);
    lifted.set(x);
    return scale(blend(points, costs, lifted).point.subarray(dimension), 2);
  };
  const atOrigin = map(freshVector(dimension));
  return (x) => addScaled(map(x), -1, atOrigin);
}

const MAX_PASSES = 400;
/** A pass that moves the point by less than this share of its argument has converged, up to the rounding of a blend. */
const CONVERGED = 1e-14;

/** The a with p·a + q·N(a) = z, for |q| < p. */
function invert(N: NonexpansiveMap, p: number, q: number, z: Vector): Vector {
  let a = scale(copyOf(z), 1 / p);
  const enough = (CONVERGED * (1 - Math.abs(q) / p)) ** 2 * dot(a, a) + (CONVERGED / 10) ** 2;
  for (let pass = 0; q !== 0; pass++) {
    if (pass === MAX_PASSES) throw new Unanswerable();
    const previous = a;
    a = scale(addScaled(copyOf(z), -q, N(a)), 1 / p);
    if (squaredDistance(a, previous) <= enough) break;
  }
  return a;
}

function describe(pairs: readonly number[][]): string {
  return `piecewise linear operator through ${formatCount(pairs.length + 1, "point")}`;
}

/** centre·x + radius·N(x). Each pair is a point followed by its image under N. */
export function diskOperator(pairs: number[][], dimension: number, centre: number, radius: number): Member {
  const N = kirszbraun(pairs, dimension);
  return {
    description: describe(pairs),
    curvature: Math.abs(centre) + radius,
    image: (x) => addScaled(scale(N(x), radius), centre, x),
    resolvent: (z, step) => invert(N, 1 + step * centre, step * radius, z),
  };
}

/**
 * μx + B(x), where N sends x + s·B(x) to x − s·B(x), which makes B maximal monotone (Minty 1962). The scale s is the
 * first step that is asked for, since at that step the resolvent needs no iteration.
 */
export function mintyOperator(pairs: number[][], dimension: number, mu: number): Member {
  const N = kirszbraun(pairs, dimension);
  let s: number | undefined;
  return {
    description: describe(pairs),
    curvature: mu,
    resolvent(z, step) {
      const shrunk = 1 + step * mu;
      s ??= step / shrunk;
      const ratio = step / shrunk / s;
      const a = invert(N, (1 + ratio) / 2, (1 - ratio) / 2, scale(copyOf(z), 1 / shrunk));
      return scale(addScaled(N(a), 1, a), 0.5);
    },
  };
}
