import { readdirSync, readFileSync } from "node:fs";

/** Windows has no process groups. There, Node puts each child in a job that ends with its parent. */
export const HAS_GROUPS = process.platform !== "win32";

function parentOf(pid: string): number | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, "latin1");
    return Number(status.slice(status.lastIndexOf(")")).split(" ")[2]);
  } catch {
    return undefined; // It has just ended.
  }
}

/** A process, and on Linux all that descend from it, some of which may have left its group. */
export function processTree(root: number): number[] {
  const all = process.platform === "linux" ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  const parents = all.map(parentOf);
  const tree = new Set([root]);
  for (const pid of tree) {
    for (const [i, parent] of parents.entries()) if (parent === pid) tree.add(Number(all[i]));
  }
  return [...tree];
}

/** Kills what is left of a process that has ended, which is the members of its group. */
export function killGroup(leader: number | undefined): void {
  if (HAS_GROUPS && leader) kill(-leader);
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // The process has ended, or leads no group.
  }
}

/** Kills each process and any group that it leads. A parent goes first, so that it cannot react, but the caller last. */
export function killTree(tree: readonly number[]): void {
  const inOrder = tree[0] === process.pid ? [...tree.slice(1), process.pid] : tree;
  for (const pid of inOrder) {
    killGroup(pid);
    kill(pid);
  }
}
