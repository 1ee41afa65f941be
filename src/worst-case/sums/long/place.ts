import type { StatedClaim } from "../../../contract/claim.js";
import { questionFrom } from "../../../problems/parts/question.js";
import { type Setting, settingOf } from "../../../problems/parts/setting.js";
import { type Positions, stepsOf } from "../../../problems/parts/steps.js";
import { checkpointsOf } from "../../long/standing.js";
import type { SumModel } from "../model.js";

/** A claim at one of its settings, up to some step. */
export interface Place {
  claim: StatedClaim & { bound: string };
  positions: Positions;
  steps: number;
}

export function settingOfChain({ claim, positions, steps }: Place): Setting {
  return settingOf({ ...questionFrom(claim, steps + 1), positions });
}

/** For each of the run's last three doublings, the nearest step of which the bound speaks. */
export function claimedCheckpointsOf({ claim, steps }: Place): number[] {
  const claimed = stepsOf(claim, steps);
  return checkpointsOf(steps).map((checkpoint) => claimed.findLast((t) => t <= checkpoint) ?? claimed[0]);
}

/** The first steps of a model, with as many calls and yields as `short` has. */
export function shortened(model: SumModel, short: SumModel): SumModel {
  const [{ probability, runs }] = model.paths;
  const paths = [{ probability, runs: [runs[0].slice(0, short.paths[0].runs[0].length)] }];
  return { ...model, calls: model.calls.slice(0, short.calls.length), paths };
}
