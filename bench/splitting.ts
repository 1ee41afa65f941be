// `worstCase` on operators, sums and sets, against PEPit with the faster of Clarabel and SCS. Needs `npm run build`.
// Usage: npx jiti bench/splitting.ts [a Python that has PEPit]
import { compare } from "./pepit.js";

const mix = (a: number, x: Float64Array, b: number, y: Float64Array) => x.map((xi, i) => a * xi + b * y[i]);

function* proximalPoint(x0, f) {
  for (let x = x0; ; ) {
    x = f.resolvent(x, 1);
    yield x;
  }
}

const METHODS = {
  halpern: {
    options: { class: "nonexpansive" },
    *method(x0, f) {
      for (let t = 0, x = x0; ; t++) {
        x = mix(1 / (t + 2), x0, 1 - 1 / (t + 2), f.operator(x));
        yield x;
      }
    },
  },
  monotone_proximal_point: { options: { class: "monotone" }, method: proximalPoint },
  convex_proximal_point: { options: { class: "convex" }, method: proximalPoint },
  douglas_rachford: {
    options: { class: "f: smooth-convex + h: convex", start: "|p[1] - x*|^2" },
    *method(w, f) {
      for (;;) {
        const p = f.part("f").prox(w, 1);
        const x = f.part("h").prox(mix(2, p, -1, w), 1);
        w = mix(1, w, 1, mix(1, x, -1, p));
        yield { x, p };
      }
    },
  },
  frank_wolfe: {
    options: { class: "smooth-convex + compact-set" },
    *method(x, f) {
      for (let t = 0; ; t++) {
        x = mix(t / (t + 2), x, 2 / (t + 2), f.linearMinimizer(f.gradient(x)));
        yield x;
      }
    },
  },
};

await compare(
  Object.entries(METHODS).map(([name, { options, method }]) => ({
    name,
    target: { name, method },
    options,
    peerArguments: (steps: number) => ["bench/splitting-peer.py", name, `${steps}`],
  })),
);
