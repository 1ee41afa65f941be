// Each built-in against the libraries' own code, on the shapes of real layers. One Python process serves a library.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { createRandom, normalVector } from "../../src/math/random.js";
import { OPTIMIZERS } from "../../src/optimizers/index.js";
import { PYTHON, pythonTest, QUICK_ENV } from "./interpreter.js";

// A scalar, a bias, a tall matrix, one large enough for every library to factor, and two convolutions.
const shapes = [[], [16], [40, 24], [128, 130], [20, 18, 3, 3], [8, 3, 3, 3]];
const sizes = shapes.map((shape) => shape.reduce((size, side) => size * side, 1));
const length = sizes.reduce((sum, size) => sum + size);
const random = createRandom(16);
const x0 = Array.from(normalVector(random, length), (value) => 0.1 * value);
const drift = normalVector(random, length);
const gradients = [1, 0.3, 2, 0.01, 1, 5, 0.1, 1, 0.5, 3, 0.02, 1, 1].map((scale) =>
  Array.from(normalVector(random, length), (value, i) => scale * (value + drift[i])),
);
const [curvature, horizon] = [0.5, 50];

/** Errors are measured against the largest move in the tensor. */
const FLOAT64 = 1e-10;
/** For a library that holds a constant or its state in float32. */
const FLOAT32 = 2e-5;

const lr = { learningRate: 0.01 };
const decayed = { ...lr, weightDecay: 0.1 };
const rule = (name, hyper, make, more = {}) => ({ name, hyper, make, ...more });
const schedule = (name, hyper, make, more = {}) => rule(name, { ...lr, ...hyper }, make, { schedule: true, ...more });
const matrices = { only: [2, 3] };
const single = { tolerance: FLOAT32 };

