import type { Finding } from "../contract/finding.js";
import { kindOf, parseStored, readJson } from "../contract/stored.js";
import { InputError } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { defaultTarget, recordedSubject, type Target } from "../subjects/target.js";
import { COUNTEREXAMPLE_FORMAT, type Counterexample } from "./counterexamples.js";
import { callOnce } from "./executor/executor.js";
import type { ExecutorOptions } from "./executor/options.js";
import type { Service } from "./executor/service.js";

export interface ReplayOptions extends ExecutorOptions {
  /** The subject to run, where the target has several and none has the stored name. */
  subject?: string;
}

type Replay = (asked: { stored: Counterexample; named?: string }) => Promise<Finding>;

export const replayService: Service<undefined, { replay: Replay }> = {
  worker: "replay",
  async open({ entries }) {
    const { findCheck } = await import("./workload.js");
    return {
      async replay({ stored: { subject: recorded, check, id, input }, named }) {
        const subject = recordedSubject(entries, recorded, named);
        return { subject: subject.name, check, id, ...(await findCheck(check).replay(subject, input)) };
      },
    };
  },
};

function replayOn(stored: Counterexample, target: Target | undefined, options: ReplayOptions): Promise<Finding> {
  const chosen = target ?? (stored.builtIn ? OPTIMIZERS : defaultTarget());
  if (!target && !stored.builtIn && chosen === OPTIMIZERS) {
    throw new InputError(
      `This counterexample is for your subject ${stored.subject}. Give the file that default-exports it too: ratecheck replay <counterexample> <subject file>.`,
    );
  }
  return callOnce(replayService, chosen, "replay", { stored, named: options.subject }, options);
}

/** Runs a counterexample again, from its file or from the finding that holds it; or verifies a certificate file. */
export async function replay(source: string | Finding, target?: Target, options: ReplayOptions = {}): Promise<Finding> {
  if (typeof source !== "string")
    return replayOn({ ...source, builtIn: false, input: source.counterexample }, target, options);
  const json = await readJson(source);
  if (kindOf(json) === "certificate")
    return (await import("./worst-case.js")).verifyCertificate(source, target, options);
  return replayOn(parseStored(source, COUNTEREXAMPLE_FORMAT, json), target, options);
}
