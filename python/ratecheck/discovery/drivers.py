"""The ways to construct and step a class, as source code. What drives it is then just what a finding's script shows."""

import inspect
import re
from dataclasses import dataclass, field

from .settings import Maker, Parameters, Value, source_of


@dataclass
class Driver:
    """`make` is an expression in `settings`, and in `params` or `optimizer`. `step` is statements."""

    make: str
    step: str = ""


@dataclass
class Harness:
    """What a class needs beyond its own defaults."""

    drivers: list[Driver] = field(default_factory=list)
    # Numbers for the arguments that have no default.
    given: dict[str, Value] = field(default_factory=dict)
    # Required arguments whose names do not say what they are.
    unknown: list[str] = field(default_factory=list)


RATE = 0.01
# A horizon past every run that an optimizer is given, and one that a schedule is followed to the end of.
_OPTIMIZER_HORIZON, _SCHEDULE_HORIZON = 1000, 40
_NUMBERS: list[tuple[str, Value]] = [
    (r"^(lr|learning_rate)$", RATE),
    (r"warm.*(steps|iter|epochs)", 5),
    (r"^(step_size|decay_t|sync_period|num_(stable|decay)_steps)$", 7),
    (r"^(gamma|momentum|decay|decay_rate|beta)$", 0.9),
]
_HORIZON = re.compile(r"steps|iter|epochs|^[tT]_(max|0|initial)$|^num_data$")

_PLAIN = "optimizer.step()"
_WITH_CLOSURE = "optimizer.step(closure)"
# The gradient keeps its value, and gains a graph in which the Hessian is the identity.
_SECOND_ORDER = """for p in params:
    if p.grad is not None:
        p.grad = p.grad.detach() + (p - p.detach())
optimizer.step()"""
_SPARSE = """for p in params:
    if p.grad is not None:
        p.grad = p.grad.to_sparse()
optimizer.step()"""
_FUSED_BACKWARD = """loss = sum((p * p.grad.clone()).sum() for p in params if p.grad is not None)
optimizer.zero_grad()
optimizer.fused_backward(loss, optimizer.param_groups[0]["lr"])"""


def _is_required(parameter: inspect.Parameter) -> bool:
    # Older PyTorch code marks a required argument with a sentinel.
    return parameter.default is parameter.empty or "required" in repr(parameter.default)


def _harness(parameters: Parameters, objects: dict[str, str], horizon: int) -> tuple[Harness, str]:
    """Finds a value for each required argument. The text is the arguments of the call."""
    harness, written = Harness(), []
    for name, parameter in parameters.items():
        number = next((value for pattern, value in _NUMBERS if re.search(pattern, name)), None)
        if name in objects:
            if _is_required(parameter) or name in ("params", "optimizer", "max_lr"):
                written.append(f"{name}={objects[name]}")
        elif not _is_required(parameter):
            continue
        elif number is not None or _HORIZON.search(name):
            harness.given[name] = horizon if number is None else number
        else:
            harness.unknown.append(name)
    return harness, ", ".join([*written, "**settings"]).replace("params=params", "params", int(_leads(parameters)))


def _leads(parameters: Parameters) -> bool:
    return next(iter(parameters), "") == "params"


def pytorch_optimizer(name: str, maker: Maker, parameters: Parameters) -> Harness:
    first = next(iter(parameters), "params")
    takes_tensors = first not in ("model", "optimizer", "base_optimizer") or "params" in parameters
    inner = 'torch.optim.SGD(params, lr=settings.pop("lr"), momentum=0.9)'
    objects = {
        first: "params",
        "params": "params",
        "model": "torch.nn.ParameterList(params)",
        "optimizer": inner,
        "base_optimizer": "torch.optim.SGD" if takes_tensors else inner,
    }
    harness, arguments = _harness(parameters, objects, _OPTIMIZER_HORIZON)
    if "lr" not in parameters and {"optimizer", "base_optimizer"} & parameters.keys():
        harness.given["lr"] = RATE
    # The default rank of a projection is meant for larger matrices than ours.
    for size in ("rank", "leading_basis"):
        if size in parameters and type(parameters[size].default) is int:
            harness.given[size] = min(2, parameters[size].default)
    if not parameters:
        arguments = "params, **settings"
    calls = [f"{name}({arguments})"]
    # Some classes want to be told which groups get the matrix update.
    for key in set(re.findall(r"['\"](use_\w+)['\"] not in", source_of(maker))):
        each = '(g if isinstance(g, dict) else {"params": [g]} for g in params)'
        groups = f'[{{**g, "{key}": g["params"][0].ndim >= 2}} for g in {each}]'
        calls.append(calls[0].replace("(params", f"({groups}", 1))
    steps = [_PLAIN, _WITH_CLOSURE, _SECOND_ORDER, _SPARSE]
    # Such a class may go many steps before it first takes a second derivative.
    if re.search(r"hessian|autograd\.grad", source_of(maker)):
        steps = [_SECOND_ORDER, _PLAIN, _WITH_CLOSURE]
    if hasattr(maker, "fused_backward"):
        steps = [_FUSED_BACKWARD]
    harness.drivers = [Driver(call, step) for call in calls for step in steps]
    return harness