const CASES = {
  pytorch: [
    rule("radam", {}, "torch.optim.RAdam(p)"),
    rule("radam", { ...decayed, beta2: 0.9 }, "torch.optim.RAdam(p, 0.01, (0.9, 0.9), weight_decay=0.1)"),
    rule(
      "radam",
      { ...decayed, decoupled: true },
      "torch.optim.RAdam(p, 0.01, weight_decay=0.1, decoupled_weight_decay=True)",
    ),
    rule("adafactor", { epsilon1: 2 ** -52 }, "torch.optim.Adafactor(p)"),
    rule(
      "adafactor",
      { learningRate: 0.4, weightDecay: 0.1, epsilon1: 0.5 },
      "torch.optim.Adafactor(p, 0.4, eps=(0.5, 1e-3), weight_decay=0.1)",
    ),
    rule("muon", {}, "torch.optim.Muon(p)", matrices),
    rule(
      "muon",
      { nesterov: false, scaling: "adamw" },
      "torch.optim.Muon(p, nesterov=False, adjust_lr_fn='match_rms_adamw')",
      matrices,
    ),
    rule("sgd", { ...lr, emaDecay: 0.8 }, "torch.optim.SGD(p, 0.01)", {
      average:
        "torch.optim.swa_utils.AveragedModel(model, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.8))",
    }),
    schedule("linear-decay", { steps: 30, minRate: 0.001 }, "torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, 30)"),
  ],
  keras: [
    rule("lion", { weightDecay: 0.1 }, "optimizers.Lion(weight_decay=0.1)", single),
    rule("lamb", { weightDecay: 0.1 }, "optimizers.Lamb(weight_decay=0.1)", single),
    rule("adafactor", { learningRate: 0.4, weightDecay: 0.1 }, "optimizers.Adafactor(0.4, weight_decay=0.1)", single),
    rule("muon", {}, "optimizers.Muon()", single),
    rule(
      "schedule-free-adamw",
      { weightDecay: 0.1, warmupSteps: 3 },
      "optimizers.ScheduleFreeAdamW(weight_decay=0.1, warmup_steps=3)",
      { ...single, stored: true },
    ),
    rule("adamw", { accumulationSteps: 3 }, "optimizers.AdamW(gradient_accumulation_steps=3)", single),
    rule("sgd", { emaDecay: 0.8 }, "optimizers.SGD(use_ema=True, ema_momentum=0.8)", single),
    schedule("linear-decay", { steps: 30, minRate: 0.001 }, "schedules.PolynomialDecay(0.01, 30, 0.001)", single),
  ],
  optax: [
    rule("lion", lr, "optax.lion(0.01)"),
    rule("radam", lr, "optax.radam(0.01)"),
    rule("adabelief", lr, "optax.adabelief(0.01)"),
    rule("yogi", lr, "optax.yogi(0.01)"),
    rule("adan", decayed, "optax.adan(0.01, weight_decay=0.1)"),
    rule("adopt", lr, "optax.contrib.adopt(0.01)", single),
    rule("ademamix", decayed, "optax.contrib.ademamix(0.01, weight_decay=0.1)"),
    rule("novograd", decayed, "optax.novograd(0.01, weight_decay=0.1)"),
    rule("lamb", decayed, "optax.lamb(0.01, weight_decay=0.1)"),
    rule("lars", { learningRate: 2, weightDecay: 0.1, nesterov: true }, "optax.lars(2.0, 0.1, nesterov=True)"),
    rule("adafactor", { ...lr, weightDecay: 0.01 }, "optax.adafactor(0.01, weight_decay_rate=0.01)", single),
    rule("adafactor", { ...lr, minFactoredSide: 3, momentum: 0.9 }, "optax.adafactor(0.01, 3, momentum=0.9)", single),
    rule("prodigy", { weightDecay: 0.1, d0: 1e-3 }, "optax.contrib.prodigy(weight_decay=0.1, estim_lr0=1e-3)"),
    rule("schedule-free-sgd", decayed, "optax.contrib.schedule_free_sgd(0.01, weight_decay=0.1)"),
    rule("schedule-free-adamw", { weightDecay: 0.1 }, "optax.contrib.schedule_free_adamw(weight_decay=0.1)"),
    rule("lookahead", { ...lr, inner: "adam" }, "optax.lookahead(optax.adam(0.01), 5, 0.5)"),
    rule(
      "sam",
      { ...lr, momentum: 0.9, rho: 2 },
      "optax.contrib.sam(optax.sgd(0.01, 0.9), optax.chain(optax.contrib.normalize(), optax.sgd(2.0)), opaque_mode=True)",
    ),
    rule("muon", decayed, "optax.contrib.muon(0.01, weight_decay=0.1)"),
    rule("adam", { ...lr, accumulationSteps: 3 }, "optax.MultiSteps(optax.adam(0.01), 3)", single),
    schedule("linear-decay", { steps: 30, minRate: 0.001 }, "optax.linear_schedule(0.01, 0.001, 30)", single),
  ],
  timm: [
    rule("lion", { weightDecay: 0.1, cautious: true }, "timm.optim.Lion(p, weight_decay=0.1, caution=True)"),
    rule("radam", decayed, "timm.optim.RAdamLegacy(p, 0.01, weight_decay=0.1)", single),
    rule("adabelief", { weightDecay: 0.1 }, "timm.optim.AdaBelief(p, weight_decay=0.1)"),
    rule("adabelief", { rectify: false, epsilon: 1e-3 }, "timm.optim.AdaBelief(p, eps=1e-3, rectify=False)"),
    rule("adan", { weightDecay: 0.1 }, "timm.optim.Adan(p, weight_decay=0.1)"),
    rule(
      "adan",
      { weightDecay: 0.1, proximal: false, cautious: true },
      "timm.optim.Adan(p, weight_decay=0.1, no_prox=True, caution=True)",
    ),
    rule("adopt", { weightDecay: 0.1 }, "timm.optim.Adopt(p, weight_decay=0.1)"),
    rule(
      "adopt",
      { weightDecay: 0.1, decoupled: true, cautious: true },
      "timm.optim.Adopt(p, weight_decay=0.1, decoupled=True, caution=True)",
    ),
    rule("novograd", { weightDecay: 0.1 }, "timm.optim.NvNovoGrad(p, weight_decay=0.1)"),
    rule("lamb", {}, "timm.optim.Lamb(p)"),
    rule("lamb", { weightDecay: 0, cautious: true }, "timm.optim.Lamb(p, weight_decay=0, caution=True)"),
    rule("lars", { weightDecay: 0.1, momentum: 0.9 }, "timm.optim.Lars(p, momentum=0.9, weight_decay=0.1)"),
    rule(
      "adafactor",
      { ...decayed, momentum: 0.9, cautious: true },
      "timm.optim.Adafactor(p, 0.01, betas=(0.9, 0), weight_decay=0.1, caution=True)",
    ),
    rule(
      "adafactor",
      { ...decayed, momentum: 0.9, factoredAxes: "longest", minFactoredSide: 16, clipThreshold: 1e300 },
      "timm.optim.AdafactorBigVision(p, 0.01, weight_decay=0.1, momentum_dtype=torch.float32)",
      { ...single, only: [0, 1, 3, 5] },
    ),
    rule("lookahead", { ...lr, momentum: 0.9 }, "timm.optim.Lookahead(torch.optim.SGD(p, 0.01, 0.9))"),
    rule("muon", { weightDecay: 0.1 }, "timm.optim.Muon(p, weight_decay=0.1)"),
    rule(
      "muon",
      { nesterov: true, tunedCoefficients: false, scaling: "rows" },
      "timm.optim.Muon(p, nesterov=True, ns_coefficients='original', adjust_lr_fn='original')",
    ),
    rule("adamw", { convention: "pytorch", cautious: true }, "timm.optim.AdamWLegacy(p, caution=True)"),
    rule("sgd", { ...lr, convention: "paper", emaDecay: 0.8 }, "torch.optim.SGD(p, 0.01)", {
      average: "timm.utils.ModelEmaV3(model, 0.8)",
    }),
    schedule(
      "linear-decay",
      { steps: 30, minRate: 0.001, warmupSteps: 4 },
      "timm.scheduler.PolyLRScheduler(optimizer, 30, 1, 0.001, warmup_t=4)",
    ),
  ],
  transformers: [
    rule("adafactor", { relativeStep: true, weightDecay: 0.1 }, "optimization.Adafactor(p, weight_decay=0.1)"),
    rule("adafactor", { ...lr, momentum: 0.9 }, "optimization.Adafactor(p, 0.01, beta1=0.9, relative_step=False)"),
    schedule(
      "linear-decay",
      { steps: 30, warmupSteps: 4 },
      "optimization.get_linear_schedule_with_warmup(optimizer, 4, 30)",
    ),
    schedule("inverse-sqrt", { warmupSteps: 4 }, "optimization.get_inverse_sqrt_schedule(optimizer, 4)"),
    schedule(
      "inverse-sqrt",
      { warmupSteps: 4, timescale: 9 },
      "optimization.get_inverse_sqrt_schedule(optimizer, 4, 9)",
    ),
    schedule(
      "wsd",
      { steps: 40, warmupSteps: 4, decaySteps: 9, minRatio: 0.1 },
      "optimization.get_wsd_schedule(optimizer, 4, 9, 40, min_lr_ratio=0.1)",
    ),
    schedule(
      "wsd",
      { steps: 40, warmupSteps: 4, decaySteps: 9, decayShape: "sqrt" },
      "optimization.get_wsd_schedule(optimizer, 4, 9, 40, decay_type='1-sqrt')",
    ),
  ],
};

