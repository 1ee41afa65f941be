import { createCanvas } from "@napi-rs/canvas";
import fc from "fast-check";
import { expect, test } from "vitest";
import { THEOREMS } from "../../src/claims/index.js";
import { contour } from "../../src/report/charts/contours.js";
import { drawPanels } from "../../src/report/charts/panels.js";
import { choosePens } from "../../src/report/charts/pens.js";
import { compose } from "../../src/report/compose.js";
import { typesetText } from "../../src/report/notation.js";
import { claimTex } from "../../src/report/tex.js";
import { typeset } from "../../src/report/typeset.js";
import { finding, plot, results } from "./sample.js";

test("every theorem's inequality can be typeset", () => {
  for (const theorem of THEOREMS.filter(({ bound }) => bound))
    expect(typeset(claimTex(theorem, false)), theorem.id).toBeDefined();
  const claim = { class: "smooth-convex", bound: "learningRate gap0 / sqrt(T)", iterate: "best", window: "after" };
  expect(claimTex(claim, true).replace(/\\(left|right|[,;])|\s/g, "")).toBe(
    String.raw`\mathbb{E}[\min_{1\lek\leT}f(x_k)-f^\star]\le\frac{\eta\Delta_0}{\sqrt{T}}`,
  );
});

test("mathematics is set properly, and names are not touched", () => {
  expect(typesetText("f(x_t) <= R^2 * sqrt(kappa) - 2e-5")).toBe("f(xₜ) <= R² √κ − 2×10⁻⁵");
  for (const name of ["train_t", "my-mu-adam", "run-1e-3", ".ratecheck/a_t.json"]) expect(typesetText(name)).toBe(name);
});

test("the contours of x² + y² are circles", () => {
  const grid = Array.from({ length: 41 }, (_, i) => i / 10 - 2);
  const field = { x: [-2, 2], y: [-2, 2], values: grid.map((y) => grid.map((x) => x * x + y * y)), levels: [] };
  const segments = contour(field, 2);
  for (const point of segments.flat()) expect(Math.hypot(...point)).toBeCloseTo(Math.SQRT2, 2);
  const length = segments.reduce((sum, [a, b]) => sum + Math.hypot(a[0] - b[0], a[1] - b[1]), 0);
  expect(length).toBeCloseTo(2 * Math.PI * Math.SQRT2, 1);
});

test("no two series differ by colour alone", () => {
  const roles = [
    "measured",
    "measured",
    "measured",
    "measured",
    "bound",
    "bound",
    "worst-case",
    "fit",
    "reference",
    "reference",
  ];
  const pens = choosePens(roles.map((role, i) => ({ label: `${i}`, role, x: [1, 2, 3], y: [1, 2, 3] })));
  expect(new Set(pens.map((pen) => [pen.dash, pen.width > 2, pen.radius && pen.marker, pen.hollow].join())).size).toBe(
    roles.length,
  );
});

test("any plot is drawn, and stays inside its frame", () => {
  const number = fc.oneof(fc.double(), fc.integer({ min: -9, max: 9 }));
  const label = fc.oneof(fc.string({ maxLength: 12 }), fc.lorem({ maxCount: 40 }));
  const axis = fc.record({ label, scale: fc.constantFrom("linear", "log") });
  const role = fc.constantFrom("measured", "bound", "worst-case", "fit", "reference", "path", "points");
  const series = fc.array(fc.record({ label, role, x: fc.array(number), y: fc.array(number) }), { maxLength: 4 });
  const pair = fc.tuple(number, number);
  const field = fc.option(
    fc.record({ x: pair, y: pair, values: fc.array(fc.array(number)), levels: fc.constant([0, 1]) }),
    { nil: undefined, freq: 2 },
  );
  const margin = 12;
  const property = fc.property(fc.record({ title: label, x: axis, y: axis, series, field }), (any) => {
    const { width, height, draw } = drawPanels([any]);
    const context = createCanvas(width + 2 * margin, Math.ceil(height) + 2 * margin).getContext("2d");
    context.translate(margin, margin);
    draw(context);
    const inked = () =>
      new Uint32Array(context.getImageData(0, 0, context.canvas.width, context.canvas.height).data.buffer).some(
        Boolean,
      );
    expect(inked()).toBe(true);
    context.clearRect(-2, -2, width + 4, height + 4);
    expect(inked()).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a large run's first table has its failures, and accounts for every other finding", () => {
  const many = Array.from({ length: 300 }, (_, i) => finding({ subject: `s${i}`, statement: `matches ${i}` }));
  const { blocks } = compose([results([...many, finding({ subject: "last", verdict: "refuted" })])]);
  const [{ rows }, ...others] = blocks.filter(({ kind }) => kind === "table");
  expect(rows[0].cells).toEqual(expect.arrayContaining(["last", "refuted"]));
  expect(rows.length).toBeLessThan(40);
  expect(rows.at(-1).cells[2]).toBe(`${300 - (rows.length - 2)}\u00a0hold`);
  expect(others.at(-1).rows).toHaveLength(300);
});

test("an interrupted or empty run does not read as a pass", () => {
  expect(compose([{ ...results([finding({})]), partial: true }]).blocks[1]).toMatchObject({
    alarm: true,
    text: expect.stringContaining("incomplete"),
  });
  expect(compose([results([])]).blocks[1]).toMatchObject({ alarm: true, text: "Nothing was checked." });
});

test("the four rates make one figure, only when all four were measured", () => {
  const rated = [-0.5, -1, -2, 0.9].map((claimed) =>
    finding({
      claim: { id: `${claimed}`, class: "smooth-convex", rate: claimed < 0 ? claimed : "linear" },
      rate: { kind: claimed < 0 ? "exponent" : "factor", estimate: claimed, interval: [claimed, claimed], claimed },
      plots: [plot("envelope")],
    }),
  );
  const headline = (findings) => compose([results(findings)]).blocks.find(({ name }) => name === "four-rates");
  expect(headline(rated).plots).toHaveLength(4);
  expect(headline(rated.slice(1))).toBeUndefined();
});
