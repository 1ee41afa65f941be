import type { Reportable } from "./compose.js";

export type { Reportable };

/**
 * Writes report.pdf, report.html and a PNG for each figure into the folder, and returns their paths in that order.
 * The drawing libraries are loaded on the first call.
 */
export async function writeReport(results: Reportable | readonly Reportable[], folder: string): Promise<string[]> {
  const { publish } = await import("./publish.js");
  return publish([results].flat(), folder);
}