function ourRun(convention, { name, hyper, only, stored }) {
  const subject = OPTIMIZERS.find((optimizer) => optimizer.name === name);
  if (subject.schedule) {
    const rate = subject.schedule({ convention, ...hyper });
    return Array.from({ length: horizon }, (_, t) => rate(t));
  }
  const optimizer = subject.create({ convention, ...hyper }, sizes, shapes);
  const tensors = shapes.map((_, k) => ({ missing: only && !only.includes(k) }));
  const x = Float64Array.from(x0);
  for (const g of gradients) {
    const here = x.slice();
    const batch = { gradient: (y) => y.map((there, i) => g[i] + curvature * (there - here[i])) };
    optimizer.step(x, Float64Array.from(g), hyper.learningRate, batch, tensors);
  }
  return stored || !optimizer.output ? x : optimizer.output(x);
}

/** The worst error in any tensor, as a share of the largest move in that tensor. */
function errorOf(ours, theirs, isSchedule) {
  let from = 0;
  const errors = (isSchedule ? [horizon] : sizes).map((size) => {
    let [error, move] = [0, 1e-300];
    for (const end = from + size; from < end; from++) {
      error = Math.max(error, Math.abs(ours[from] - theirs[from]));
      move = Math.max(move, Math.abs(theirs[from] - (isSchedule ? 0 : x0[from])));
    }
    return error / move;
  });
  return Math.max(...errors);
}

function runLibrary(library, cases) {
  const input = JSON.stringify({ shapes, x0, gradients, curvature, horizon, cases });
  const script = fileURLToPath(new URL("run_library.py", import.meta.url));
  const { status, stdout, stderr } = spawnSync(PYTHON, [script, library], {
    input,
    encoding: "utf8",
    maxBuffer: 1e8,
    env: QUICK_ENV,
  });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

pythonTest.for(Object.keys(CASES))("the built-ins agree with %s", (library) => {
  const results = runLibrary(library, CASES[library]);
  for (const [k, one] of CASES[library].entries()) {
    expect
      .soft(errorOf(ourRun(library, one), results[k], one.schedule), one.make)
      .toBeLessThan(one.tolerance ?? FLOAT64);
  }
});

pythonTest("timm's AdafactorBigVision is wrong on tall matrices, which are left out above, and in its clipping", () => {
  const script = fileURLToPath(new URL("library_defects.py", import.meta.url));
  const { transposed, large, small } = JSON.parse(spawnSync(PYTHON, [script], { encoding: "utf8" }).stdout);
  expect([transposed > 0.1, large > 3, small > 0.99]).toEqual([true, true, true]);
});
