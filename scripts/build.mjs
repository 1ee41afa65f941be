// Bundles src/ into a flat dist/. Every `*.worker.ts` becomes an entry of its own, `dist/<name>.worker.js`.
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const workers = readdirSync("src", { recursive: true })
  .filter((file) => file.endsWith(".worker.ts"))
  .map((file) => [basename(file, ".ts"), join("src", file)]);
const entries = [
  ["index", "src/index.ts"],
  ["cli", "src/cli/main.ts"],
  ["vitest", "src/vitest/index.ts"],
  ["cifar", "src/cifar/index.ts"],
  ...workers,
].filter(([, file]) => existsSync(file));

// Every run imports these, in every thread. As installed they take 0.6 s, and bundled and tree-shaken a tenth of that.
// All other packages stay dependencies: they are loaded only when needed, or must be the same copy as the user's.
const BUNDLED = ["mathjs/number", "zod", "ml-matrix", "pure-rand", "fastest-levenshtein", "pbf", "@exodus/bytes"];
const bundleStartUp = {
  name: "bundle-start-up",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) =>
      kind === "entry-point" || BUNDLED.some((name) => path.startsWith(name)) || importer.includes("node_modules")
        ? undefined
        : { path, external: true },
    );
  },
};

for (const file of existsSync("dist") ? readdirSync("dist") : []) {
  if (file !== "types") rmSync(join("dist", file), { recursive: true });
}
const { metafile } = await build({
  entryPoints: Object.fromEntries(entries),
  outdir: "dist",
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  format: "esm",
  platform: "node",
  // Its main entry is CommonJS, which cannot be tree-shaken.
  alias: { "ml-matrix": "./node_modules/ml-matrix/src/index.js" },
  target: "node20",
  plugins: [bundleStartUp],
  metafile: true,
  logLevel: "warning",
});
writeFileSync(join("dist", "THIRD-PARTY-LICENSES.txt"), licencesOf(metafile));
