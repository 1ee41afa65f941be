export const HOSTILE = "=../<script>alert(1)</script>";

export const finding = (fields) => ({
  subject: "gd",
  check: "conformance",
  id: "task",
  verdict: "holds",
  statement: "matches",
  details: ["It does."],
  ...fields,
});

export const results = (findings) => ({
  command: ["check", "my optimizers.ts"],
  seed: 42,
  versions: { ratecheck: "0.1.0", node: "20.1.0" },
  findings,
});

const x = [1, 10, 100, 1000];
export const plot = (label) => ({
  title: label,
  x: { label: "step t", scale: "log" },
  y: { label: "f(x_t) − f*", scale: "log" },
  series: ["measured", "bound", "fit"].map((role) => ({
    label: role === "fit" ? "fitted slope" : label,
    role,
    x,
    y: x.map((t) => 1 / t),
  })),
});

const descent = {
  subject: "my-descent",
  claim: { class: "smooth-convex", bound: "L R^2 / (4 t + 2)", rate: -1 },
  statement: "f(x_t) − f* ≤ L R^2 / (4 t + 2)",
};

export const SAMPLE = results([
  finding({ ...descent, check: "bound", ratio: 0.998, plots: [plot("envelope")] }),
  finding({ ...descent, check: "rate", rate: { kind: "exponent", estimate: -1.002, interval: [-1.01, -0.99] } }),
  finding({ subject: HOSTILE, id: HOSTILE, plots: [plot(HOSTILE)] }),
  finding({
    subject: "my-nesterov",
    check: "bound",
    verdict: "refuted",
    claim: { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" },
    ratio: 1.04,
    details: ["Broken at step 68."],
    plots: [plot("counterexample")],
  }),
]);
