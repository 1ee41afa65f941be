// The rules that Biome cannot state.
import { fileURLToPath } from "node:url";
import { namesInGenericCode } from "./lint-names.js";

for (const fault of namesInGenericCode(fileURLToPath(new URL("../src", import.meta.url)))) {
  console.error(fault);
  process.exitCode = 1;
}
