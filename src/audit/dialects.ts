import type { Framework } from "../contract/library.js";
import type { Scenario } from "../scenarios/recorded.js";

// The lines of Python with which a script makes, resumes and steps an optimizer in each framework.

/** What a script's `run` does. The texts are NumPy expressions. */
export interface Setup extends Pick<Scenario, "shapes" | "steps" | "gradients" | "late" | "zeroStart" | "schedule"> {
  /** A list of arrays, in place of a random start. */
  start?: string;
  /** A list of arrays in terms of `x` and `t`, in place of the recording. */
  gradientList?: string;
  precision?: string;
  /** The position of a tensor that never has a gradient. */
  frozen?: number;
  /** The keyword arguments that `run` takes. */
  takes?: ("sign" | "groups" | "resume_after" | "reuse_grad" | "other_lr" | "first_times")[];
}

export type Lines = (string | false | undefined)[];

export const indented = (lines: Lines): Lines => lines.map((line) => (line ? line.replace(/^/gm, "    ") : line));

interface Dialect {
  imports: string[];
  /** Makes the optimizer for the arrays `x`. */
  begin: Lines;
  resume: Lines;
  /** Sets the rate to `factor` times the first. */
  scale: Lines;
  /** Takes a step on `gradients`, and leaves the result in `x`. */
  step: Lines;
}

const CLOSURE = `def closure():
    loss = 1.0
    for p, g, start in zip(params, gradients, x):
        if g is not None:
            d = p.detach().double().numpy() - start
            p.grad = torch.tensor(g + SIGN0.5 * d, dtype=p.dtype)
            loss += np.sum((g + SIGN0.25 * d) * d)
    return torch.tensor(loss)`;

export const DIALECTS: Record<Framework, (step: string, setup: Setup) => Dialect> = {
  pytorch(step, { precision = "float32", takes = [], late, frozen, schedule }) {
    const given = takes.includes("groups") ? '[{"params": [p], **own} for p, own in zip(params, groups)]' : "params";
    const make = [`optimizer = make(${given}, **settings)`];
    const fresh = `${late || frozen !== undefined ? "None if g is None else " : ""}torch.tensor(g, dtype=p.dtype)`;
    const reuse = ["if reuse_grad and p.grad is not None:", "    p.grad.copy_(torch.tensor(g))", "    continue"];
    return {
      imports: ["import torch"],
      begin: [
        "torch.manual_seed(0)",
        `params = [torch.nn.Parameter(torch.tensor(part, dtype=torch.${precision})) for part in x]`,
        ...make,
        schedule && 'rates = [group.get("lr") for group in optimizer.param_groups]',
      ],
      resume: [
        "state, noise = pickle.loads(pickle.dumps(optimizer.state_dict())), torch.get_rng_state()",
        ...make,
        "optimizer.load_state_dict(state)",
        "torch.set_rng_state(noise)",
      ],
      scale: ["for group, rate in zip(optimizer.param_groups, rates):", '    group["lr"] = rate and rate * factor'],
      step: [
        "for p, g in zip(params, gradients):",
        ...indented([...(takes.includes("reuse_grad") ? reuse : []), `p.grad = ${fresh}`]),
        step.includes("closure") && CLOSURE.replaceAll("SIGN", takes.includes("sign") ? "sign * " : ""),
        step,
        "x = [p.detach().double().numpy() for p in params]",
      ],
    };
  },
  keras: () => ({
    imports: ["import keras"],
    begin: [
      'params = [keras.Variable(np.asarray(part), dtype="float32") for part in x]',
      "optimizer = make(**settings)",
      "optimizer.build(params)",
    ],
    resume: [
      "optimizer.save_own_variables(state := {})",
      "optimizer = make(**settings)",
      "optimizer.build(params)",
      "optimizer.load_own_variables(state)",
    ],
    scale: ['optimizer.learning_rate = settings["learning_rate"] * factor'],
    step: [
      'optimizer.apply([optimizer.scale_loss(keras.ops.convert_to_tensor(g, "float32")) for g in gradients], params)',
      "x = [np.array(p.numpy()) for p in params]",
    ],
  }),
  optax: (step) => ({
    imports: ["import jax.numpy as jnp", "import optax"],
    begin: ["x = [jnp.float32(part) for part in x]", "optimizer = make(**settings)", "state = optimizer.init(x)"],
    resume: ["optimizer = make(**settings)"],
    scale: ['optimizer = make(**{**settings, "learning_rate": settings["learning_rate"] * factor})'],
    step: [
      "gradients = [jnp.float32(g) for g in gradients]",
      step.includes("value_fn") &&
        "loss = lambda y: 1 + sum(jnp.sum((g + (b - a) / 4) * (b - a)) for g, a, b in zip(gradients, x, y))",
      step,
      "x = optax.apply_updates(x, updates)",
    ],
  }),
};
