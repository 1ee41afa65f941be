import type { Finding } from "../../contract/finding.js";
import type { Plot, Series } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { isFailure } from "../../run/conclude.js";
import { type Block, type Figure, heading, text } from "../document.js";
import { typesetNumber } from "../notation.js";
import { describeRate } from "./entries.js";

/** Each rate is drawn from the first finding that claims it, preferring the method and the class that it is known for. */
const RATES = [
  { name: "1/√T", claimed: -0.5, subject: "subgradient", on: "lipschitz-convex" },
  { name: "1/T", claimed: -1, subject: "gd", on: "smooth-convex" },
  { name: "1/T²", claimed: -2, subject: "nesterov", on: "smooth-convex" },
  { name: "Linear", claimed: undefined, subject: "gd", on: "smooth-strongly-convex" },
];

const drawn = (findings: readonly Finding[]): (Finding & Required<Pick<Finding, "rate" | "plots" | "claim">>)[] =>
  findings.flatMap(({ rate, plots, claim, ...rest }) =>
    rate && claim && plots?.length ? [{ ...rest, rate, plots, claim }] : [],
  );

/** The figure that opens a report, if all four rates were measured. */
export function fourRates(findings: readonly Finding[]): Block[] {
  const plots = RATES.flatMap(({ name, claimed, subject, on }, i): Plot[] => {
    const fame = (finding: Finding): number =>
      Number(finding.subject === subject) + 2 * Number(finding.claim?.class === on);
    const [best] = drawn(findings)
      .filter(({ rate }) => (claimed ? rate.kind === "exponent" && rate.claimed === claimed : rate.kind === "factor"))
      .sort((a, b) => fame(b) - fame(a));
    if (!best) return [];
    const [plot] = best.plots;
    const series = plot.series.map((each) =>
      each.role === "fit" ? { ...each, label: `fitted ${describeRate(best.rate)}` } : each,
    );
    const verdict = isFailure(best) ? ` (${best.verdict})` : "";
    return [
      {
        ...plot,
        y: { ...plot.y, label: plot.y.label.replace(/^f\(mean\[.*\] x_k\)/, "f(mean iterate)") },
        series,
        title: `(${"abcd"[i]}) ${name}: ${best.subject}, ${best.claim.class}${verdict}`,
      },
    ];
  });
  const doubted = plots.some(({ title }) => /\((refuted|inconclusive)\)$/.test(title));
  const caption = doubted
    ? "Each panel sets the worst error found by running the code beside the rate that is claimed for it."
    : "In each panel, the worst error found by running the code falls at the rate that its theorem gives.";
  const opening = text(
    "A rate says how fast the error f(xₜ) − f* falls with the number of steps. In (a) to (c) both axes are logarithmic, " +
      "so the slope of the line is the power of t. In (d) the error shrinks by a constant factor at each step.",
  );
  return plots.length === RATES.length ? [opening, { kind: "figure", name: "four-rates", caption, plots }] : [];
}

const MAX_METHODS = 5;

/** One figure of the steps that several methods need, if some are accelerated and some are not. */
export function conditioning(findings: readonly Finding[]): Block[][] {
  const all = drawn(findings).filter(({ rate }) => rate.kind === "kappa-exponent");
  const distinct = groupBy(all, ({ claim }) => claim.id).map(([first]) => first);
  const shown = groupBy(distinct, ({ subject }) => subject)
    .map(([first]) => first)
    .slice(0, MAX_METHODS);
  if (new Set(shown.map(({ rate }) => rate.claimed)).size < 2) return [];
  const series = shown.flatMap(({ subject, rate, plots }) =>
    plots[0].series
      .filter(({ role }) => role === "measured")
      .map((each) => ({ ...each, label: `${subject}, slope ${typesetNumber(rate.estimate, 3)}` })),
  );
  const guides = groupBy(shown, ({ rate }) => rate.claimed).map(([{ rate, plots }]): Series => {
    const { x, y } = plots[0].series[0];
    const power = rate.claimed ?? rate.estimate;
    // A guide to the eye, set clear of the curve.
    const height = (kappa: number): number => 0.55 * y[0] * (kappa / x[0]) ** power;
    return {
      label: `growth as ${{ 1: "κ", 0.5: "√κ" }[power] ?? `κ^${power}`}`,
      role: "reference",
      x,
      y: x.map(height),
    };
  });
  const explanation = text(
    "On strongly convex problems the error falls by a constant factor at each step, and the condition number κ sets " +
      "that factor. The steps needed grow as κ without acceleration, which is a slope of 1 on these axes, and as √κ " +
      "with it, which is a slope of 0.5.",
  );
  const plot = { ...shown[0].plots[0], series: [...series, ...guides] };
  const caption = "The accelerated methods lie on the shallower lines, so their lead grows with κ.";
  const figure: Figure = { kind: "figure", name: "steps-against-kappa", caption, plots: [plot] };
  return [[heading(2, "The cost of ill conditioning"), explanation, figure]];
}
