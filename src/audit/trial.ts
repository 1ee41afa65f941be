import { describeInOwnTerms } from "../checks/contract/describe.js";
import type { Property } from "../checks/property.js";
import { scenarioSchema } from "../scenarios/recorded.js";
import type { Driven } from "./drive.js";

/** A property with inputs of one kind, so that one fault hides no other, and the way to show its failure. */
export interface Trial<Input = unknown> {
  check: string;
  property: Property<Input>;
  /** The class may decline the input with an exception of its own. */
  mayRefuse?: boolean;
  script?(subject: Driven, input: Input): string;
}

export const trial = <Input>(one: Trial<Input>): Trial => one as Trial;

export const ON_SCENARIOS = {
  applies: () => true,
  referenceFree: true,
  schema: scenarioSchema,
  describe: describeInOwnTerms,
};
