"""The ways to construct and step a class, as source code. What drives it is then just what a finding's script shows."""

import inspect
import re
from dataclasses import dataclass, field
from typing import Any

from .settings import key_of, words_of
from .source import Maker, Parameters, source_of, words_compared_with


@dataclass
class Driver:
    """`make` is an expression in `settings`, and in `params` or `optimizer`. `step` is statements, as is `setup`."""

    make: str
    step: str = ""
    setup: str = ""


@dataclass
class Harness:
    """What a class needs beyond its own defaults."""

    drivers: list[Driver] = field(default_factory=list)
    # Values for the arguments that have no usable default.
    given: dict[str, Any] = field(default_factory=dict)
    # The keys of the arguments whose meaning depends on the kind of class.
    keys: dict[str, str] = field(default_factory=dict)
    # Required arguments whose names do not say what they are.
    unknown: list[str] = field(default_factory=list)


RATE = 0.01
# The key of an argument that the driver writes itself, and which so is no setting.
SUPPLIED = "$supplied"
# A horizon past every run that an optimizer is given, and one that a schedule is followed to the end of.
_OPTIMIZER_HORIZON, _SCHEDULE_HORIZON = 1000, 40
_NUMBERS: list[tuple[str, Any]] = [
    (r"warm.*(ratio|frac|pct|prop)", 0.125),
    (r"warm(.?up)?s?$|warm.*(steps|iter|epochs|updates)", 5),
    (r"per_epoch$", 1),
    (r"^(step_size|decay_t|period|sync_period|num_(stable|decay)_steps)$", 7),
    (r"^(gamma|momentum|decay|decay_rate|beta|beta_?1|b1|factor)$", 0.9),
    (r"^(beta_?2|b2)$", 0.999),
    (r"^betas$", (0.9, 0.999)),
    (r"^eps(ilon)?$", 1e-8),
    (r"^(weight_decay|wd|init_value)$", 0.0),
    (r"^(power|exponent)$", 2.0),
    (r"^(d_model|(model|embed|hidden)_(dim|size))$", 16),
]
_HORIZON = re.compile(r"steps|iter|epochs|updates|^[tT]_(max|0|initial)$|^num_data$")

# What a schedule's arguments mean. The first that matches has the key.
_RATES = "lr|learning_rate|rate|value"
_OF_SCHEDULES = {
    "steps": r"(total|max|num|n)_(train(ing)?_)?(steps?|iters?|iterations|epochs?|updates)|T_max|t_max|epochs",
    "warmupSteps": r"((num|n)_)?warm_?up(_(steps?|iters?|iterations|epochs?|updates|t))?",
    "minRate": rf"(min|minimum|end|final)_({_RATES})|(lr|eta)_(min|end|final)",
}
# A schedule whose own horizon is longer than this is shrunk, so that it can be followed to its end.
_LONGEST_SCHEDULE = 200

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

# A group of one process, which opens no socket.
_PROCESS_GROUP = """if not torch.distributed.is_initialized():
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", rank=0, world_size=1, store=FakeStore())"""


def _is_required(parameter: inspect.Parameter) -> bool:
    # Older PyTorch code marks a required argument with a sentinel.
    return parameter.default is parameter.empty or "required" in repr(parameter.default)


def _supply_rate(harness: Harness, argument: str) -> None:
    """Makes the rate a setting of a class that has none, since its driver takes the rate out of `settings`."""
    harness.given[argument], harness.keys[argument] = RATE, "learningRate"


def _rate_among(parameters: Parameters, candidates: list[str]) -> dict[str, str]:
    """The rate's argument, with its key. Names that may mean something else count only among the candidates."""
    names = [name for name in ("lr", "learning_rate") if name in parameters]
    others = r"step_?size|eta|alpha|rate|(base|init|initial)_(lr|learning_rate)"
    names += [name for name in candidates if re.fullmatch(others, name)]
    return dict.fromkeys(names[:1], "learningRate")


def _harness(
    maker: Maker, parameters: Parameters, objects: dict[str, str], keys: dict[str, str], horizon: int
) -> tuple[Harness, str]:
    """Finds a value for each required argument. The text is the arguments of the call."""
    harness, written = Harness(keys=keys), []
    for position, (name, parameter) in enumerate(parameters.items()):
        if name in objects:
            is_first = position == 0 and parameter.kind is not parameter.KEYWORD_ONLY
            if is_first or _is_required(parameter) or name in ("params", "optimizer", "max_lr", "peak_lr"):
                written.append(objects[name] if is_first else f"{name}={objects[name]}")
                harness.keys[name] = SUPPLIED
        elif _is_required(parameter):
            by_key = {"learningRate": RATE, "minRate": RATE / 100, "steps": horizon}
            values: list[Any] = [by_key.get(keys.get(name, ""))]
            values += [value for pattern, value in _NUMBERS if re.search(pattern, name)]
            values += [horizon if _HORIZON.search(name) else None, *words_of(parameter.annotation)]
            known = [value for value in values if value is not None] or words_compared_with(maker, name)
            if known:
                harness.given[name] = known[0]
            else:
                harness.unknown.append(name)
    return harness, ", ".join([*written, "**settings"])


