// Asserts Nesterov's bound at every step on the problems in a file, and prints the largest ratio.
import { readFileSync } from "node:fs";
import { boundProperty, buildProblem } from "ratecheck";

const { specs, steps } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const holdsOn = boundProperty("nesterov", { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" });
const outcomes = specs.map((spec) => holdsOn(buildProblem(spec), { steps }));
if (outcomes.some(({ verdict }) => verdict !== "holds")) throw new Error("The bound was refuted.");
console.log(Math.max(...outcomes.map(({ ratio }) => ratio)));
