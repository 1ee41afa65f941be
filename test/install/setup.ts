import { cpSync, lstatSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, unlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { emptyProject, type Installation, terminal } from "./user.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Packs a fresh clone, so that nothing passes on what was built here earlier, and the checkout's dist/ is left alone. */
async function pack(repository: string) {
  const filter = (path) => !["node_modules", "dist", ".compiled", ".git"].includes(basename(path));
  cpSync(ROOT, repository, { recursive: true, filter });
  const { sh } = terminal(repository);
  await sh("git init --quiet && git add --all && git clean --quiet -fdx");
  await sh("git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit --quiet -m Snapshot");
  symlinkSync(join(ROOT, "node_modules"), join(repository, "node_modules"), "junction");
  const [{ filename, files }] = Object.values(JSON.parse(await sh("npm pack --json --silent")));
  unlinkSync(join(repository, "node_modules"));
  return { tarball: join(repository, filename), packed: files.map(({ path }) => path) };
}

async function install(home: string): Promise<Installation> {
  const repository = join(home, "repository");
  const { tarball, packed } = await pack(repository);
  const { sh, folder } = emptyProject("install", { home });
  const modules = join(folder, "node_modules");
  await sh(`npm install --save-dev "${tarball}"`);
  const sizes = readdirSync(modules, { recursive: true }).map((file) => lstatSync(join(modules, file)).size);
  const alone = { packages: readJson(folder, "package-lock.json").packages, bytes: sizes.reduce((a, b) => a + b) };
  const tools = ["vitest", "typescript", "@types/node"].map(
    (name) => `${name}@${readJson(ROOT, "node_modules", name, "package.json").version}`,
  );
  await sh(`npm install --save-dev ${tools.join(" ")}`);

  const { RATECHECK_PYTHON } = process.env;
  const pythonBin = RATECHECK_PYTHON && join(home, "venv", process.platform === "win32" ? "Scripts" : "bin");
  if (pythonBin) {
    await sh(`"${RATECHECK_PYTHON}" -m venv --system-site-packages "${join(home, "venv")}"`);
    await terminal(folder, pythonBin).sh("pip install ./node_modules/ratecheck/python");
    // The environment inherits pytest's code, but not its command.
    const pip = readFileSync(join(pythonBin, "pip"), "utf8");
    cpSync(join(pythonBin, "pip"), join(pythonBin, "pytest"));
    terminal(pythonBin).write(
      "pytest",
      pip.replace(/^from pip\S* import main/m, "from pytest import console_main as main"),
    );
  }
  return { home, repository, packed, alone, modules, pythonBin };
}

export default async function setup({ provide }) {
  const home = mkdtempSync(join(tmpdir(), "ratecheck-"));
  const remove = () => rm(home, { recursive: true, force: true });
  try {
    provide("installation", await install(home));
  } catch (error) {
    await remove();
    throw error;
  }
  return remove;
}
