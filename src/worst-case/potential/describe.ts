import { formatNumber } from "../../math/format.js";
import { packedIndex, packedLength } from "../banded/program.js";
import { isAnchored } from "../formulate.js";
import { isSplit } from "../question.js";
import type { StateName } from "../system/realize.js";
import { proxBehindIterate } from "../system/system.js";
import { rounded } from "./constrain.js";
import { gapFactor, isBlended, type Layout, remembersExtraSample, Window } from "./window.js";

const STATE: Record<Exclude<StateName, "other">, string> = {
  momentum: "(x_t − x_{t−1})",
  "look-ahead": "(y_t − x_t)",
  travelled: "(x_t − x_0)",
  gradient: "g_{t−1}",
};

const POOLS = {
  best: "min[so far]",
  average: "sum[so far]",
  "average-value": "sum[so far]",
  "weighted-average": "weighted sum[so far]",
};

const METRICS = { gap: "(f(x_k) − f*)", "distance-squared": "‖x_k − x*‖²", "gradient-squared": "‖∇f(x_k)‖²" };

/** The points of the answers that a potential at x_t uses. */
function rememberedPoints(layout: Layout, t: number): { point: string; isProx: boolean; hasValue: boolean }[] {
  const points: ReturnType<typeof rememberedPoints> = [];
  for (let s = t; points.length < layout.memory && s <= layout.system.length; s++) {
    const index = s === t ? "t" : `{t+${s - t}}`;
    if (remembersExtraSample(layout, s)) points.push({ point: `x_${index}`, isProx: false, hasValue: true });
    for (const [k, { at, step }] of layout.system[s]?.calls.entries() ?? []) {
      const letter = step !== undefined ? "p" : k === 0 && at.length === 0 ? "x" : `y${"′".repeat(k)}`;
      points.push({ point: `${letter}_${index}`, isProx: step !== undefined, hasValue: step !== 0 });
    }
  }
  return points.slice(0, layout.memory);
}

/** A potential as multiples of named values, and of the squared lengths of sums of named vectors. */
export interface Formula {
  values: [weight: number, name: string][];
  squares: { weight: number; sum: [weight: number, name: string][] }[];
}

/** Writes the weights of V_t in terms of f − f*, and completes the squares of what is left. */
export function formulaOf(layout: Layout, t: number, weights: readonly number[], state: readonly StateName[]): Formula {
  const { question, system } = layout;
  const behind = t > 0 ? proxBehindIterate(system, t - 1) : -1;
  const hasEntry = isSplit(question) && behind >= 0 && (system[t - 1].calls[behind].step as number) > 0;
  const points = rememberedPoints(layout, t);
  const vectors = [
    ...(isAnchored(question) ? ["(x_t − x*)"] : []),
    ...state.map((name, i) => (name === "other" ? `m${"′".repeat(i)}_t` : STATE[name])),
    ...(hasEntry ? ["(z_t − x_t)"] : []),
    ...points.map(({ point, isProx }) => (isProx ? `(${point} − x_t)` : `∇f(${point})`)),
  ];
  const form = weights.slice(0, packedLength(vectors.length));
  const rest = weights.slice(form.length);
  const values: Formula["values"] = hasEntry || isBlended(layout, t) ? [[rest.shift() as number, "h(x_t)"]] : [];
  const window = new Window(layout, t, t, "potential");
  for (const [k, gap] of window.rememberedGaps().entries()) {
    if (!points[k].hasValue) continue;
    const weight = rest.shift() as number;
    values.push(
      gap ? [weight * gapFactor(question), `(f(${points[k].point}) − f*)`] : [weight, `h(${points[k].point})`],
    );
    if (!gap) continue;
    const [cells] = rounded({ program: window.program, before: [gap], after: [], pools: [] }).before;
    for (let cell = 0; cell < form.length; cell++) form[cell] -= weight * cells[cell];
  }
  if (rest.length > 0 && question.iterate && question.iterate !== "last") {
    const metric = question.metric ?? "gap";
    const factor = metric === "gap" ? gapFactor(question) : 1;
    values.push([rest[0] * factor, `${POOLS[question.iterate]} ${METRICS[metric]}`]);
  }

  const squares: Formula["squares"] = [];
  for (const [p, name] of vectors.entries()) {
    const weight = form[packedIndex(p, p)];
    const along = vectors.map((_, q) => (q > p ? form[packedIndex(q, p)] / (2 * weight) : 0));
    for (let q = p + 1; q < vectors.length; q++) {
      for (let r = p + 1; r <= q; r++) form[packedIndex(q, r)] -= (q === r ? 1 : 2) * weight * along[q] * along[r];
    }
    squares.push({
      weight,
      sum: [[1, name], ...vectors.slice(p + 1).map((other, k): [number, string] => [along[p + 1 + k], other])],
    });
  }
  return { values, squares };
}

const SHOWN_DIGITS = 3;

function describeSum(terms: readonly [weight: number, name: string][]): string {
  return terms
    .map(([weight, name], i) => {
      const size = formatNumber(Math.abs(weight), SHOWN_DIGITS);
      return `${weight < 0 ? (i === 0 ? "−" : " − ") : i === 0 ? "" : " + "}${size === "1" ? "" : `${size} `}${name}`;
    })
    .join("");
}

const LEGEND: [symbol: RegExp, meaning: string][] = [
  [/y′*_/, "y_t is where the next gradient is taken"],
  [/m′*_t/, "m_t is a vector that the method remembers"],
  [/g_\{/, "g_{t−1} is the last gradient"],
  [/z_t/, "z_t is the point whose prox is x_t"],
  [/p_/, "p_t is the next result of the prox"],
  [/h\(/, "h is the non-smooth term or the constraint, with the slope ∇f(x*) moved from f to it"],
];

/**
 * Writes a potential as text, such as "33 (f(x_t) − f*) + 0.5 ‖(x_t − x*) − 2 ∇f(x_t)‖²", and says what its less usual
 * symbols mean.
 */
export function describeFormula({ values, squares }: Formula, scale: number): string {
  const text = describeSum(
    [
      ...values,
      ...squares.map(({ weight, sum }): [number, string] => [
        weight,
        `‖${describeSum(sum).replace(/^\((.{8,13}?)\)/, "$1")}‖²`,
      ]),
    ].map(([weight, name]) => [scale * weight, name]),
  );
  const meanings = LEGEND.filter(([symbol]) => symbol.test(text)).map(([, meaning]) => meaning);
  return meanings.length > 0 ? `${text}, where ${meanings.join(", and ")}` : text;
}
