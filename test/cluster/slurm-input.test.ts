import { expect, onTestFinished, test, vi } from "vitest";
import { formatRanges } from "../../src/run/slurm/client.js";
import { validateSbatch } from "../../src/run/slurm/scripts.js";
import { CLI, project, run } from "../cli/project.js";

test.each([
  [["gd", "--slurm", "0"], "1 or more"],
  [["gd", "--slurm", "2", "--shard", "1/2"], "cannot be used with"],
  [["gd", "--sbatch=--time=1"], "--sbatch needs --slurm"],
  [["missing.ts", "--slurm", "2"], "error: There is no file missing.ts"],
  [["gd", "--slurm", "2", "--workers", "1"], "--slurm needs Slurm's squeue"],
])("check %j exits 2 with the cause, on a machine without Slurm", async (args, cause) => {
  const options = { cwd: project().folder, env: { ...process.env, PATH: project().folder } };
  const { status, stderr } = await run(process.execPath, [CLI, "check", ...args], options);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
});

test("an option for sbatch can neither add a line to the script nor undo the split", () => {
  validateSbatch(["--account=a -A b --wait-all-nodes=1", '--comment="no -a here"']);
  for (const text of ["--time=1\ntouch x", "time=1", "-c 2 --array=1-9", "-D /", "--wait", "-Mother"]) {
    expect(() => validateSbatch([text])).toThrow("--sbatch");
  }
});

test.each(["--cluster=b", "-c 2 --cluster b", '-H "--clusters=b"', "-HMb", "--arr=1-9", "--chd=/"])(
  "sbatch's other spelling %s is refused too",
  (text) => {
    validateSbatch(["--cluster-constraint=a --account=Mary -Jab"]);
    expect(() => validateSbatch([text])).toThrow("--sbatch cannot take");
  },
);

test("SBATCH_CLUSTERS is refused unless squeue looks there too", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("SBATCH_CLUSTERS", "other");
  expect(() => validateSbatch([])).toThrow("SLURM_CLUSTERS");
  vi.stubEnv("SLURM_CLUSTERS", "other");
  validateSbatch([]);
});

test("missing shards are listed as ranges", () => {
  expect(formatRanges([1, 2, 3, 5, 7, 8])).toBe("1-3,5,7-8");
});
