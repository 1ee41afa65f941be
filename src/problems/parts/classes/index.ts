import type { PartClass } from "../part-class.js";
import { lojasiewicz, quadraticUpperBound, restrictedSecant } from "./growth.js";
import { convex, lipschitzConvex, stronglyConvex } from "./non-smooth.js";
import * as operators from "./operators.js";
import { compactSet, convexSet } from "./sets.js";
import { quadraticClass, smooth, smoothConvex, smoothStronglyConvex } from "./smooth.js";

export const PART_CLASSES: ReadonlyMap<string, PartClass> = new Map([
  ["convex", convex],
  ["strongly-convex", stronglyConvex],
  ["lipschitz-convex", lipschitzConvex],
  ["smooth-convex", smoothConvex],
  ["smooth-strongly-convex", smoothStronglyConvex],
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
  ["nonexpansive", operators.nonexpansive],
  ["contractive", operators.contractive],
  ["convex-set", convexSet],
  ["compact-set", compactSet],
]);
