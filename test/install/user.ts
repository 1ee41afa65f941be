import { spawn } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** What test/install/setup.ts made. */
export interface Installation {
  /** A temporary folder that holds all the rest. */
  home: string;
  /** A git repository with the working tree's files. */
  repository: string;
  /** The paths in the tarball. */
  packed: string[];
  /** The lock file's packages and the bytes on disk, when the tarball alone was installed. */
  alone: { packages: Record<string, { hasInstallScript?: true }>; bytes: number };
  /** Has the tarball, vitest and TypeScript. */
  modules: string;
  /** The programs of a virtual environment with the client in it, if RATECHECK_PYTHON is set. */
  pythonBin?: string;
}

/** This environment, without what leads back to the checkout or to the vitest that is running. */
function environment(pythonBin?: string, nodeBin?: string) {
  const own = /^(VITEST|TEST$|NODE_(ENV|PATH)$|INIT_CWD$|PYTHONPATH$|npm_(?!config_)|npm_config_(local_prefix|call)$)/;
  const path = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !own.test(name))),
    PATH: [nodeBin, pythonBin, ...path].filter(Boolean).join(delimiter),
    ...(pythonBin && { RATECHECK_PYTHON: join(pythonBin, "python") }),
    NO_COLOR: "1",
    PIP_NO_INDEX: "1",
    // A command that is not installed must fail, and not be fetched by npx.
    npm_config_yes: "false",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
    npm_config_prefer_offline: "true",
  };
}

/** A folder in which to type commands. `sh` resolves to the standard output, and rejects on any other exit status. */
export function terminal(folder: string, pythonBin?: string, nodeBin?: string) {
  const sh = (line: string, expected = 0) =>
    new Promise<string>((resolve, reject) => {
      const env = environment(pythonBin, nodeBin);
      const child = spawn(line, { cwd: folder, shell: true, env, stdio: ["ignore", "pipe", "pipe"] });
      const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => stream.setEncoding("utf8").toArray());
      child.on("error", reject).on("close", async (status) => {
        const [output, errors] = [(await stdout).join(""), (await stderr).join("")];
        if (status === expected) resolve(output);
        else reject(new Error(`${line}\nexited ${status}, not ${expected}:\n${`${output}${errors}`.slice(-4000)}`));
      });
    });
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  return { folder, sh, write };
}

/** An empty project, as `npm init -y` leaves it, so not of the type "module". It can share an install. */
export function emptyProject(name: string, { home, modules, pythonBin }: Partial<Installation>, nodeBin?: string) {
  const user = terminal(join(home, `a user's ${name}`), pythonBin, nodeBin);
  user.write("package.json", '{ "name": "mine", "version": "1.0.0" }\n');
  if (modules) symlinkSync(modules, join(user.folder, "node_modules"), "junction");
  return user;
}
