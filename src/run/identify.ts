import type { Identity } from "../identify/identify.js";
import { InputError } from "../math/input-error.js";
import { pickSubject, subjectOf, type Target } from "../subjects/target.js";
import { callOnce, createExecutor } from "./executor/executor.js";
import type { ExecutorOptions } from "./executor/options.js";
import type { Service } from "./executor/service.js";
import type { Campaign } from "./options.js";

export type { Identity };

type Selection = Pick<Campaign, "subject" | "seed">;

export interface IdentifyOptions extends Selection, ExecutorOptions {}

export const identifyService: Service<undefined, { identify(selection: Selection): Identity }> = {
  worker: "identify",
  async open({ entries }) {
    const { identify } = await import("../identify/identify.js");
    return {
      identify: ({ subject, seed }) => identify(subjectOf(pickSubject(entries, subject)), seed),
    };
  },
};

/** Names the algorithm, conventions and hyperparameters that the code really has. */
export async function identify(target: Target, options: IdentifyOptions = {}): Promise<Identity> {
  return callOnce(identifyService, target, "identify", { subject: options.subject, seed: options.seed }, options);
}

/** The identity of the subject that the options name, or else of each; or why it could not be run. */
export async function identifyEach(target: Target, options: IdentifyOptions): Promise<(Identity | InputError)[]> {
  const executor = createExecutor(identifyService, target, undefined, { ...options, brief: true });
  try {
    const names = options.subject === undefined ? await executor.names() : [options.subject];
    const found: (Identity | InputError)[] = [];
    await executor.forEach(names, async (subject, worker, position) => {
      found[position] = await worker.call("identify", { subject, seed: options.seed }, { subject }).catch((error) => {
        if (error instanceof InputError) return error;
        throw error;
      });
    });
    return found;
  } finally {
    await executor.close();
  }
}
