"""Reads a constructor's settings and flags from its signature."""

import ast
import contextlib
import functools
import inspect
import linecache
import math
import re
import textwrap
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Value = bool | int | float | str | None
Maker = Callable[..., Any]
Parameters = dict[str, inspect.Parameter]

# The keys of the built-ins, for the arguments whose own names do not spell them.
_KEYS = {
    "learningRate": "lr learning_rate",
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
_COUNT = re.compile(r"steps|iter|epochs|frequency|period|_size|^num_|_t$")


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


@functools.cache
def source_of(code: Any) -> str:
    """The source of a function, or of a class's own methods. A class's `__module__` may not be where it is written."""
    if inspect.isclass(code):
        return "".join(map(source_of, _methods(code)))
    with contextlib.suppress(OSError, TypeError):
        return inspect.getsource(code)
    return ""


def _methods(owner: type) -> list[Any]:
    return [inspect.unwrap(value) for value in vars(owner).values() if inspect.isfunction(value)]


@functools.cache
def source_around(maker: Maker) -> str:
    """The files of a class and of its bases, without its constructor and without docstrings."""
    bases = maker.__mro__ if inspect.isclass(maker) else ()
    files = {method.__code__.co_filename for base in bases for method in _methods(base)}
    text = "".join("".join(linecache.getlines(file)) for file in files)
    return re.sub(r'(?s)""".*?"""', "", text.replace(source_of(maker.__init__), "")) if bases else ""


def parameters_of(maker: Maker) -> Parameters:
    """The named parameters, with those of a base class to which `**kwargs` is passed on."""
    found: Parameters = {}
    owners = [base for base in maker.__mro__ if "__init__" in vars(base)] if inspect.isclass(maker) else [maker]
    for owner in owners:
        function = vars(owner)["__init__"] if inspect.isclass(owner) else owner
        try:
            signature = inspect.signature(function, eval_str=True)
        except Exception:  # An annotation may name what is imported only for a type checker.
            signature = inspect.signature(function)
        listed = list(signature.parameters.values())[inspect.isclass(owner) :]
        own = source_of(owners[0].__init__) if found else ""
        for one in listed:
            # What the subclass's constructor mentions, it sets itself.
            if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL) and not re.search(rf"\b{one.name}\b", own):
                found.setdefault(one.name, one)
        rest = next((one.name for one in listed if one.kind is one.VAR_KEYWORD), None)
        if not rest or not re.search(rf"__init__\([^{{}}]*\*\*{rest}\b", source_of(function)):
            break
    return found


def _key_of(argument: str) -> str:
    first, *rest = ["epsilon" if word == "eps" else word for word in argument.split("_")]
    return _KEY_OF.get(argument) or first + "".join(word.capitalize() for word in rest)


def _words(annotation: Any) -> Iterator[str]:
    for part in typing.get_args(annotation):
        yield from [part] if isinstance(part, str) else _words(part)


def _setting(key: str, argument: str, usual: Any, annotation: Any) -> Setting | None:
    """Its other values are near enough to the default to be legal, or else far enough to cross a threshold."""
    declared = "" if annotation is inspect.Parameter.empty else str(annotation)
    if isinstance(usual, bool) or (usual is None and "bool" in declared):
        return Setting(key, argument, usual, [flag for flag in (True, False) if flag is not usual])
    if isinstance(usual, str) or (usual is None and any(_words(annotation))):
        return Setting(key, argument, usual, [word for word in _words(annotation) if word != usual])
    if usual is None and not re.search("float|int", declared) and key not in _TURNED_ON and "clip" not in argument:
        return None
    if usual is None and re.search("tuple|list|sequence", declared, re.IGNORECASE):
        return None
    if usual is not None and (type(usual) not in (int, float) or not math.isfinite(usual)):
        return None
    counts = "int" in declared or bool(usual) or bool(_COUNT.search(argument))
    if not isinstance(usual, float) and "float" not in declared and key not in _TURNED_ON and counts:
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


@functools.cache
def _used_in_constructor(maker: Any) -> set[str]:
    """The names with which a constructor does more than validate them, or store them under the same name."""
    nodes = list(ast.walk(ast.parse(textwrap.dedent(source_of(maker.__init__)))))
    idle: list[ast.AST] = []
    for node in nodes:
        pairs: list[tuple[Any, Any]] = []
        callee = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.Dict):
            pairs = [(getattr(key, "value", None), value) for key, value in zip(node.keys, node.values, strict=True)]
        elif isinstance(node, ast.Call) and re.search(r"^dict$|__init__$", callee):
            pairs = [(keyword.arg, keyword.value) for keyword in node.keywords]
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            pairs = [(getattr(target, "attr", None), node.value)]
        idle += [value for key, value in pairs if isinstance(value, ast.Name) and value.id == key]
        only_raises = isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise) and not node.orelse
        if only_raises or isinstance(node, ast.Assert) or "validate" in callee:
            idle += ast.walk(node)
    reads = (node for node in nodes if node not in idle and isinstance(getattr(node, "ctx", None), ast.Load))
    return {str(getattr(node, "id", getattr(node, "attr", ""))) for node in reads}


def _is_unread(maker: Any, argument: str) -> bool:
    """Whether a class only ever stores this argument, as far as its source shows."""
    if inspect.isfunction(maker) or not source_of(maker.__init__):
        return False
    if argument in source_around(maker) and re.search(rf"\b{argument}\b", source_around(maker)):
        return False
    with contextlib.suppress(SyntaxError):  # A string that spans lines can keep the source from being dedented.
        return argument not in _used_in_constructor(maker)
    return False


def settings_of(maker: Maker, parameters: Parameters, given: Mapping[str, Value]) -> list[Setting]:
    """`given` has a value for each number that has no usable default."""
    found: dict[str, Setting] = {}
    for name, parameter in parameters.items():
        usual, key = given.get(name, parameter.default), _key_of(name)
        if name in _PASSED_OVER:
            continue
        if name in ("alpha", "decay") and "rmsprop" in maker.__name__.lower():
            key = "rho"
        if key == "learningRate" and usual is None:
            key = "rate"  # The class works out its own rate, unless it is given one.
        if isinstance(usual, (tuple, list)) and all(type(part) in (int, float) for part in usual):
            parts = [_setting(f"{key}{k + 1}", name, part, float) for k, part in enumerate(usual)]
            for position, part in enumerate(parts):
                if part:
                    part.position = position
        else:
            parts = [_setting(key, name, usual, float if key == "rate" else parameter.annotation)]
        for part in filter(None, parts if all(parts) else []):
            part.required, part.unread = name in given, _is_unread(maker, name)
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
