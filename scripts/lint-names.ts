// No generic check names a built-in: what a check must know of one belongs in its definition. The names come from
// the catalogue itself, so a new built-in is covered at once.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { OPTIMIZERS } from "../src/optimizers/index.js";

const GENERIC = [
  ...["equations", "algorithms/shared", "execute", "subjects", "scenarios", "compare", "identify", "gate", "run"],
  ...["bound", "rate", "sampling", "stochastic", "conformance"].map((kind) => `checks/${kind}`),
  "cifar/plan.ts",
];

/** These judge line-search and simplex methods one step at a time, each by the definition of one of them. */
const SPECIFIC =
  /^(compare\/solvers\/(directions|follow|line-conditions)|identify\/solver|algorithms\/shared\/inner-rule)\.ts$/;

/** These are also the names of an option and a hyperparameter, so they count only beside a subject's name. */
const ALSO_KEYS = ["momentum", "warmup", "amsgrad", "nesterov"];

/** The built-ins that a line of code names. */
export function builtInsNamed(line: string): string[] {
  if (/^\s*(\/\/|\/?\*)/.test(line)) return [];
  const isAboutNames = /\b(algorithm|name|like|builtIn)\b/.test(line);
  const names = OPTIMIZERS.map(({ name }) => name).filter((name) => isAboutNames || !ALSO_KEYS.includes(name));
  return names.filter((name) => line.includes(`"${name}"`));
}

/** Each as "file:line names …". */
export function namesInGenericCode(source: string): string[] {
  return readdirSync(source, { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".ts") && GENERIC.some((part) => file.startsWith(part)) && !SPECIFIC.test(file))
    .flatMap((file) =>
      readFileSync(join(source, file), "utf8")
        .split("\n")
        .flatMap((line, k) => builtInsNamed(line).map((name) => `src/${file}:${k + 1} names the built-in ${name}.`)),
    );
}
