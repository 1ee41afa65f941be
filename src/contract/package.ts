import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const VERSION: string = require("ratecheck/package.json").version;

/** A file of the installed package, such as `packagePath("dist", "cli.js")`. */
export function packagePath(...parts: string[]): string {
  return join(dirname(require.resolve("ratecheck/package.json")), ...parts);
}
