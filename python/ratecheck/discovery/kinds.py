"""Tells whether a class or function makes an optimizer or a schedule, and of which framework."""

import functools
import inspect
import re
import sys
from typing import Any

from .source import calls_returned_by, is_template, parameters_of, source_of

_BASE_CLASSES = {"Optimizer", "LRScheduler", "Scheduler", "LearningRateSchedule"}
# Factories that call one another are followed this far.
_DEPTH = 3


def _is_a(value: Any, module: str, name: str) -> bool:
    """A framework that has not been imported has no subclasses."""
    base = getattr(sys.modules.get(module), name, None)
    return base is not None and issubclass(value, base)


def _takes_optimizer(maker: Any) -> bool:
    return next(iter(parameters_of(maker)), "") in ("optimizer", "optim", "opt")


def _of_class(value: type) -> str | None:
    if _is_a(value, "keras.optimizers", "Optimizer"):
        return "keras"
    if _is_a(value, "keras.optimizers.schedules", "LearningRateSchedule"):
        return "keras-schedule"
    if "torch" not in sys.modules or not hasattr(value, "step"):
        return None
    if _is_a(value, "torch.optim", "Optimizer"):
        return None if "defaults" in parameters_of(value) else "pytorch"
    if _is_a(value, "torch.optim.lr_scheduler", "LRScheduler"):
        return "scheduler"
    # The rest only behave like one.
    source = "".join(map(source_of, value.__mro__))
    if hasattr(value, "zero_grad"):
        is_wrapper = _takes_optimizer(value) and (hasattr(value, "param_groups") or "self.param_groups" in source)
        return "pytorch" if is_wrapper or next(iter(parameters_of(value)), "") in ("params", "parameters") else None
    if re.search("LR|Schedul|Restarts", str(value.__mro__)) and "optimizer" in parameters_of(value):
        return "scheduler"
    return "scheduler" if _takes_optimizer(value) and re.search(r"\[.lr.\] *[*/]?= ", source) else None


def _of_function(value: Any, depth: int = _DEPTH) -> str | None:
    returned = str(value.__annotations__.get("return", ""))
    is_named_schedule = re.search(r"schedule(?!r)", value.__name__)
    if "torch" in sys.modules and is_named_schedule and "optimizer" in parameters_of(value):
        return "scheduler"
    source = source_of(value)
    if "optax" in sys.modules and not re.search("tuple", returned, re.IGNORECASE):
        if "GradientTransformation" in returned:
            return "optax"
        is_in_jax = {"optax", "jax", "jnp"} & inspect.unwrap(value).__globals__.keys()
        if is_in_jax and (
            returned.endswith(".Schedule") or is_named_schedule and re.search(r"\s(def|lambda) ", source)
        ):
            return "optax-schedule"
    for dotted in calls_returned_by(value) if depth > 0 else ():
        first, *rest = dotted.split(".")
        if re.fullmatch(r"(\w+\.)*GradientTransformation\w*", dotted):
            return "optax"
        callee = inspect.unwrap(value).__globals__.get(first)
        callee = functools.reduce(lambda owner, name: getattr(owner, name, None), rest, callee)
        kind = _of_class(callee) if inspect.isclass(callee) else None
        kind = _of_function(callee, depth - 1) if inspect.isfunction(callee) else kind
        if kind in ("optax", "optax-schedule") or (kind == "scheduler" and _takes_optimizer(value)):
            return kind
    return None


def kind_of(name: str, value: Any) -> str | None:
    """Gives a key of `_KINDS` in subjects.py, or None, as for a base class that cannot be used by itself."""
    if inspect.isfunction(value):
        return _of_function(value)
    if not inspect.isclass(value) or inspect.isabstract(value) or name in _BASE_CLASSES:
        return None
    kind = _of_class(value)
    return None if kind and is_template(value) else kind
