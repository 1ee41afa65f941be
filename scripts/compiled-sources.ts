import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";

const SOURCES = fileURLToPath(new URL("../src", import.meta.url));
const COMPILED = fileURLToPath(new URL("../.compiled", import.meta.url));

/** Only a file that has changed is written, since another run of the tests may be reading the others. */
async function compile(): Promise<void> {
  const names = readdirSync(SOURCES, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const { outputFiles } = await build({
    entryPoints: names.map((name) => join(SOURCES, name)),
    outdir: COMPILED,
    format: "esm",
    target: "node20",
    sourcemap: true,
    sourcesContent: false,
    write: false,
  });
  for (const { path, text } of outputFiles) {
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

let compiling: Promise<void> | undefined;

/**
 * Sends a test's imports of `src/` to a compiled copy, which Node loads itself. Vitest would turn each use of an imported
 * name into the call of a getter, which slows numerical loops. Watch mode needs Vitest's own graph of imports, so it is left alone.
 */
export function compiledSources(): Plugin {
  let watching = false;
  return {
    name: "compiled-sources",
    enforce: "pre",
    configureVitest({ vitest }) {
      watching = vitest.config.watch;
    },
    async resolveId(id, importer) {
      if (watching || !importer || !id.startsWith(".") || !id.endsWith(".js")) return undefined;
      const path = relative(SOURCES, resolve(dirname(importer), id));
      if (path.startsWith("..") || !existsSync(join(SOURCES, path.replace(/js$/, "ts")))) return undefined;
      compiling ??= compile();
      await compiling;
      return join(COMPILED, path);
    },
  };
}