def pytorch_schedule(name: str, _maker: Maker, parameters: Parameters) -> Harness:
    rate = 'optimizer.param_groups[0]["lr"]'
    parts = ", ".join(f"torch.optim.lr_scheduler.ExponentialLR(optimizer, {gamma})" for gamma in (0.9, 0.95))
    objects = {
        "optimizer": "optimizer",
        "max_lr": rate,
        "base_lr": f"{rate} / 10",
        "milestones": "[10]",
        "lr_lambda": "lambda t: 0.95",
        "schedulers": f"[{parts}]",
    }
    if "decay_t" in parameters and "list" in str(parameters["decay_t"].annotation).lower():
        objects["decay_t"] = "[10, 20]"
    harness, arguments = _harness(parameters, objects, _SCHEDULE_HORIZON)
    # A horizon that defaults to None is one of several ways to give it, of which one is needed.
    for horizon in ("total_steps", "num_training_steps"):
        if horizon in parameters and parameters[horizon].default is None:
            harness.given[horizon] = _SCHEDULE_HORIZON
    if {"min_lr", "min_lr_rate"} <= parameters.keys():
        harness.given["min_lr"] = RATE / 100
    # A scheduler that wants a metric is given one that never improves.
    steps = ["scheduler.step()", "scheduler.step(t, metric=1.0)", "scheduler.step(t)"]
    harness.drivers = [Driver(f"{name}({arguments})", step) for step in steps]
    return harness


def keras_optimizer(name: str, _maker: Maker, parameters: Parameters) -> Harness:
    inner = 'keras.optimizers.SGD(settings.pop("learning_rate"), momentum=0.9)'
    harness, arguments = _harness(parameters, {"inner_optimizer": inner}, _OPTIMIZER_HORIZON)
    if "inner_optimizer" in parameters:
        harness.given["learning_rate"] = RATE
    harness.drivers = [Driver(f"{name}({arguments})")]
    return harness


def optax_transformation(name: str, maker: Maker, parameters: Parameters) -> Harness:
    inner = 'optax.sgd(settings.pop("learning_rate"), momentum=0.9)'
    wrapped = dict.fromkeys(("base_optimizer", "optimizer", "inner"), inner)
    harness, arguments = _harness(parameters, wrapped, _OPTIMIZER_HORIZON)
    make = f"{name}({arguments})"
    if wrapped.keys() & parameters.keys():
        harness.given["learning_rate"] = RATE
    elif not any("learning_rate" in parameter for parameter in parameters):
        # A transformation with no rate gives a direction, which plain descent then follows.
        harness.given["learning_rate"] = RATE
        make = f'(lambda rate: optax.chain({make}, optax.sgd(rate)))(settings.pop("learning_rate"))'
    # The adapter works out the extra arguments of `update`. A script is told of them here.
    source = re.sub(r'(?s)""".*?"""', "", source_of(maker))
    extras = ", value=1.0" if re.search(r"\bvalue\b(?!\s*=)|polyak", source) else ""
    if "linesearch" in source:
        extras = ", value=1.0, grad=gradients, value_fn=loss"
    elif "learning_rate" in parameters and parameters["learning_rate"].default is None:
        # A rate of None leaves out the scaling, and with it the sign that makes the update a descent.
        harness.given["learning_rate"] = RATE
    harness.drivers = [Driver(make, f"updates, state = optimizer.update(gradients, state, x{extras})")]
    return harness
