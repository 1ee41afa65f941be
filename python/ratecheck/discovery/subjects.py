"""Makes a subject of one class, through the adapter of its framework."""

import dataclasses
import functools
import importlib
import inspect
import re
from collections.abc import Callable
from typing import Any

from ..adapters.keras import keras
from ..adapters.optax import optax
from ..adapters.pytorch import SUPPORTS, pytorch
from ..adapters.pytorch_schedule import pytorch_schedule
from ..subject import Subject, Values
from . import drivers
from .settings import Setting, arguments_of, settings_of
from .source import Maker, calls_closure, parameters_of, source_of

# The keys of `hyper` that say how a class is run, and are not its settings. See src/contract/library.ts.
DRIVER, PRECISION, OTHER_RATE, BACKWARD = "$driver", "$precision", "$otherRate", "$backward"


class _Code:
    """A class, with the ways to drive it."""

    def __init__(self, name: str, maker: Maker, module: str, ways: list[drivers.Driver], settings: list[Setting]):
        self.maker, self.settings, self._ways = maker, settings, ways
        self._names = {name: maker, module: importlib.import_module(module)}

    def driver(self, hyper: Values) -> drivers.Driver:
        return self._ways[hyper.get(DRIVER, 0)]

    def make(self, hyper: Values, **names: Any) -> Any:
        names = {**self._names, **names, "settings": arguments_of(self.settings, hyper)}
        exec(_compiled(self.driver(hyper).setup, "exec"), names)
        return eval(_compiled(self.driver(hyper).make, "eval"), names)

    def step(self, hyper: Values, **names: Any) -> None:
        exec(_compiled(self.driver(hyper).step, "exec"), {**self._names, **names})


@functools.cache
def _compiled(source: str, mode: str) -> Any:
    return compile(source, __file__, mode)


class _Optimizer:
    """Stands for an optimizer before the adapter, and steps it as its driver says."""

    def __init__(self, code: _Code, params: list[Any], hyper: Values) -> None:
        tensors = params
        if isinstance(params[0], dict):
            tensors = [p for group in params for p in group["params"]]
            # The adapter gives a group its own copy of each default. A user's groups share a list, such as a cache.
            params = [{k: v for k, v in group.items() if k == "params" or type(v) is not list} for group in params]
        self._optimizer = code.make(hyper, params=params)
        # It may hold copies of them, as in mixed precision.
        held = [p for group in self.param_groups for p in group["params"]]
        if held and not {*held} & {*tensors} and sum(p.numel() for p in held) != sum(p.numel() for p in tensors):
            raise TypeError("ratecheck found other tensors in its groups than those that it was given")
        step = functools.partial(code.step, hyper, optimizer=self._optimizer, params=tensors)
        # The adapter hands over a closure if `step` requires one.
        self.step = (lambda closure: step(closure=closure)) if "closure" in code.driver(hyper).step else lambda: step()
        if hyper.get(BACKWARD):
            self.step = lambda: self._step_with_backward(tensors)
        if hasattr(self._optimizer, "train"):
            self._optimizer.train()

    def _step_with_backward(self, tensors: list[Any]) -> None:
        losses: list[Any] = []

        def closure() -> Any:
            # A later call, as in a line search, may rightly want the loss alone.
            losses.append(sum((p**2).sum() for p in tensors))
            if len(losses) == 1:
                losses[0].backward()
            return losses[-1]

        self._optimizer.step(closure)
        if not losses:
            raise NotImplementedError("it did not call the closure")

    def state_dict(self) -> Any:
        return self._optimizer.state_dict()

    def load_state_dict(self, state: Any) -> None:
        self._optimizer.load_state_dict(state)

    @property
    def param_groups(self) -> Any:
        # A class that is no `Optimizer` need have no groups.
        is_loose = not hasattr(self._optimizer, "add_param_group")
        return getattr(self._optimizer, "param_groups", []) if is_loose else self._optimizer.param_groups


class _Scheduler:
    """Stands for a scheduler before the adapter. The scheduler may have to be told the step."""

    def __init__(self, code: _Code, optimizer: Any, hyper: Values) -> None:
        self._watched = optimizer.param_groups[0]
        if OTHER_RATE in hyper:
            # The adapter reads its own optimizer, to which the rate of the last of these groups is copied.
            tensor = self._watched["params"][0]
            groups = [{"params": [tensor.clone()], "lr": hyper[OTHER_RATE]}, {"params": [tensor]}]
            optimizer = type(optimizer)(groups, **optimizer.defaults)
        self._optimizer, self._is_copied = optimizer, OTHER_RATE in hyper
        self._scheduler, self._t = code.make(hyper, optimizer=optimizer), 0
        self._copy_rate()
        self._step = functools.partial(code.step, hyper, scheduler=self._scheduler)
        if hasattr(self._scheduler, "state_dict"):
            self.state_dict = lambda: {"scheduler": self._scheduler.state_dict(), "t": self._t}
            self.load_state_dict = self._load

    def _load(self, state: dict[str, Any]) -> None:
        self._t = state["t"]
        self._scheduler.load_state_dict(state["scheduler"])

    def step(self) -> None:
        self._t += 1
        self._step(t=self._t)
        self._copy_rate()

    def _copy_rate(self) -> None:
        if self._is_copied:
            self._watched["lr"] = self._optimizer.param_groups[-1]["lr"]


