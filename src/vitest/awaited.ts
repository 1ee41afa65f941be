import { onTestFinished } from "vitest";

export interface MatcherResult {
  pass: boolean;
  message(): string;
}

/**
 * Runs a matcher's work. If the test ends first, the matcher was not awaited and its verdict would be lost, so the
 * test fails.
 */
export async function awaited(matcher: string, work: () => Promise<MatcherResult>): Promise<MatcherResult> {
  let settled = false;
  onTestFinished(() => {
    if (!settled) throw new Error(`${matcher} was not awaited. Write: await expect(…).${matcher}(…)`);
  });
  try {
    return await work();
  } finally {
    settled = true;
  }
}
