// Bundles src/ into a flat dist/. Every `*.worker.ts` becomes an entry of its own, `dist/<name>.worker.js`.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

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

// mathjs takes half a second to import, and its parser alone, tree-shaken, takes 11 ms.
// So `mathjs/number` is bundled, and every other package stays a dependency.
const bundleOnlyTheParser = {
  name: "bundle-only-the-parser",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) =>
      kind === "entry-point" || path === "mathjs/number" || importer.includes("node_modules")
        ? undefined
        : { path, external: true },
    );
  },
};

for (const file of existsSync("dist") ? readdirSync("dist") : []) {
  if (file !== "types") rmSync(join("dist", file), { recursive: true });
}
await build({
  entryPoints: Object.fromEntries(entries),
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [bundleOnlyTheParser],
  logLevel: "warning",
});
