// AdamW and Lion in many orders of arithmetic. `r` rounds each operation, and each entry of `order` is 0, 1 or 2.
import type { Subject } from "ratecheck";

type Round = (value: number) => number;

/** βm + (1 − β)g: as written, as an interpolation, or with a fused multiply-add. */
function blend(r: Round, order: number, beta: number, m: number, g: number): number {
  if (order === 0) return r(r(r(beta) * m) + r(r(1 - beta) * g));
  return order === 1 ? r(m + r(r(1 - beta) * r(g - m))) : r(r(beta) * m + r(r(1 - r(beta)) * g));
}

/** x − η(d + λx). */
function move(r: Round, order: number, x: number, rate: number, d: number, decay: number): number {
  if (order === 0) return r(r(x * r(1 - rate * decay)) - r(r(rate) * d));
  return order === 1 ? r(x - r(r(rate) * r(d + r(r(decay) * x)))) : r(r(x - r(r(rate * decay) * x)) - r(rate) * d);
}

const zeros = (sizes: readonly number[]): Float64Array => new Float64Array(sizes.reduce((sum, size) => sum + size, 0));

export function adamw(r: Round, order: number[]): Subject["create"] {
  return ({ beta1, beta2, epsilon, weightDecay }, sizes) => {
    const [m, v] = [zeros(sizes), zeros(sizes)];
    let t = 0;
    return {
      step(x, g, rate) {
        t++;
        const [first, second] = [beta1, beta2].map((beta) => r(1 - (order[2] === 2 ? r(r(beta) ** t) : beta ** t)));
        for (let i = 0; i < x.length; i++) {
          m[i] = blend(r, order[0], beta1, m[i], r(g[i]));
          v[i] = blend(r, order[1], beta2, v[i], r(r(g[i]) * r(g[i])));
          const root = order[2] === 0 ? r(Math.sqrt(r(v[i] / second))) : r(r(Math.sqrt(v[i])) / r(Math.sqrt(second)));
          x[i] = move(r, order[3], r(x[i]), rate, r(r(m[i] / first) / r(root + r(epsilon))), weightDecay);
        }
      },
    };
  };
}

export function lion(r: Round, order: number[]): Subject["create"] {
  return ({ beta1, beta2, weightDecay }, sizes) => {
    const m = zeros(sizes);
    return {
      step(x, g, rate) {
        for (let i = 0; i < x.length; i++) {
          x[i] = move(r, order[3], r(x[i]), rate, Math.sign(blend(r, order[0], beta1, m[i], r(g[i]))), weightDecay);
          m[i] = blend(r, order[1], beta2, m[i], r(g[i]));
        }
      },
    };
  };
}
