"""Runs one library's optimizers and schedules on the gradients given on standard input, without ratecheck.

Each case is a Python expression that builds the optimizer. The answer is the parameters after the last step.
"""

import json
import os
import sys

import numpy as np

library = sys.argv[1]
job = json.load(sys.stdin)
shapes = job["shapes"]
ends = np.cumsum([int(np.prod(shape)) for shape in shapes])


def split(flat):
    return [part.reshape(shape) for part, shape in zip(np.split(np.array(flat), ends[:-1]), shapes, strict=True)]


def join(tensors):
    return np.concatenate([np.asarray(tensor, dtype=float).ravel() for tensor in tensors]).tolist()


start = split(job["x0"])
gradients = [split(g) for g in job["gradients"]]


def torch_runner():
    import torch

    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)
    names = {"torch": torch}
    if library == "timm":
        import timm.optim
        import timm.scheduler
        import timm.utils

        # Newton-Schulz runs in bfloat16, whose rounding would hide any small difference.
        iterate = timm.optim.muon.zeropower_via_newtonschulz
        timm.optim.muon.zeropower_via_newtonschulz = lambda *given, **more: iterate(*given, **more, dtype=torch.float64)
        names["timm"] = timm
    elif library == "transformers":
        import transformers.optimization

        names["optimization"] = transformers.optimization
    else:
        torch.Tensor.bfloat16 = torch.Tensor.clone

    def rule(case):
        model = torch.nn.ParameterList(torch.tensor(x) for x in start)
        moved = [p for k, p in enumerate(model) if k in case.get("only", [k])]
        optimizer = eval(case["make"], {**names, "p": moved})
        average = case.get("average") and eval(case["average"], {**names, "model": model})
        for step in gradients:
            for p, g in zip(model, step, strict=True):
                p.grad = torch.tensor(g)
            optimizer.step()
            if average:
                (average.update if library == "timm" else average.update_parameters)(model)
        return join(p.detach() for p in (average.module if average else model))

    def schedule(case):
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=case["hyper"]["learningRate"])
        scheduler = eval(case["make"], {**names, "optimizer": optimizer})
        rates = []
        for t in range(job["horizon"]):
            rates.append(optimizer.param_groups[0]["lr"])
            optimizer.step()
            scheduler.step(*([t + 1] if library == "timm" else []))
        return rates

    return rule, schedule


def keras_runner():
    os.environ["KERAS_BACKEND"] = "jax"
    os.environ["JAX_ENABLE_X64"] = "1"
    import jax
    import keras

    keras.config.set_floatx("float64")

    def rule(case):
        variables = [keras.Variable(x) for x in start]
        optimizer = eval(case["make"], {"optimizers": keras.optimizers})
        optimizer.build(variables)
        values, state = [v.value for v in variables], [v.value for v in optimizer.variables]
        apply = jax.jit(optimizer.stateless_apply)
        for step in gradients:
            values, state = apply(state, step, values)
        if not optimizer.use_ema:
            return join(values)
        return join(value for value, v in zip(state, optimizer.variables, strict=True) if "average" in v.path)

    def schedule(case):
        rate = eval(case["make"], {"schedules": keras.optimizers.schedules})
        return [float(rate(t)) for t in range(job["horizon"])]

    return rule, schedule


def optax_runner():
    os.environ["JAX_ENABLE_X64"] = "1"
    import jax
    import optax

    def rule(case):
        optimizer = eval(case["make"], {"optax": optax})
        x = [jax.numpy.asarray(tensor) for tensor in start]
        if case["name"] == "lookahead":
            x = optax.LookaheadParams.init_synced(x)

        @jax.jit
        def advance(x, state, g):
            def batch(y, _):
                return jax.tree.map(lambda slope, there, here: slope + job["curvature"] * (there - here), g, y, x)

            updates, state = optimizer.update(g, state, x, **({"grad_fn": batch} if case["name"] == "sam" else {}))
            return optax.apply_updates(x, updates), state

        state = optimizer.init(x)
        for step in gradients:
            x, state = advance(x, state, step)
        if case["name"].startswith("schedule-free"):
            x = optax.contrib.schedule_free_eval_params(state, x)
        return join(x.fast if case["name"] == "lookahead" else x)

    def schedule(case):
        rate = eval(case["make"], {"optax": optax})
        return [float(rate(t)) for t in range(job["horizon"])]

    return rule, schedule


run_rule, run_schedule = {"keras": keras_runner, "optax": optax_runner}.get(library, torch_runner)()
json.dump([run_schedule(case) if case.get("schedule") else run_rule(case) for case in job["cases"]], sys.stdout)
