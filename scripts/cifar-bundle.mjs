// Packs Node, Dawn, ratecheck and the images into one file for a Linux GPU machine that has no network.
//   node scripts/cifar-bundle.mjs <folder or archive of images> <output file> [further shared libraries to carry]
// It needs tar and xz, here and there, and is made for this machine's processor.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { bundle } from "./bundle.mjs";

const ROOMY = { maxBuffer: 2 ** 30 };
const LIMIT = 60 * 2 ** 20;
const [data, output, ...libraries] = process.argv.slice(2);
if (!output || process.platform !== "linux") {
  console.error("On Linux: node scripts/cifar-bundle.mjs <images> <output file> [shared libraries]");
  process.exit(2);
}

const HEADER = `#!/bin/sh
set -e
here=$(mktemp -d)
trap 'rm -rf "$here"' EXIT
trap 'exit 130' INT TERM
tail -n +9 "$0" | tar -xJf - -C "$here"
LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib" "$here/node" "$here/dist/gpu.js" "$@"
exit
`;

/** A headless machine often lacks these. Without the last two, NVIDIA's Vulkan driver offers no device. */
const LOADERS = ["libvulkan.so.1", "libEGL.so.1", "libGLdispatch.so.0"];

function findLoader(name) {
  const installed = execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" }).match(/\/\S+/g) ?? [];
  const path = [...libraries, ...installed].find((one) => basename(one) === name);
  if (!path) console.error(`${name} is not installed here, so the GPU machine must have it. Or give its path.`);
  return path ?? [];
}

const stage = mkdtempSync(join(tmpdir(), "ratecheck-bundle-"));
const copy = (from, ...to) => cpSync(from, join(stage, ...to), { recursive: true, dereference: true });
try {
  await bundle(
    join(stage, "dist"),
    { gpu: "scripts/cifar-gpu.ts" },
    {
      alias: { "ratecheck/cifar": "./src/cifar/index.ts" },
      external: ["webgpu", "@napi-rs/canvas", "jiti", "vitest"],
    },
  );
  // The canvas decodes the images.
  const canvas = ["@napi-rs/canvas", `@napi-rs/canvas-linux-${process.arch}-gnu`];
  const dawn = ["package.json", "index.js", `dist/linux-${process.arch}`].map((part) => `webgpu/${part}`);
  for (const path of [...canvas, ...dawn]) copy(join("node_modules", path), "node_modules", path);
  copy(process.execPath, "node");
  copy("package.json", "package.json");
  copy("scripts/cifar-pytorch.py", "cifar-pytorch.py");
  for (const library of [...LOADERS.flatMap(findLoader), ...libraries]) copy(library, "lib", basename(library));
  // One file, since 60,000 are slow to unpack, and not compressed, so that xz sees that the images' headers are all alike.
  const images = statSync(data).isDirectory()
    ? execFileSync("tar", ["--sort=name", "-chf", "-", "-C", data, "."], ROOMY)
    : execFileSync("gzip", ["-dcf", data], ROOMY);
  writeFileSync(join(stage, "images.tar"), images);
  const packed = execFileSync("tar", ["--sort=name", "-I", "xz --x86 --lzma2", "-cf", "-", "-C", stage, "."], ROOMY);
  writeFileSync(output, Buffer.concat([Buffer.from(HEADER), packed]), { mode: 0o755 });
} finally {
  rmSync(stage, { recursive: true });
}
const { size } = statSync(output);
console.log(
  `${output}: ${(size / 2 ** 20).toFixed(1)} MiB${size > LIMIT ? ", which is over 60. JPEG images pack smaller." : ""}`,
);
