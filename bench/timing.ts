import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

// Where they are set, two of these hold OpenBLAS back, and the third has Node read certificates for 30 ms as it starts.
const { OPENBLAS_CORETYPE: _, OPENBLAS_L2_SIZE: __, NODE_EXTRA_CA_CERTS: ___, ...PLAIN_ENVIRONMENT } = process.env;

export interface Timed {
  seconds: number;
  stdout: string;
  status: number | null;
}

/** The median wall time of a whole process, start-up included. */
export function timeProcess(
  command: string[],
  { repeats = 3, cwd = ROOT, env = PLAIN_ENVIRONMENT, statuses = [0] } = {},
): Timed {
  const runs = Array.from({ length: repeats }, () => {
    const start = performance.now();
    const { stdout, stderr, status } = spawnSync(command[0], command.slice(1), {
      cwd,
      env,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
    if (!statuses.includes(status as number))
      throw new Error(`${command.join(" ")} exited ${status}:\n${stdout}\n${stderr}`);
    return { seconds: (performance.now() - start) / 1000, stdout, status };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[Math.floor(repeats / 2)];
}

export function requirePython(): string {
  const python = process.env.RATECHECK_PYTHON;
  if (!python) throw new Error("Set RATECHECK_PYTHON to a Python that has the peers.");
  return python;
}