def _refusing_other_groups(code: _Code, hyper: Values, step: Callable[..., None]) -> Callable[..., None]:
    """A group can have only those settings that the optimizer files in its groups."""
    import torch

    @functools.cache
    def is_filed(key: str, value: Any) -> bool:
        changed = Values({**hyper, key: value})
        group = code.make(changed, params=[torch.nn.Parameter(torch.ones(2, 2))]).param_groups[0]
        argument = next(one.argument for one in code.settings if one.key == key)
        return group.get(argument) == arguments_of(code.settings, changed)[argument]

    def checked(x: Any, g: Any, rate: float, f: Any, tensors: list[Values] | None) -> None:
        own = [item for tensor in tensors or [] for item in tensor.hyper.items() if item[0] != "learningRate"]
        if not all(is_filed(*item) for item in own):
            raise NotImplementedError("a group cannot have this setting")
        step(x, g, rate, f, tensors)

    return checked


def _pytorch(code: _Code, **fields: Any) -> Subject:
    @functools.cache
    def subject_in(precision: str) -> Subject:
        make = functools.partial(_Optimizer, code)
        return pytorch(make, precision=precision, supports=SUPPORTS, **fields)

    def create(hyper: Values, sizes: list[int], shapes: list[tuple[int, ...]]) -> dict[str, Any]:
        rule = subject_in(hyper.get(PRECISION, "float32"))["create"](hyper, sizes, shapes)
        if not hasattr(code.maker, "state_dict"):
            del rule["save"], rule["load"]
        return {**rule, "step": _refusing_other_groups(code, hyper, rule["step"])}

    return Subject(subject_in("float32"), create=create)


def _optax(code: _Code, **fields: Any) -> Subject:
    subject = optax(code.make, precision="float32", **fields)
    # Numbers are arguments of the compiled step, so giving all of them every time saves compiling it for each.
    usual = {one.key: float(one.usual) for one in code.settings if one.real and isinstance(one.usual, (int, float))}

    def create(hyper: Values, sizes: list[int], shapes: list[tuple[int, ...]]) -> Any:
        known = {one.key for one in code.settings} | {"learningRate"}
        given = {key: float(value) if key in usual else value for key, value in hyper.items() if key in known}
        return subject["create"](Values({**usual, **given}), sizes, shapes)

    return Subject(subject, create=create)


def _keras(code: _Code, **fields: Any) -> Subject:
    return keras(code.make, **fields)


def _schedule(code: _Code, **fields: Any) -> Subject:
    return pytorch_schedule(functools.partial(_Scheduler, code), **fields)


def _function_of_step(code: _Code, **fields: Any) -> Subject:
    def schedule(hyper: Values) -> Callable[[int], float]:
        function = code.make(hyper)
        return lambda t: float(function(t))

    return Subject(schedule=schedule, precision="float32", **fields)


# For each kind: the framework, its module, what finds the drivers, and what makes the subject.
_KINDS: dict[str, tuple[str, str, Callable[..., drivers.Harness], Callable[..., Subject]]] = {
    "pytorch": ("pytorch", "torch", drivers.pytorch_optimizer, _pytorch),
    "scheduler": ("pytorch", "torch", drivers.pytorch_schedule, _schedule),
    "keras": ("keras", "keras", drivers.keras_optimizer, _keras),
    "optax": ("optax", "optax", drivers.optax_transformation, _optax),
    "keras-schedule": ("keras", "keras", drivers.function_of_step, _function_of_step),
    "optax-schedule": ("optax", "optax", drivers.function_of_step, _function_of_step),
}


def subject_of(kind: str, name: str, maker: Maker, imports: list[str], title: str) -> Subject:
    """Making a subject runs none of the class's code, so a class that hangs hides no other."""
    framework, module, harness_of, adapt = _KINDS[kind]
    parameters = parameters_of(maker)
    harness = harness_of(name, maker, parameters)
    offered = {key: parameter for key, parameter in parameters.items() if harness.keys.get(key) != drivers.SUPPLIED}
    extras = dict.fromkeys(key for key in harness.given if key not in offered)
    # Some libraries take this flag through **kwargs, and read it from the group.
    if not {"cautious", "caution"} & offered.keys() and re.search(r"get\(['\"]cautious['\"]", source_of(maker)):
        extras["cautious"] = False
    for key, default in extras.items():
        offered[key] = inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=default)
    settings = settings_of(maker, offered, harness.given, harness.keys)
    library = {
        "imports": imports,
        "drivers": [dataclasses.asdict(driver) for driver in harness.drivers],
        "settings": [dataclasses.asdict(setting) for setting in settings],
        "unknown": harness.unknown,
        "callsClosure": kind == "pytorch" and calls_closure(maker),
        "halfState": any(re.fullmatch(r"torch\.b?float16", str(one.default)) for one in parameters.values()),
    }
    return adapt(
        _Code(name, maker, module, harness.drivers, settings), name=title, framework=framework, library=library
    )


def unimportable(module: str, reason: str) -> Subject:
    """Stands for whatever a submodule holds, so that it is listed as not driven."""
    library = {"imports": [], "drivers": [], "settings": [], "unknown": [], "importError": reason}
    return Subject(name=module, create=lambda: None, library=library)
