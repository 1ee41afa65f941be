import { describe, expect, test } from "vitest";
import { compileRule } from "../../src/algorithms/shared/rule.js";
import { InputError } from "../../src/math/input-error.js";
import { ruleOf, run } from "./run.js";

const G = [1, 2, 3, 4, 5, 6];
const close = (values) => values.map((value) => expect.closeTo(value, 10));

describe("on the 2×3 matrix (1, 2, 3; 4, 5, 6)", () => {
  test.each([
    ["x = x - learningRate * g", [-0.5, -1, -1.5, -2, -2.5, -3]],
    ["x = g > 3 ? g : -g", [-1, -2, -3, 4, 5, 6]],
    ["x = clip(g, 2, 4) + (2 < g <= 3)", [2, 2, 4, 4, 4, 4]],
    ["x = g % 3 + max(g, 2, 5)", [6, 7, 5, 6, 7, 6]],
    ["x = sum(g) + max(g) - min(g) + dot(g, g)", Array(6).fill(117)],
    ["x = g / norm(g) * rms(g) * sqrt(size)", G],
    ["x = rowMean(g)", [2, 2, 2, 5, 5, 5]],
    ["x = columnSum(g)", [5, 7, 9, 5, 7, 9]],
    ["x = rowMax(g) * columnMin(g)", [3, 6, 9, 6, 12, 18]],
    ["x = mean(g, -1) + sum(g, 0)", [7, 9, 11, 10, 12, 14]],
    ["x = rank + 10 * rows + 100 * side(longestAxis(1))", Array(6).fill(322)],
    ["x = g @ g' @ g", [142, 188, 234, 340, 449, 558]],
    ["x = alongAxis(gram(g, 1), g, 1)", [142, 188, 234, 340, 449, 558]],
    ["x = matrixPower(g @ g', -1) @ g @ g' @ g", G],
    ["x = g @ matrixPower(g' @ g, -1) @ g' @ g", G],
    ["x = diagonal(g @ g' + identity(rows))", [15, 15, 15, 78, 78, 78]],
    ["x = diagonalOrder(g @ g')' @ g", [4, 5, 6, 1, 2, 3]],
    ["Q = eigenvectors(g @ g'); x = Q @ Q' @ g", G],
    ["Q = orthonormalize(g @ g'); x = Q @ Q' @ g", G],
    ["u = g'; u = u'; repeat 3; u *= 2; end; x = u", G.map((value) => 8 * value)],
    ["for k in axes; s[k] = side(k); x += s[k]; end", Array(6).fill(5)],
    ["if rank == 1; x = 1; else if sum(g) > 30; x = 2; else; x = 3; end", Array(6).fill(3)],
    ["x = x -\n  (g +\n 1) # A comment.\r\n", [-2, -3, -4, -5, -6, -7]],
    ["// A comment.\nx = x - g # Not t // 2.", G.map((value) => -value)],
    ["x ← x – g −\n g ▷ A comment.", G.map((value) => -2 * value)],
    ["x = floor(g / 2)", [0, 1, 1, 2, 2, 3]],
    ["e = g; rank = 2 * e; x = rank", G.map((value) => 2 * value)],
  ])("%s", (equations, expected) => expect(run(equations, [[2, 3]], [G])).toEqual(close(expected)));
});

test("a tensor of higher rank is a matrix of its first axis by the rest", () => {
  expect(run("x = g @ g' @ g + rowSum(g) - mean(g, 1)", [[2, 3, 1]], [G])).toEqual(
    close([146, 192, 238, 350, 459, 568]),
  );
});

test("pasted symbols mean what they do in a paper", () => {
  const hyper = { beta1: 0.9, beta2: 0.99, epsilon: 0.1 };
  const pasted = "m ← β₁m + (1 − β₁)g\nv ← β₂v + (1 − β₂)|g|²\nm̂ ← m/(1 − β₁ᵗ)\nx ← x − η m̂/(√v + ε‖g‖)";
  const typed =
    "m = beta1 * m + (1 - beta1) * g; v = beta2 * v + (1 - beta2) * g^2\n" +
    "x -= learningRate * m / (1 - beta1**t) / (sqrt(v) + epsilon * norm(g))";
  expect(run(pasted, [[6]], [G, G], { hyper })).toEqual(close(run(typed, [[6]], [G, G], { hyper })));
});

test("state starts at 0 or at its start, and keeps its value in a step that does not assign it", () => {
  const gradients = [[1], [2], [3]];
  expect(run("x = x + previous; previous = g", [[1]], gradients)).toEqual([3]);
  expect(run("start s = 10 * g; s += g; x = s", [[1]], gradients)).toEqual([16]);
  expect(run("if t == 2; kept = g; end; x = kept", [[1]], gradients)).toEqual([2]);
  expect(run("x = x + g; output = x / t", [[1]], gradients)).toEqual([2]);
});

