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
};

/** For each of these a real run passes PEPit's figure. */
export const HIGHER: Record<string, string> = {
  "fixed_point_problems/inconsistent_halpern_iteration":
    "The worst case is approached only as the least displacement grows without limit, and Clarabel stops short of it.",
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
    status === "exact"
      ? "exact"
      : `upper bound${row.example in HIGHER ? `; a run reaches ${lower.toPrecision(4)}` : ""}`,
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
  const [higher, missing] = [HIGHER, MISSING].map((reasons) =>
    Object.entries(reasons).map(([example, reason]) => [`\`${example}\``, reason]),
  );
  const text = [
    `Of the ${stated + missing.length} examples, ${stated} are stated and ${stated - higher.length} of those agree.`,
    ...sections,
    `## Where a run passes PEPit's figure\n\n${table(["Example", "Why"], higher)}`,
    `## Missing\n\n${table(["Example", "Why"], missing)}`,
  ];
  return pageWith("pepit.md", text.join("\n\n"));
}
