// Bundles the command and its dependencies into the folder given, for the wheel. Run from the repository's root.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../scripts/bundle.mjs";

const [out] = process.argv.slice(2);
/** A package that loads files of its own is copied whole, with its licence. */
const COPIED = ["jiti"];
/** Charts and training need tens of megabytes, and native code. */
const LEFT_OUT = /^(@napi-rs\/|@tensorflow\/|chart\.js|mathjax-full|webgpu|undici)/;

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

await bundle(join(out, "dist"), { cli: "src/cli/main.ts" }, { external: COPIED, plugins: [leaveOut] });
cpSync("package.json", join(out, "package.json"));
for (const name of COPIED) {
  cpSync(join("node_modules", name), join(out, "node_modules", name), { recursive: true, dereference: true });
}
