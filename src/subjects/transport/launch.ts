import { existsSync } from "node:fs";
import { delimiter, extname, join, resolve } from "node:path";
import { DISCOVER } from "../../contract/library.js";
import { packagePath } from "../../contract/package.js";
import type { Launch } from "./program.js";

export interface LaunchOptions {
  /** The interpreter for a `.py` file. The default is RATECHECK_PYTHON, or else the Python on the PATH. */
  python?: string;
  /** Seconds that a subject from a file may go without finishing a step. The default is 10. */
  timeout?: number;
}

/** Seconds that a subject may take over one step, in a thread or in a child process. */
export const DEFAULT_TIMEOUT = 10;
/** These seconds are enough to import a deep-learning library from a cold disk, or to compile a small crate. */
const DEFAULT_STARTUP_TIMEOUT = 60;

export function isPythonFile(path: string): boolean {
  return extname(path).toLowerCase() === ".py";
}

function timeouts({ timeout = DEFAULT_TIMEOUT }: LaunchOptions, startupTimeout?: number) {
  return { timeout, startupTimeout: startupTimeout ?? Math.max(DEFAULT_STARTUP_TIMEOUT, timeout) };
}

/** A bare name is left for the system to find on the PATH. */
function locate(program: string, folder: string): string {
  return /[/\\]/.test(program) ? resolve(folder, program) : program;
}

/** Debian and macOS have only `python3`, and Windows only `python`. */
function pythonOnPath(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = process.platform === "win32" || folders.some((folder) => existsSync(join(folder, "python")));
  return found ? "python" : "python3";
}

/** Runs a `.py` file, or what is discovered in a module, under the client that ships in this package. */
export function pythonLaunch(file: string, cwd: string, options: LaunchOptions, startupTimeout?: number): Launch {
  const python = options.python || process.env.RATECHECK_PYTHON || pythonOnPath();
  const discovers = file.startsWith(DISCOVER);
  const words = discovers ? ["--discover", file.slice(DISCOVER.length)] : [resolve(cwd, file)];
  return {
    endpoint: { command: [locate(python, "."), packagePath("python", "serve.py"), ...words], cwd },
    title: `${python}, running ${discovers ? words[1] : file},`,
    advice: "Name the interpreter with --python or RATECHECK_PYTHON",
    ...timeouts(options, startupTimeout),
  };
}

/** The Python client's `check` and `gate` start this command, and serve their subjects from their own process. */
export function waitingClient(options: LaunchOptions): Launch | undefined {
  const [port, token, offer] = process.env.RATECHECK_CLIENT?.split(":") ?? [];
  const endpoint = { port: Number(port), token, takesPipes: offer === "pipes" };
  return token ? { endpoint, title: "the test", ...timeouts(options) } : undefined;
}

export function commandLaunch(
  [program, ...args]: readonly string[],
  cwd: string,
  options: LaunchOptions,
  startupTimeout?: number,
): Launch {
  if (isPythonFile(program) && args.length === 0) return pythonLaunch(program, cwd, options, startupTimeout);
  return {
    endpoint: { command: [locate(program, cwd), ...args], cwd },
    title: `the program ${[program, ...args].join(" ")}`,
    advice: /\s/.test(program)
      ? "No shell is used, so give each argument as a string of its own"
      : `Paths are relative to ${cwd}, and a program there is written ./name`,
    ...timeouts(options, startupTimeout),
  };
}
