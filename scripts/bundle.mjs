import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

/** Files that a bundled package's code reads when it runs, by the source file that needs them. */
const ASSETS = {
  "node_modules/@tensorflow/tfjs-backend-wasm/dist/tf-backend-wasm.node.js": [
    "node_modules/@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm",
    "node_modules/@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm",
  ],
  "src/report/style.ts": ["DejaVuSansCondensed", "DejaVuSansCondensed-Bold", "DejaVuSansMono"].map(
    (font) => `node_modules/dejavu-fonts-ttf/ttf/${font}.ttf`,
  ),
};

/** TensorFlow.js keeps its engine on `global`. Ours gets its own, since the user's optimizer may use another copy. */
const privateEngine = {
  name: "private-engine",
  setup(bundler) {
    bundler.onLoad({ filter: /tf-core\.node\.js$/ }, ({ path }) => ({
      contents: `"use strict"; var window, global = {};${readFileSync(path, "utf8")}`,
    }));
  },
};

/** Every run loads mathjs's parser. The whole library takes other files, or much of it would be loaded with the parser. */
const wholeMathjs = {
  name: "whole-mathjs",
  setup(bundler) {
    bundler.onResolve({ filter: /^mathjs$/ }, () => ({ path: createRequire(import.meta.url).resolve("mathjs") }));
  },
};

/**
 * Bundles the entries, with every package but the `external` ones, into one flat folder, and adds those packages' assets
 * and licences. Every `*.worker.ts` becomes an entry of its own, `<name>.worker.js`. Run from the repository's root.
 */
export async function bundle(outdir, entries, { external, plugins = [], alias }) {
  const workers = readdirSync("src", { recursive: true })
    .filter((file) => file.endsWith(".worker.ts"))
    .map((file) => [basename(file, ".ts"), join("src", file)]);
  const { metafile } = await build({
    entryPoints: { ...entries, ...Object.fromEntries(workers) },
    outdir,
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // Its main entry is CommonJS, which cannot be tree-shaken.
    alias: { "ml-matrix": "./node_modules/ml-matrix/src/index.js", ...alias },
    // TensorFlow.js would use node-fetch only to download a model.
    external: [...external, "node-fetch"],
    // Bundled CommonJS code calls `require` for Node's own modules, and MathJax would look for its package.json.
    banner: {
      js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);',
    },
    define: { __dirname: "import.meta.dirname", PACKAGE_VERSION: '"3"' },
    plugins: [...plugins, privateEngine, wholeMathjs],
    metafile: true,
    logLevel: "warning",
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const assets = inputs.flatMap((input) => ASSETS[input.replace(/^.*(?=node_modules\/)/, "")] ?? []);
  for (const asset of assets) copyFileSync(asset, join(outdir, basename(asset)));
  writeFileSync(join(outdir, "THIRD-PARTY-LICENSES.txt"), licencesOf([...inputs, ...assets]));
}
