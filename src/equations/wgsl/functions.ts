import { COMPARISONS, INFIX } from "../operations.js";

// The entrywise operations in WGSL. Where its own function is missing, or undefined on numbers that the JavaScript
// target accepts, one of ours stands in. WGSL promises nothing of NaN: a device's min, max and sign may drop one.

const LIBRARY: Record<string, string> = {
  // WGSL's pow is exp2(b log2 a), which is undefined for a ≤ 0. The last line gives NaN, which has no literal.
  power: `fn power(a: f32, b: f32) -> f32 {
    if (b == 0.0) { return 1.0; }
    if (b == 1.0) { return a; }
    if (b == 0.5) { return sqrt(a); }
    if (b == -0.5) { return 1.0 / sqrt(a); }
    if (a == 0.0) { return select(1.0 / abs(a), 0.0, b > 0.0); }
    let magnitude = pow(abs(a), b);
    if (a > 0.0 || b % 2.0 == 0.0) { return magnitude; }
    return select(sqrt(a), -magnitude, floor(b) == b);
  }`,
  // Below 1/4, where exp(a) − 1 would cancel, seven terms of the series reach float32's precision.
  expm1: `fn expm1(a: f32) -> f32 {
    var series = 1.0;
    for (var n = 7.0; n > 1.0; n -= 1.0) { series = 1.0 + series * a / n; }
    return select(exp(a) - 1.0, a * series, abs(a) < 0.25);
  }`,
  // log(1 + a) is 2 atanh z with z = a/(2 + a), of whose series five terms are enough for |a| < 1/4.
  log1p: `fn log1p(a: f32) -> f32 {
    let z = a / (2.0 + a);
    var series = 0.0;
    for (var n = 9.0; n > 0.0; n -= 2.0) { series = 1.0 / n + series * z * z; }
    return select(log(1.0 + a), 2.0 * z * series, abs(a) < 0.25);
  }`,
};

/** The definitions of those of our functions that `code` calls. */
export function functionsCalledBy(code: string): string[] {
  return Object.keys(LIBRARY).flatMap((name) => (code.includes(`${name}(`) ? LIBRARY[name] : []));
}

/** The operands are names, so they need no brackets and may be repeated. */
export function operation(name: string, [a, b, c]: string[]): string {
  if ([...COMPARISONS, "equal", "unequal"].includes(name)) return `f32(${a} ${INFIX.get(name)?.[0]} ${b})`;
  // Some devices overflow on the way to tanh, which is ±1 in float32 beyond 10.
  const doubled = `expm1(2.0 * clamp(${a}, -10.0, 10.0))`;
  const sources: Record<string, string> = {
    negate: `-${a}`,
    not: `f32(${a} == 0.0)`,
    add: `${a} + ${b}`,
    subtract: `${a} - ${b}`,
    multiply: `${a} * ${b}`,
    divide: `${a} / ${b}`,
    divideOrZero: `select(${a} / ${b}, 0.0, ${b} == 0.0)`,
    square: `${a} * ${a}`,
    pow: `power(${a}, ${b})`,
    mod: `${a} - ${b} * floor(${a} / ${b})`,
    min: `min(${a}, ${b})`,
    max: `max(${a}, ${b})`,
    and: `f32(${a} != 0.0 && ${b} != 0.0)`,
    or: `f32(${a} != 0.0 || ${b} != 0.0)`,
    clip: `max(${b}, min(${c}, ${a}))`,
    select: `select(${c}, ${b}, ${a} != 0.0)`,
    cbrt: `sign(${a}) * power(abs(${a}), 1.0 / 3.0)`,
    log10: `log(${a}) / ${Math.LN10}`,
    sinh: `(expm1(${a}) - expm1(-${a})) / 2.0`,
    tanh: `${doubled} / (${doubled} + 2.0)`,
  };
  return sources[name] ?? `${name}(${a})`;
}