def _schedule_harness(
    maker: Maker, parameters: Parameters, objects: dict[str, str], keys: dict[str, str]
) -> tuple[Harness, str]:
    for key, pattern in _OF_SCHEDULES.items():
        # A warm-up may also be a flag or a share of the run.
        kinds = (bool, str) if key == "minRate" else (bool, str, float)
        names = [name for name in _named(parameters, pattern) if not isinstance(parameters[name].default, kinds)]
        if key not in [*map(key_of, parameters), *keys.values()]:
            keys |= dict.fromkeys(names[:1], key)
    harness, arguments = _harness(maker, parameters, objects, keys, _SCHEDULE_HORIZON)
    key_by_name = {name: keys.get(name) or key_of(name) for name in parameters}
    horizon = next((name for name, key in key_by_name.items() if key == "steps"), None)
    if horizon is None:
        return harness, arguments
    length = parameters[horizon].default
    counts = {name: one.default for name, one in parameters.items() if type(one.default) is int}
    if type(length) is int and length > _LONGEST_SCHEDULE:
        long = [name for name in counts if counts[name] > 1 and re.search(f"{_HORIZON.pattern}|warm|period", name)]
        harness.given |= {name: max(3, counts[name] * _SCHEDULE_HORIZON // length) for name in long}
    elif type(length) is not int:
        # A horizon that defaults to None is one of several ways to give it, of which one is needed.
        harness.given[horizon] = _SCHEDULE_HORIZON
        warm_ups = [name for name in counts if key_by_name[name] == "warmupSteps"]
        harness.given |= {name: 5 for name in warm_ups if counts[name] > _SCHEDULE_HORIZON / 4}
    return harness, arguments


def pytorch_optimizer(name: str, maker: Maker, parameters: Parameters) -> Harness:
    first = next(iter(parameters), "params")
    inner = 'torch.optim.SGD(params, lr=settings.pop("lr"), momentum=0.9)'
    model = "torch.nn.ParameterList(params)"
    objects = {first: "params", "params": "params"}
    for argument, parameter in parameters.items():
        if re.fullmatch(r"model|module|net|network", argument) or "nn.modules.module.Module'" in str(
            parameter.annotation
        ):
            objects[argument] = model
        elif re.fullmatch(r"named_param(eter)?s", argument):
            objects[argument] = f"list({model}.named_parameters())"
        elif re.fullmatch(r"((base|inner)_)?(optimizer|optim|opt|base|inner)(_(cls|class|type))?", argument):
            # Beside tensors, such an argument wants a class. Alone, it wants an optimizer that already has them.
            has_tensors = "params" in parameters or (argument != first and objects[first] == "params")
            objects[argument] = "torch.optim.SGD" if has_tensors and argument != "optimizer" else inner
    # The rate usually follows the tensors, but a wrapper leaves it to its inner optimizer.
    keys = _rate_among(parameters, [] if "torch.optim.SGD" in str(objects) else list(parameters)[1:2])
    harness, arguments = _harness(maker, parameters, objects, keys, _OPTIMIZER_HORIZON)
    if "learningRate" not in harness.keys.values() and "torch.optim.SGD" in arguments:
        _supply_rate(harness, "lr")
    if "seed" in parameters and parameters["seed"].default is None:
        harness.given["seed"] = 0
    # The default rank of a projection is meant for larger matrices than ours.
    for size in ("rank", "leading_basis"):
        if size in parameters and type(parameters[size].default) is int:
            harness.given[size] = min(2, parameters[size].default)
    if not parameters:
        arguments = "params, **settings"
    calls, source = [f"{name}({arguments})"], source_of(maker)
    # Some classes want to be told which groups get the matrix update. Every process must number the drivers alike.
    for key in sorted(set(re.findall(r"['\"](use_\w+)['\"] not in", source))):
        each = '(g if isinstance(g, dict) else {"params": [g]} for g in params)'
        groups = f'[{{**g, "{key}": g["params"][0].ndim >= 2}} for g in {each}]'
        calls.append(calls[0].replace("(params", f"({groups}", 1))
    steps = [_PLAIN, _WITH_CLOSURE, _SECOND_ORDER, _SPARSE]
    # Such a class may go many steps before it first takes a second derivative.
    if re.search(r"hessian|autograd\.grad", source):
        steps = [_SECOND_ORDER, _PLAIN, _WITH_CLOSURE]
    if hasattr(maker, "fused_backward"):
        steps = [_FUSED_BACKWARD]
    setup = _PROCESS_GROUP if re.search(r"get_(world_size|rank)\(", source) and "is_initialized" not in source else ""
    harness.drivers = [Driver(call, step, setup) for call in calls for step in steps]
    return harness


def pytorch_schedule(name: str, maker: Maker, parameters: Parameters) -> Harness:
    rate = 'optimizer.param_groups[-1]["lr"]'
    parts = ", ".join(f"torch.optim.lr_scheduler.ExponentialLR(optimizer, {gamma})" for gamma in (0.9, 0.95))
    objects = {
        "optimizer" if "optimizer" in parameters else next(iter(parameters), ""): "optimizer",
        **dict.fromkeys(("max_lr", "peak_lr", "lr", "learning_rate", "base_lr"), rate),
        "milestones": "[10]",
        "lr_lambda": "lambda t: 0.95",
        "schedulers": f"[{parts}]",
    }
    if {"max_lr", "peak_lr"} & parameters.keys():
        objects["base_lr"] = f"{rate} / 10"
    if "decay_t" in parameters and "list" in str(parameters["decay_t"].annotation).lower():
        objects["decay_t"] = "[10, 20]"
    harness, arguments = _schedule_harness(maker, parameters, objects, {})
    if {"min_lr", "min_lr_rate"} <= parameters.keys():
        harness.given["min_lr"] = RATE / 100
    # A scheduler that wants a metric is given one that never improves.
    steps = ["scheduler.step()", "scheduler.step(t, metric=1.0)", "scheduler.step(t)"]
    if re.search(r"def step\(\s*self,\s*\w*(metric|loss)", "".join(map(source_of, getattr(maker, "__mro__", ())))):
        steps.insert(1, "metric = 1.0\nscheduler.step(metric)")
    harness.drivers = [Driver(f"{name}({arguments})", step) for step in steps]
    return harness


def function_of_step(name: str, maker: Maker, parameters: Parameters) -> Harness:
    """A schedule of Keras or optax, which is called with the step, and is given its rate among its arguments."""
    rates = [
        name for start in ("peak_|max_", "|base_|init_|initial_") for name in _named(parameters, f"({start})({_RATES})")
    ]
    keys = dict.fromkeys(rates[:1], "learningRate")
    # Beside a factor, this is a period. Otherwise it is the whole horizon.
    if "decay_rate" not in parameters:
        keys |= dict.fromkeys(_named(parameters, "(decay|transition)_steps")[:1], "steps")
    objects = {
        "boundaries": "[10, 20]",
        "values": '(lambda rate: [rate, rate / 2, rate / 10])(settings.pop("learning_rate"))',
    }
    harness, arguments = _schedule_harness(maker, parameters, objects, keys)
    if "values" in parameters:
        _supply_rate(harness, "learning_rate")
    harness.drivers = [Driver(f"{name}({arguments})")]
    return harness


def _named(parameters: Parameters, pattern: str) -> list[str]:
    return [name for name in parameters if re.fullmatch(pattern, name)]


def _wrapping(maker: Maker, parameters: Parameters, objects: dict[str, str]) -> tuple[Harness, str]:
    """Where `objects` supplies an inner optimizer, that one is given the rate too."""
    # A rate is passed on as one, or negated.
    uses = re.findall(r"(?:learning_rate ?= ?|[(=,:] ?-)(\w+)", source_of(maker))
    keys = _rate_among(parameters, [name for name in list(parameters)[:1] if name in uses or "_" in name])
    harness, arguments = _harness(maker, parameters, objects, keys, _OPTIMIZER_HORIZON)
    if "settings.pop" in arguments:
        _supply_rate(harness, "learning_rate")
    if "learning_rate" in parameters:
        arguments = arguments.replace("settings.pop", "settings.get")
    return harness, arguments


def keras_optimizer(name: str, maker: Maker, parameters: Parameters) -> Harness:
    inner = 'keras.optimizers.SGD(settings.pop("learning_rate"), momentum=0.9)'
    objects = dict.fromkeys(("inner_optimizer", "base_optimizer", "optimizer"), inner)
    objects["optimizer_map"] = f"keras.optimizers.OptimizerMap({inner})"
    harness, arguments = _wrapping(maker, parameters, objects)
    harness.drivers = [Driver(f"{name}({arguments})")]
    return harness


def optax_transformation(name: str, maker: Maker, parameters: Parameters) -> Harness:
    inner = 'optax.sgd(settings.pop("learning_rate"), momentum=0.9)'
    harness, arguments = _wrapping(maker, parameters, dict.fromkeys(("base_optimizer", "optimizer", "inner"), inner))
    make = f"{name}({arguments})"
    if "learningRate" not in harness.keys.values() and not _named(parameters, ".*learning_rate.*"):
        # A transformation with no rate gives a direction, which plain descent then follows.
        _supply_rate(harness, "learning_rate")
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
