// Bundles src/ into dist/.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "./bundle.mjs";

// A devDependency is bundled, which takes a fraction of the room and of the time to load. A dependency is left out: it
// is native, loads files of its own, or must be the same copy as the user's. Zod is one only for its types.
const { dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const external = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== "zod");

for (const file of existsSync("dist") ? readdirSync("dist") : []) {
  if (file !== "types") rmSync(join("dist", file), { recursive: true });
}
const entries = {
  index: "src/index.ts",
  cli: "src/cli/main.ts",
  vitest: "src/vitest/index.ts",
  cifar: "src/cifar/index.ts",
};
await bundle("dist", entries, { external });
