import type { StatedClaim } from "./claim.js";
import type { Plot } from "./plot.js";
import type { Proved } from "./proved.js";

export const VERDICTS = ["certified", "holds", "refuted", "inconclusive", "skipped"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** How a terminal shows each verdict. */
export const MARKS: Record<Verdict | "error", [mark: string, colour: "green" | "red" | "yellow" | "gray"]> = {
  certified: ["✓", "green"],
  holds: ["✓", "green"],
  refuted: ["✗", "red"],
  inconclusive: ["?", "yellow"],
  skipped: ["-", "gray"],
  error: ["!", "red"],
};

export const CHANGES = ["unchanged", "changed", "regressed", "new", "vanished"] as const;

export interface FittedRate {
  /** An exponent of t, a factor per step, an exponent of κ, or an order of convergence. */
  kind: "exponent" | "factor" | "kappa-exponent" | "order";
  estimate: number;
  interval: [number, number];
  claimed?: number;
}

/** What one task of one check found. It is plain data, since it crosses threads and is stored as JSON. */
export interface Outcome {
  verdict: Verdict;
  /** What was tested, in one line, such as "f(x_t) − f* ≤ L R^2 / (4 t + 2) on smooth-convex". */
  statement: string;
  /** Whole sentences for a person. The first is the main result, or the reason for skipping. */
  details: string[];
  claim?: StatedClaim;
  /** The largest measured value, as a multiple of the bound. */
  ratio?: number;
  /** How many problems or inputs were tried. */
  tried?: number;
  rate?: FittedRate;
  plots?: Plot[];
  /** JSON from which the check's `replay` reproduces a refutation. Every refutation has one. */
  counterexample?: unknown;
  /** The steps and condition numbers at which the statement is proved. */
  proved?: Proved;
  /** JSON from which `replay` verifies those proofs. */
  certificate?: unknown;
  /** How the subject compares with its baseline. `changed` is changed but no worse. */
  change?: (typeof CHANGES)[number];
  /** A fresh record of the subject, on its way to the baseline file. It is never part of the results. */
  snapshot?: unknown;
  /** A program in the library's own terms that shows a refutation, in place of a counterexample. */
  script?: string;
  /** The algorithm that an audit found the subject to be, such as "adam (keras)". */
  identity?: string;
  /** Something that is worth knowing, and is no fault. */
  note?: string;
  /** Every subject gets this check, which compares it with nothing else, so holding does not count as a pass. */
  hygiene?: true;
  /** The subject could not be run, and `details` says why. The verdict is `inconclusive` and the exit status 2. */
  error?: true;
}

export interface Finding extends Outcome {
  subject: string;
  /** The kind of check, such as "bound". */
  check: string;
  /** The id tells apart the findings of one subject and check. */
  id: string;
  /** The equations that the subject is given by or compared with, and whose they are. Its first finding has them. */
  equations?: { of: string; lines: string[] };
  /** An audit's baseline already has this finding, so it fails nothing. */
  known?: true;
  /** The reason for which the baseline accepts this finding for good. */
  waived?: string;
  /** Where the counterexample or the script was saved. */
  file?: string;
}