test("assigning g leaves the caller's gradient alone", () => {
  const g = Float64Array.of(1, 2);
  const x = new Float64Array(2);
  ruleOf("if t > 0; g = 2 * g; end; x = g")
    .subject.create({}, [2], [[2]])
    .step(x, g, 1);
  expect([...g, ...x]).toEqual([1, 2, 2, 4]);
});

test("reductions over all tensors leave out those without a gradient", () => {
  const equations = "x = normAll(g) + meanAll(g) + maxAll(g)";
  expect(run(equations, [[1], [2], []], [[3, 0, 0, 4]])).toEqual(Array(4).fill(10.75));
  const tensors = [[{}, { missing: true }, {}]];
  expect(run(equations, [[1], [2], []], [[3, 9, 9, 4]], { tensors })).toEqual([12.5, 0, 0, 12.5]);
});

test("gradient(y) moves all tensors at once", () => {
  const f = { gradient: ([a, b]) => [b, a] };
  expect(run("x = gradient(x + g)", [[1], [1]], [[1, 2]], { f })).toEqual([2, 1]);
});

test("an element-wise step is one loop, and stores only its state", () => {
  const { definition } = ruleOf("m = 0.9 * m + g; M = m / (1 - 0.9^t); x = x - learningRate * M");
  const kernel = compileRule(definition, definition.statements()).kernelFor(
    { ...definition.defaults, weightDecay: 1 },
    [9],
  );
  expect(kernel.sources.join().match(/for \(/g)).toHaveLength(1);
  expect(kernel.stored.map(({ name }) => name)).toEqual(["m"]);
});

test.each([
  ["m = g\nx = x - (m", /line 2 \("x = x - \(m"\): Parenthesis \) expected/],
  ["\n  m = bta1 * m + g\n  x -= m", /line 1 .*unknown symbol "bta1".*Did you mean "beta1"/],
  ["x -= lr * g", /Did you mean "learningRate"/],
  ["x -= sgn(g)", /Did you mean "sign"/],
  ["momentun = momentun * 0.9; x -= momentun", /would be state that starts at 0. Did you mean "momentum"/],
  ["x -= learning_rate * g; learning_rate *= 0.9", /Did you mean "learningRate"/],
  ["m = m + g\nw = m", /line 2 .*never assign x/],
  ["θ ← θ − η g", /never assign x. The tensor is called x/],
  ["x ← θ − η g", /Did you mean "x"/],
  ["x -= g\nk = t // 10", /line 2 .*"#".*floor\(a \/ b\)/],
  ["x -= g // the step", /a comment or a division/],
  ["# nothing", /never assign x/],
  ["x -= g; ouput = x", /Did you mean "output"/],
  ["beta1 = 0.5; x -= g", /is a hyperparameter/],
  ["x -= m; start m = 1", /must come before/],
  ["m_t = m_{t-1} + g", /leave out the step's subscript/],
  ["x -= g / (1 + t) g", /unclear where the divisor ends/],
  ["if t > 1\nx -= g", /line 1 .*no "end"/],
  ["x -= g\nend", /line 2 .*no block is open/],
  ["x -= clip(g, 1)", /clip takes 3 arguments/],
  ['x -= mode == "fats" ? g : 0', /Did you mean "fast"/],
  ["x -= mode * g", /is a word/],
  ["u = g\nx -= u + g'", /line 2 .*When x is 2×3, 2×3 meets 3×2/],
  ["x -= g @ g", /2×3 @ 2×3 is no matrix product/],
  ["x = g @ g'", /right side is 2×2, but "x" must have its shape/],
  ["L = L + g @ g'\nL = g' @ g\nx -= g", /line 2 .*"L" is 2×2 elsewhere/],
  ["if g > 0; x -= g; end", /needs a single number/],
  ["x -= mean(g, 2)", /has no axis 2/],
  ["if t > 1; x -= normAll(g); end", /involves every tensor/],
  ["repeat 1e9; x -= g; end", /from 0 to 1000/],
  ["repeat 2; repeat 2; x -= g; end; end", /cannot be inside another/],
  ["x -= sum(identity(1e5))", /too large/],
  [`x = ${"(".repeat(200)}g${")".repeat(200)}`, /nested brackets/],
  [`${"if t\n".repeat(20)}x = g`, /nested at most/],
  ["x = g\n".repeat(4000), /at most 20000 characters/],
  ["x = g.constructor", /not arithmetic/],
  ["x = [1, 2]", /not arithmetic/],
  ["x = f(y) = y", /line 1/],
  ['x = evaluate("1")', /unknown symbol "evaluate"/],
])("%j is refused", (equations, message) => {
  const { subject } = ruleOf(equations, { beta1: 0.9, momentum: 0.9, mode: "fast" }, { mode: ["fast", "slow"] });
  const step = () => subject.create({}, [6], [[2, 3]]).step(new Float64Array(6), new Float64Array(6), 1);
  expect(step).toThrow(InputError);
  expect(step).toThrow(message);
});
