import { availableParallelism } from "node:os";
import { expect, test } from "vitest";
import { availableCores } from "../../src/contract/cores.js";
import { project } from "../cli/project.js";

const V1 = "sys/fs/cgroup/cpu,cpuacct/cpu.cfs";

test.each([
  ["a container", "0::/", { "sys/fs/cgroup/cpu.max": "100000 100000\n" }, 1],
  ["half a core", "0::/", { "sys/fs/cgroup/cpu.max": "50000 100000\n" }, 1],
  ["a core and a half", "0::/", { "sys/fs/cgroup/cpu.max": "150000 100000\n" }, 2],
  [
    "a parent's limit",
    "0::/a/b",
    { "sys/fs/cgroup/a/cpu.max": "1000 1000", "sys/fs/cgroup/a/b/cpu.max": "max 1000" },
    1,
  ],
  ["version 1", "5:cpuset:/\n4:cpu,cpuacct:/docker/a", { [`${V1}_quota_us`]: "9\n", [`${V1}_period_us`]: "9\n" }, 1],
  ["version 1, with no limit", "4:cpu,cpuacct:/", { [`${V1}_quota_us`]: "-1\n", [`${V1}_period_us`]: "9\n" }, Infinity],
  ["no control groups", "", {}, Infinity],
])("the cores under %s", (_, groups, files, quota) => {
  const { folder } = project({ "proc/self/cgroup": `${groups}\n`, ...files });
  expect(availableCores(folder)).toBe(Math.min(quota, availableParallelism()));
});
