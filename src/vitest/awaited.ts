import { onTestFinished, type RunnerTask, type RunnerTestCase, type TestContext } from "vitest";

export interface MatcherResult {
  pass: boolean;
  message(): string;
}

/** The part of a matcher's `this` that we read. */
export interface Context {
  isNot: boolean;
  task?: RunnerTestCase;
}

function runningIn(task: RunnerTask): RunnerTestCase[] {
  if (task.type === "suite") return task.tasks.flatMap(runningIn);
  return task.result?.state === "run" ? [task] : [];
}

/**
 * Runs a matcher's work. If its test ends first, the matcher was not awaited and its verdict would be lost, so the
 * test fails. Among concurrent tests vitest cannot say which one called, so the last to end is the one that fails.
 */
export async function awaited(
  matcher: string,
  { task: caller }: Context,
  work: () => Promise<MatcherResult>,
): Promise<MatcherResult> {
  let settled = false;
  const requireSettled = ({ task }: TestContext): void => {
    if (settled) return;
    const other = runningIn(task.file).find(({ id }) => id !== task.id);
    if (!other) throw new Error(`${matcher} was not awaited. Write: await expect(…).${matcher}(…)`);
    other.context.onTestFinished(requireSettled);
  };
  try {
    (caller?.context.onTestFinished ?? onTestFinished)(requireSettled);
  } catch {
    // Vitest forgets the current test when a concurrent one ends. A matcher that fails unheard still fails the run.
  }
  try {
    return await work();
  } finally {
    settled = true;
  }
}
