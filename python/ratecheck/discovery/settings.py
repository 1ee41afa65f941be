"""Reads a constructor's settings and flags from its signature."""

import inspect
import math
import re
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .source import Maker, Parameters, is_bypassed, is_unread, words_compared_with

Value = bool | int | float | str | None

# The keys of the built-ins, for the arguments whose own names do not spell them.
_KEYS = {
    "weightDecay": "wd",
    "beta": "betas",
    "beta1": "b1",
    "beta2": "b2",
    "beta3": "b3",
    "decoupled": "decoupled_weight_decay weight_decouple decoupled_decay",
    "cautious": "caution",
    "rateDecay": "lr_decay",
    "initialAccumulator": "initial_accumulator_value",
    "trustCoefficient": "trust_coeff",
    "steps": "T_max t_max t_initial total_steps num_training_steps total_iters first_cycle_steps T_0 num_epochs",
    "warmupSteps": "num_warmup_steps warmup_t",
    "minRate": "eta_min min_lr lr_min lr_end",
}
_KEY_OF = {argument: key for key, arguments in _KEYS.items() for argument in arguments.split()}

# These are about devices, autograd, logging or where a run is taken up, and not about the algorithm.
_PASSED_OVER = {"capturable", "differentiable", "verbose", "name", "last_epoch", "initialize", "t_in_epochs"}

# A value that turns on a setting whose default is 0 or None.
_TURNED_ON = {"weightDecay": 0.1, "momentum": 0.9, "dampening": 0.3, "beta1": 0.9, "learningRate": 0.01}
_TURNED_ON |= {"minRate": 1e-4, "epsilon": 1e-3}
_COUNT = re.compile(r"steps|iter|epochs|frequency|period|_size|^num_|_t$|seed|^warm_?up$")


@dataclass
class Setting:
    """One number, flag or word that a constructor takes. `Setting` in src/contract/library.ts documents the fields."""

    key: str
    argument: str
    usual: Value
    others: list[Value] = field(default_factory=list)
    position: int | None = None
    real: bool = False
    required: bool = False
    unread: bool = False
    bypassed: bool = False


def key_of(argument: str) -> str:
    first, *rest = ["epsilon" if word == "eps" else word for word in argument.split("_")]
    return _KEY_OF.get(argument) or first + "".join(word.capitalize() for word in rest)


def words_of(annotation: Any) -> Iterator[str]:
    for part in typing.get_args(annotation):
        yield from [part] if isinstance(part, str) else words_of(part)


def _setting(key: str, argument: str, usual: Any, annotation: Any, words: list[str]) -> Setting | None:
    """A setting's other values are near enough to the default to be legal, or far enough to cross a threshold."""
    declared = "" if annotation is inspect.Parameter.empty else str(annotation)
    # JAX's type of a number is a union that takes in bool, int and float alike, and so tells none of them apart.
    is_loose = "int" in declared and "float" in declared
    if isinstance(usual, bool) or (usual is None and "bool" in declared and not is_loose):
        return Setting(key, argument, usual, [flag for flag in (True, False) if flag is not usual])
    if isinstance(usual, str) or (usual is None and words):
        return Setting(key, argument, usual, [word for word in words if word != usual])
    is_number = re.search("float|int", declared) or key in _TURNED_ON or re.search("clip|target|max.*norm", argument)
    if usual is None and not is_number:
        return None
    if usual is None and re.search("tuple|list|sequence|iterable", declared, re.IGNORECASE):
        return None
    if usual is not None and (type(usual) not in (int, float) or not math.isfinite(usual)):
        return None
    counts = "int" in declared or bool(usual) or bool(_COUNT.search(argument))
    is_real = "float" in declared and not (is_loose and _COUNT.search(argument))
    if not isinstance(usual, float) and not is_real and key not in _TURNED_ON and counts:
        return Setting(key, argument, usual, [2 if usual == 3 else 3])
    if not usual:
        others = [_TURNED_ON.get(key, 0.5)]
    elif "eps" in argument and usual < 0.01:
        others = [0.05]
    elif 0.5 <= usual <= 1:
        others = [0.75 * usual, 0.01]
    else:
        others = [usual / 2, 100 * usual if abs(usual) < 0.01 else usual / 1000]
    return Setting(key, argument, usual, [float(f"{other:.4g}") for other in others], real=True)


def settings_of(
    maker: Maker, parameters: Parameters, given: Mapping[str, Any], keys: Mapping[str, str]
) -> list[Setting]:
    """`given` has a value for each argument that has no usable default, and `keys` says what some of them are."""
    found: dict[str, Setting] = {}
    for name, parameter in parameters.items():
        usual, key = given.get(name, parameter.default), keys.get(name) or key_of(name)
        if name in _PASSED_OVER:
            continue
        if name in ("alpha", "decay") and "rmsprop" in maker.__name__.lower():
            key = "rho"
        if key == "learningRate" and usual is None:
            key = "rate"  # The class works out its own rate, unless it is given one.
        if isinstance(usual, (tuple, list)) and all(type(part) in (int, float) for part in usual):
            parts = [_setting(f"{key}{k + 1}", name, part, float, []) for k, part in enumerate(usual)]
            for position, part in enumerate(parts):
                if part:
                    part.position = position
        else:
            words = list(words_of(parameter.annotation))
            words = words or (words_compared_with(maker, name) if isinstance(usual, str) else [])
            parts = [_setting(key, name, usual, float if key == "rate" else parameter.annotation, words)]
        for part in filter(None, parts if all(parts) else []):
            part.required, part.unread = name in given, is_unread(maker, name)
            part.bypassed = is_bypassed(maker, name)
            part.key += "Too" * (part.key in found)
            found[part.key] = part
    return list(found.values())


def arguments_of(settings: list[Setting], hyper: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword arguments for the keys that `hyper` sets. The rest are left to the constructor's defaults."""
    arguments: dict[str, Any] = {}
    wanted = {one.argument for one in settings if one.required or one.key in hyper}
    for one in settings:
        if one.argument in wanted:
            value = hyper.get(one.key, one.usual)
            value = float(value) if one.real and type(value) is int else value
            arguments[one.argument] = value if one.position is None else (*arguments.get(one.argument, ()), value)
    return arguments
