// PEPit's examples beside its own figures: the page docs/pepit.md, and the solves that it shares with their test.

import { readFileSync } from "node:fs";
import { examples, topics } from "../examples/pepit/index.mjs";
import { worstCase } from "../src/run/worst-case.js";
import { pageWith, table } from "./page.js";

interface Row {
  example: string;
  constants: Record<string, unknown>;
  value: number;
  inaccurate?: true;
  increase?: true;
}

export const ROWS: Row[] = JSON.parse(
  readFileSync(new URL("../test/fixtures/pepit-examples.json", import.meta.url), "utf8"),
).rows;

const CONTINUOUS = "It is a differential equation, so there is no code to run.";

/** Why each of these cannot be stated, or does not get PEPit's value. */
export const MISSING: Record<string, string> = {
  "continuous_time_models/accelerated_gradient_flow_convex": CONTINUOUS,
  "continuous_time_models/accelerated_gradient_flow_strongly_convex": CONTINUOUS,
  "continuous_time_models/gradient_flow_convex": CONTINUOUS,
  "continuous_time_models/gradient_flow_strongly_convex": CONTINUOUS,
  "unconstrained_convex_minimization/gradient_descent_lc": "No class composes a function with a linear map.",
  "nonconvex_optimization/gradient_descent_quadratic_lojasiewicz_expensive":
    "It needs matrix inequalities. The plain ones of `lojasiewicz` give a weaker bound.",
  "inexact_proximal_methods/accelerated_inexact_forward_backward":
    "Its worst case is approached only as a point or a subgradient grows without limit, and the solver finds no proof.",
  "composite_convex_minimization/bregman_proximal_point": "There is no mirror step.",
  "composite_convex_minimization/improved_interior_algorithm": "There is no mirror step.",
  "composite_convex_minimization/no_lips_in_bregman_divergence": "There is no mirror step.",
  "composite_convex_minimization/no_lips_in_function_value": "There is no mirror step.",
  "nonconvex_optimization/no_lips_1": "There is no mirror step.",
  "nonconvex_optimization/no_lips_2": "There is no mirror step.",
  "nonconvex_optimization/difference_of_convex_algorithm": "A part cannot be subtracted.",
  "online_learning/online_follow_leader": "No oracle minimises a sum of parts.",
  "online_learning/online_follow_regularized_leader": "No oracle minimises a sum of parts.",
  "fixed_point_problems/inconsistent_halpern_iteration": "Every map has a fixed point.",
  "unconstrained_convex_minimization/epsilon_subgradient_method": "No oracle gives an ε-subgradient.",
  "unconstrained_convex_minimization/cyclic_coordinate_descent": "There are no blocks of coordinates.",
  "stochastic_and_randomized_convex_minimization/randomized_coordinate_descent_smooth_convex":
    "There are no blocks of coordinates.",
  "stochastic_and_randomized_convex_minimization/randomized_coordinate_descent_smooth_strongly_convex":
    "There are no blocks of coordinates.",
};

export const STATED = ROWS.filter(({ example }) => !(example in MISSING));

/** A potential whose largest increase is d can end at 1 + d, from at most 1. */
export function referenceOf({ value, increase }: Row): number {
  return increase ? 1 + value : value;
}

const solved = new Map<Row, ReturnType<typeof worstCase>>();

export function solve(row: Row) {
  if (!solved.has(row)) solved.set(row, worstCase(...examples[row.example](row.constants)));
  return solved.get(row);
}

const figure = (value: number): string => String(Number(value.toPrecision(6)));

async function cellsOf(row: Row): Promise<string[]> {
  const { upper, lower, status } = await solve(row);
  const constants = Object.entries(row.constants).map(
    ([name, value]) => `${name} = ${[value].flat().map(figure).join(" and ")}`,
  );
  return [
    `\`${row.example}\``,
    constants.join(", "),
    figure(upper),
    figure(referenceOf(row)) + (row.inaccurate ? " †" : ""),
    status === "exact" ? "exact" : `upper bound; a run reaches ${lower.toPrecision(2)}`,
  ];
}

export async function examplesPage(): Promise<[URL, string]> {
  const sections: string[] = [];
  for (const [name, topic] of Object.entries(topics)) {
    const rows: string[][] = [];
    for (const row of STATED) if (row.example in topic.examples) rows.push(await cellsOf(row));
    const heading = `## [${name}.mjs](../examples/pepit/${name}.mjs)`;
    sections.push(`${heading}\n\n${table(["Example", "Constants", "ratecheck", "PEPit", "Result"], rows)}`);
  }
  const stated = new Set(STATED.map(({ example }) => example)).size;
  const missing = Object.entries(MISSING).map(([example, reason]) => [`\`${example}\``, reason]);
  const count = `Of the ${stated + missing.length} examples, ${stated} agree, in ${STATED.length} settings.`;
  return pageWith("pepit.md", [count, ...sections, "## Missing", table(["Example", "Why"], missing)].join("\n\n"));
}
