import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { batchFiles, untimed } from "../cifar/sample-data.js";
import { CLI, descentSource, project, run } from "../cli/project.js";

const { SLURM_CONF, RATECHECK_SLURM_CONF } = process.env;
const slurm = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 200 });
const ended = (job) => until(() => !slurm("squeue", "--noheader", "--format=%F").split("\n").includes(job));

/** A project in a folder whose name means something to both the shell and Slurm. */
function cluster(files = {}) {
  const name = '50%a %j "$HOME" `id`';
  const outer = project(Object.fromEntries(Object.entries(files).map(([file, text]) => [join(name, file), text])));
  const cwd = outer.path(name);
  mkdirSync(cwd, { recursive: true });
  const path = (...parts) => join(cwd, ...parts);
  const ratecheck = (...args) => run(process.execPath, [CLI, ...args], { cwd });
  const submit = async (...args) => {
    const { status, stderr, json } = await ratecheck(...args, "--json");
    expect([status, stderr]).toEqual([0, ""]);
    return json().slurm;
  };
  return { path, ratecheck, submit, stored: (...parts) => JSON.parse(readFileSync(path(...parts), "utf8")) };
}

describe.skipIf(!SLURM_CONF || SLURM_CONF !== RATECHECK_SLURM_CONF)("on the cluster that .ci/slurm starts", () => {
  test("a cancelled task alone is resubmitted, and the merge equals a single run", async () => {
    const target = "it's $(touch hacked) 100%.mjs";
    // Task i stands still in its first step for as long as the file hold-i exists.
    const hold = `const task = process.env.SLURM_ARRAY_TASK_ID;
      while (existsSync("hold-" + task)) {
        writeFileSync("held-" + task, "");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      }`;
    const { path, ratecheck, submit, stored } = cluster({
      [target]: `import { existsSync, writeFileSync } from "node:fs";
        export default [${descentSource("wrong", 2.5, hold)}, ${descentSource("right", 1, hold)}];`,
      "hold-2": "",
      "hold-3": "",
    });
    const campaign = ["check", target, "--only", "bound", "--seeds", "3", "--steps", "8", "--timeout", "300"];
    const sbatch = ["--sbatch", `--time=7 --comment="a b; $HOME"`, "--sbatch=--job-name=mine"];
    const args = [...campaign, "--slurm", "3", ...sbatch, "--results", "all 100%.json"];

    const first = await submit(...args);
    expect(first).toMatchObject({ submitted: [1, 2, 3] });
    await until(() => ["held-2", "held-3", join(first.folder, "shard-1.json")].every((file) => existsSync(path(file))));
    expect(slurm("squeue", "--noheader", `--jobs=${first.mergeJob}`, "--format=%j|%l|%k")).toBe(
      "mine|7:00|a b; $HOME\n",
    );
    expect(await submit(...args)).toMatchObject({ waiting: [2, 3], submitted: [], mergeJob: first.mergeJob });

    slurm("scancel", `${first.arrayJob}_2`);
    await until(() => !slurm("squeue", "--noheader", "--array", "--format=%i").includes(`${first.arrayJob}_2`));
    expect(readFileSync(path(first.folder, "shard-2.log"), "utf8")).toContain("CANCELLED");
    rmSync(path("hold-2"));
    const second = await submit(...args);
    expect(second).toMatchObject({ finished: [1], waiting: [3], submitted: [2], retries: [{ index: 2 }] });
    await ended(second.arrayJob);
    await ended(first.mergeJob);
    expect(existsSync(path("all 100%.json"))).toBe(false);
    rmSync(path("hold-3"));
    await ended(second.mergeJob);

    const { findings } = stored("all 100%.json");
    const single = await ratecheck(...campaign, "--results", "single.json");
    expect(findings).toEqual(stored("single.json").findings);
    expect(findings.map(({ verdict }) => verdict)).toEqual(["refuted", expect.stringMatching(/holds|certified/)]);
    expect(readFileSync(path(first.folder, "merge.log"), "utf8")).toBe(single.stdout);
    expect(await ratecheck(...args)).toMatchObject({ status: 1, stdout: single.stdout });
    expect(existsSync(path("hacked"))).toBe(false);
  });

  test("mending a file that the subject imports starts a new run", async () => {
    const { path, ratecheck } = cluster({
      "ratecheck.config.ts": `import { share } from "./lib.json"; export default ${descentSource("mine", "share")};`,
      "lib.json": '{ "share": 2.5 }',
    });
    const args = ["check", "--only", "bound", "--steps", "8", "--slurm", "4", "--wait"];
    expect(await ratecheck(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining("shard 1 of 1") });
    writeFileSync(path("lib.json"), '{ "share": 1 }');
    expect((await ratecheck(...args)).status).toBe(0);
  });

  test("more shards than one array may hold go in several, and none is submitted twice", async () => {
    const { submit, stored } = cluster();
    const args = ["worst-case", "gd", "--class", "smooth-convex", "--steps", "1..5", "--slurm", "5", "--sbatch=--hold"];
    const first = await submit(...args);
    expect(await submit(...args)).toMatchObject({ waiting: [1, 2, 3, 4, 5], submitted: [] });
    slurm("scontrol", "release", `${first.arrayJob},${first.mergeJob}`);
    await ended(first.mergeJob);
    expect(stored(first.folder, "results.json").findings.at(-1)).toMatchObject({ verdict: "certified" });
  }, 120_000);

  test("a worst-case curve gets one certificate", async () => {
    const { ratecheck, stored } = cluster();
    const curve = ["worst-case", "gd", "--class", "smooth-convex", "--steps", "1..3", "--certificate", "c", "--json"];
    const split = await ratecheck(...curve, "--slurm", "2", "--wait");
    const proof = stored("c");
    expect(split.json()).toEqual((await ratecheck(...curve)).json());
    expect(proof).toEqual(stored("c"));
  });

  test("the CIFAR-10 grid", async () => {
    const { ratecheck, path } = cluster(batchFiles());
    const grid = "cifar --optimizer sgd --rate 0.1 0.01 --epochs 1 --images 2 --backend wasm --data . --json".split(
      " ",
    );
    const split = await ratecheck(...grid, "--slurm", "2", "--wait");
    expect(split.json().runs).toHaveLength(2);
    // Its tasks size their own workers, by back end and memory.
    const script = readdirSync(path(), { recursive: true }).find((name) => name.endsWith("shard.sh"));
    expect(readFileSync(path(script), "utf8")).not.toContain("--workers");
    expect(untimed(split.json())).toEqual(untimed((await ratecheck(...grid)).json()));
  });

  test("sbatch's own refusal is passed on", async () => {
    const { status, stderr } = await cluster().ratecheck("check", "gd", "--slurm", "2", "--sbatch=--partition=none");
    expect([status, stderr]).toEqual([2, expect.stringContaining("invalid partition")]);
  });
});
