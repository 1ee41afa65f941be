import type { Plot, Series } from "../../contract/plot.js";
import type { Trace } from "../../execute/plan.js";
import { describeValues, type Scenario } from "../../scenarios/recorded.js";

/** A schedule's rates, beside those of the reference that it fails to follow. */
export function schedulePlot(name: string, { hyper: { steps } }: Scenario, measured: Trace, reference?: Trace): Plot {
  const series = (label: string, role: Series["role"], { rows }: Trace): Series => ({
    label,
    role,
    x: [...rows.keys()],
    y: rows.map(([rate]) => rate),
  });
  return {
    title: steps === undefined ? name : `${name} (${describeValues({ steps })})`,
    x: { label: "step t", scale: "linear" },
    y: { label: "learning rate", scale: "linear" },
    series: [series(name, "measured", measured), ...(reference ? [series("reference", "reference", reference)] : [])],
  };
}
