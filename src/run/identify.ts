import { type Identity, identify as identifySubject } from "../identify/identify.js";
import { pickSubject, type Target, type TargetOptions, withSubjects } from "../subjects/target.js";

export type { Identity };

export interface IdentifyOptions extends TargetOptions {
  /** The subject to identify, where the target has several. */
  subject?: string;
  seed?: number;
}

/** Names the algorithm, conventions and hyperparameters that the code really has. */
export function identify(target: Target, options: IdentifyOptions = {}): Promise<Identity> {
  return withSubjects(target, options, (subjects) =>
    identifySubject(pickSubject(subjects, options.subject), options.seed),
  );
}
