import { formatCount, formatNumber } from "../../../math/format.js";
import { blend } from "../../../math/simplex.js";
import { addScaled, copyOf, dot, norm, type Vector } from "../../../math/vector.js";
import { ballProjection } from "../../regularizers.js";
import type { Member } from "../part-class.js";

export function convexHull(vertices: Vector[]): Member {
  const costs = vertices.map(() => 0);
  return {
    description: `convex hull of ${formatCount(vertices.length, "point")}`,
    curvature: 0,
    resolvent: (z) => blend(vertices, costs, z).point,
    linearMinimizer: (direction) => copyOf(vertices.reduce((a, b) => (dot(direction, b) < dot(direction, a) ? b : a))),
  };
}

export function ball(centre: Vector, radius: number): Member {
  return {
    description: `ball of radius ${formatNumber(radius)}`,
    curvature: 0,
    resolvent: ballProjection(centre, radius),
    linearMinimizer: (direction) => addScaled(copyOf(centre), -radius / (norm(direction) || 1), direction),
  };
}
