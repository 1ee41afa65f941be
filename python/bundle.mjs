// Bundles the command and its dependencies into the folder given, for the wheel. Run from the repository's root.
import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const [out] = process.argv.slice(2);
/** It loads files of its own, so it is copied whole. */
const COPIED = ["jiti"];
/** Charts and training need hundreds of megabytes, and native code. */
const LEFT_OUT = /^(@napi-rs\/|@tensorflow\/|chart\.js|mathjax-full|webgpu)/;

const leaveOut = {
  name: "leave-out",
  setup(bundler) {
    bundler.onResolve({ filter: LEFT_OUT }, ({ path }) => ({ path, namespace: "left-out" }));
    bundler.onLoad({ filter: /./, namespace: "left-out" }, () => ({
      contents: `module.exports = {};
        const error = new Error("Reports and training need the npm package; the pip package only checks.");
        throw Object.assign(error, { name: "InputError" });`,
    }));
  },
};

const workers = readdirSync("src", { recursive: true }).filter((file) => file.endsWith(".worker.ts"));
await build({
  entryPoints: [
    { in: "src/cli/main.ts", out: "cli" },
    ...workers.map((file) => ({ in: join("src", file), out: basename(file, ".ts") })),
  ],
  outdir: join(out, "dist"),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: COPIED,
  plugins: [leaveOut],
  // Bundled CommonJS code calls `require` for Node's own modules.
  banner: { js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);' },
  logLevel: "warning",
});
cpSync("package.json", join(out, "package.json"));
for (const name of COPIED) {
  cpSync(join("node_modules", name), join(out, "node_modules", name), { recursive: true, dereference: true });
}
