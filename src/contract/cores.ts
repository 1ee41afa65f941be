import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

const textOf = (...path: string[]): string => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : "");

/** The CPU time that a control group may use in each period, in cores. No limit is written "max", or -1 in version 1. */
function quotaOf(group: string): number {
  const text = textOf(group, "cpu.max") || `${textOf(group, "cpu.cfs_quota_us")} ${textOf(group, "cpu.cfs_period_us")}`;
  const [quota, period] = text.split(/\s+/).map(Number);
  return quota > 0 && period > 0 ? quota / period : Infinity;
}

/**
 * The folders of this process's CPU control group and of all the groups above it, each of which limits the process. A
 * container may see its own group at the top. A line of /proc/self/cgroup is id:controllers:path, with no controllers
 * in version 2.
 */
function groupsOf(root: string): string[] {
  const lines = [...textOf(root, "proc/self/cgroup").matchAll(/^\d+:([^:]*):(.*)$/gm)];
  return lines.flatMap(([, controllers, path]) => {
    if (controllers !== "" && !controllers.split(",").includes("cpu")) return [];
    const names = path.split("/");
    return names.map((_, depth) => join(root, "sys/fs/cgroup", controllers, ...names.slice(0, depth + 1)));
  });
}

/**
 * How many processes can compute at once. Node 20 counts the cores that may be used, but neither a container's quota
 * (`docker run --cpus`, or a limit in Kubernetes) nor Slurm's allotment. `root` holds /proc and /sys.
 */
export function availableCores(root = "/"): number {
  const allotted = Number(process.env.SLURM_CPUS_ON_NODE) || Infinity;
  return Math.ceil(Math.min(availableParallelism(), allotted, ...groupsOf(root).map(quotaOf)));
}
