import { expect } from "vitest";
import { project } from "../cli/project.js";
import { pythonTest } from "./interpreter.js";

const source = (declared, step, momentum) => `
def method(x, f, known):
    y, t = x, 0
    while True:
        moved = y - (${step}) * (f.sample() if f.sample else f).gradient(y)
        y = moved + (${momentum}) * (moved - x)
        x, t = moved, t + 1
        yield x

subject = {"name": "mine", "method": method, **${JSON.stringify(declared)}}
`;
const claiming = (claim) => ({ claims: [claim] });

pythonTest.for([
  [
    "a long step from t = 1,000",
    "bound",
    "refuted",
    claiming({ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }),
    "(2.5 if t >= 1000 else 1) / known.L",
    "0",
  ],
  ["a momentum capped at 0.99", "bound", "refuted", { like: "nesterov" }, "1 / known.L", "min(0.99, t / (t + 3))"],
  ["Nesterov's own momentum", "bound", "certified", { like: "nesterov" }, "1 / known.L", "t / (t + 3)"],
  ["a slower momentum", "rate", "holds", claiming({ class: "smooth-convex", rate: -2 }), "1 / known.L", "t / (t + 4)"],
  [
    "SGD with steps that fall as 1/t",
    "expected-rate",
    "holds",
    claiming({ class: "stochastic-smooth-strongly-convex", rate: -1 }),
    "2 / (2 * known.L + known.mu * (t + 1))",
    "0",
  ],
])("with %s, the %s check says %s", async ([, only, verdict, ...code]) => {
  const { ratecheck } = project({ "mine.py": source(...code) });
  const { findings } = (await ratecheck("check", "mine.py", "--only", only, "--json")).json();
  expect(findings[0].verdict).toBe(verdict);
});
