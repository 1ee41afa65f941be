import type { PartClass } from "../part-class.js";
import { blockSmoothConvex } from "./block-smooth.js";
import { convex, stronglyConvex } from "./convex.js";
import { differentiableConvex, kernel, stronglyConvexKernel } from "./differentiable.js";
import { lojasiewicz, quadraticUpperBound, restrictedSecant } from "./growth.js";
import { lipschitzConvex } from "./lipschitz-convex.js";
import { contractive, inconsistentNonexpansive, nonexpansive } from "./maps.js";
import * as operators from "./operators.js";
import { compactSet, convexSet } from "./sets.js";
import { smooth } from "./smooth.js";
import { quadraticClass, smoothConvex, smoothStronglyConvex } from "./smooth-convex.js";

export const PART_CLASSES: ReadonlyMap<string, PartClass> = new Map([
  ["convex", convex],
  ["strongly-convex", stronglyConvex],
  ["lipschitz-convex", lipschitzConvex],
  ["smooth-convex", smoothConvex],
  ["smooth-strongly-convex", smoothStronglyConvex],
  ["block-smooth-convex", blockSmoothConvex],
  ["differentiable-convex", differentiableConvex],
  ["kernel", kernel],
  ["strongly-convex-kernel", stronglyConvexKernel],
  ["quadratic", quadraticClass],
  ["smooth", smooth],
  ["quadratic-upper-bound", quadraticUpperBound],
  ["lojasiewicz", lojasiewicz],
  ["restricted-secant", restrictedSecant],
  ["monotone", operators.monotone],
  ["strongly-monotone", operators.stronglyMonotone],
  ["cocoercive", operators.cocoercive],
  ["lipschitz-operator", operators.lipschitzOperator],
  ["lipschitz-monotone", operators.lipschitzMonotone],
  ["lipschitz-strongly-monotone", operators.lipschitzStronglyMonotone],
  ["cocoercive-strongly-monotone", operators.cocoerciveStronglyMonotone],
  ["nonexpansive", nonexpansive],
  ["inconsistent-nonexpansive", inconsistentNonexpansive],
  ["contractive", contractive],
  ["convex-set", convexSet],
  ["compact-set", compactSet],
]);
