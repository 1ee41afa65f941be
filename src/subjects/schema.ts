import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { INVARIANCES, SUPPORTS } from "../algorithms/shared/options.js";
import { THEOREMS } from "../claims/index.js";
import { hyperSchema, statedClaimSchema } from "../contract/claim-schema.js";
import { BASE_CLASSES } from "../contract/classes.js";
import { formulasOf, type HyperSpec } from "../contract/hyper.js";
import { choice, exactObject, parseInput } from "../contract/input.js";
import { FRAMEWORKS, librarySchema } from "../contract/library.js";
import { CONVENTIONS, PRECISIONS, SHAPES, type Subject } from "../contract/subject.js";
import { lengthOf, shapeLists } from "../execute/shapes.js";
import { refuseUnclearFraction } from "../math/formula-text.js";
import { InputError } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";

const code = z.custom((value) => typeof value === "function", "expected a function").optional();
const point = z.custom(
  (value) => (Array.isArray(value) || ArrayBuffer.isView(value)) && (value as number[]).every(Number.isFinite),
  "expected an array of finite numbers",
);
const constant = z.number().positive().optional();
/** Two steps on this many parameters are the most that one recorded run may hold. */
const MOST_PARAMETERS = 1e7;
const MOST_SHAPE_LISTS = 100;
const shapeList = z.array(z.array(z.int().min(1)).max(8)).min(1);
const OPTIONS = new Set([
  ...SUPPORTS,
  ...OPTIMIZERS.flatMap(({ supports = [] }) => supports),
  ...THEOREMS.flatMap(({ requires }) => requires ?? []),
]);

const subjectSchema = exactObject({
  name: z.string("every subject needs one").trim().min(1, "it is empty").max(200),
  description: z.string().optional(),
  like: z.union([z.string(), z.object({})], "expected a built-in's name or another subject").optional(),
  claims: z.array(statedClaimSchema).optional(),
  hyper: hyperSchema.optional(),
  supports: z.array(choice([...OPTIONS])).optional(),
  invariances: z.array(choice(INVARIANCES)).optional(),
  convention: choice(CONVENTIONS).optional(),
  precision: choice(PRECISIONS).optional(),
  ranks: z.array(z.int().min(0).max(8)).min(1).optional(),
  shapes: z
    .union(
      [shapeList, z.array(shapeList).min(1).max(MOST_SHAPE_LISTS)],
      "expected lists of shapes, such as [[[64, 32], [64]]]",
    )
    .refine(
      (shapes) => shapeLists(shapes).every((list) => lengthOf(list) <= MOST_PARAMETERS),
      "a list may hold at most 10 million parameters",
    )
    .optional(),
  problems: z
    .array(
      exactObject({
        name: z.string(),
        class: choice(BASE_CLASSES.filter((name) => name !== "lipschitz-strongly-convex")),
        x0: point,
        minimizer: point,
        L: constant,
        mu: constant,
        lipschitz: constant,
        expression: z.string().optional(),
        variables: z.array(z.string()).optional(),
        value: code,
        gradient: code,
      }),
    )
    .optional(),
  framework: choice(FRAMEWORKS).optional(),
  library: librarySchema.optional(),
  method: code,
  create: code,
  equations: z.string("expected the equations as one string").optional(),
  solve: code,
  schedule: code,
  transform: code,
  lineSearch: code,
  command: z.array(z.string()).min(1).optional(),
  startupTimeout: constant,
});

const DECLARED_SHAPES = [...SHAPES, "equations"] as const;

export function nameOf(input: unknown): string {
  const name = (input as Subject | null)?.name;
  return typeof name === "string" && name.trim() ? name : "(unnamed subject)";
}

export function validateSubject(input: unknown): Subject {
  const name = nameOf(input);
  if (typeof input !== "object" || input === null) {
    const found = input === undefined || input === null ? input : `a ${typeof input}`;
    throw new InputError(`${name}: a subject is an object such as { name, like, method }, not ${found}.`);
  }
  parseInput(name, subjectSchema, input);
  const subject = input as Subject;
  const shapes = DECLARED_SHAPES.filter((shape) => subject[shape] !== undefined);
  if (shapes.length !== 1) {
    const found = shapes.length > 0 ? shapes.join(" and ") : "none";
    throw new InputError(`${name}: a subject has exactly one of ${DECLARED_SHAPES.join(", ")}, but this has ${found}.`);
  }
  for (const hyper of [subject.hyper, ...(subject.claims ?? []).map((claim) => claim.hyper)]) {
    if (hyper) refuseMisspeltSettings(name, hyper);
  }
  return subject;
}

const STANDARD_KEYS = ["learningRate", "momentum", "epsilon", "weightDecay", "batchSize", "warmupSteps", "sequence"];

/** Any key is allowed, but a near miss would silently leave the real one at its default. */
export function refuseMisspeltSettings(name: string, hyper: HyperSpec): void {
  for (const [key, setting] of Object.entries(hyper)) {
    for (const text of formulasOf(setting)) refuseUnclearFraction(`${name}: hyper: ${key}`, text);
    const spelt = key === "lr" ? "learningrate" : key.toLowerCase().replace(/[-_]/g, "");
    const meant = STANDARD_KEYS.find((standard) => distance(spelt, standard.toLowerCase()) <= 1 && !/\d$/.test(key));
    if (meant && !(meant in hyper))
      throw new InputError(`${name}: hyper: unknown key "${key}". Did you mean "${meant}"?`);
  }
}
