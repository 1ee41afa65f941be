"""Finds the optimizers and schedulers of a module, a class or a file."""

import contextlib
import importlib
import importlib.util
import inspect
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..subject import InputError, Subject, declared_in
from .settings import parameters_of, source_of
from .subjects import subject_of

# The submodules in which libraries keep their optimizers, and which importing the package may not load.
_USUAL_HOMES = ("optim", "optimizers", "optimization", "scheduler", "schedulers", "lr_scheduler")
_BASE_CLASSES = {"Optimizer", "LRScheduler", "Scheduler"}

# A name, what it names, and the module that it can be imported from.
Member = tuple[str, Any, ModuleType]


def _is_a(value: Any, module: str, name: str) -> bool:
    """A framework that has not been imported has no subclasses."""
    base = getattr(sys.modules.get(module), name, None)
    return inspect.isclass(value) and base is not None and issubclass(value, base)


def _kind_of(name: str, value: Any) -> str | None:
    if not (inspect.isclass(value) or inspect.isfunction(value)) or inspect.isabstract(value) or name in _BASE_CLASSES:
        return None
    if _is_a(value, "keras.optimizers", "Optimizer"):
        return "keras"
    try:
        parameters = parameters_of(value)
    except (ValueError, TypeError):
        parameters = {}
    if _is_a(value, "torch.optim", "Optimizer"):
        return None if "defaults" in parameters else "pytorch"
    if "optax" in sys.modules and inspect.isfunction(value):
        returned = str(value.__annotations__.get("return", ""))
        if "GradientTransformation" in returned or re.search(r"return optax\.(?!apply_updates)", source_of(value)):
            return "optax"
    if "torch" in sys.modules and "optimizer" in parameters:
        if inspect.isclass(value):
            return (
                "scheduler" if hasattr(value, "step") and re.search("LR|Schedul|Restarts", str(value.__mro__)) else None
            )
        return "scheduler" if re.search(r"schedule(?!r)", name) else None
    return None


def _members(module: ModuleType) -> Iterator[Member]:
    return ((name, value, module) for name, value in list(vars(module).items()) if not name.startswith("_"))


def _with_homes(module: ModuleType) -> Iterator[Member]:
    yield from _members(module)
    for home in _USUAL_HOMES if hasattr(module, "__path__") else ():
        if importlib.util.find_spec(f"{module.__name__}.{home}"):
            yield from _with_homes(importlib.import_module(f"{module.__name__}.{home}"))


def _in_submodules(module: ModuleType) -> Iterator[Member]:
    for found in pkgutil.walk_packages(getattr(module, "__path__", []), f"{module.__name__}."):
        if not re.search(r"\.(_|tests?\b|test_|setup\b)", found.name):
            yield from _members(importlib.import_module(found.name))


def _is_own(module: ModuleType, value: Any) -> bool:
    """Whether the module's package defines it. Of optax's own transformations, only the optimizers count."""
    package = str(getattr(value, "__module__", "")).split(".")[0]
    if package == "optax" and inspect.isfunction(value):
        is_optimizer = re.search(r"learning_rate|base_optimizer", str(inspect.signature(value)))
        if not is_optimizer or value.__name__.startswith("scale_by"):
            return False
    return package == module.__name__.split(".")[0]


def _import(target: str) -> tuple[ModuleType, str | None]:
    """The module, and the name in it if the target is a class or function."""
    name, _, member = target.partition(":")
    try:
        return importlib.import_module(name), member or None
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        if error.name == name and "." in name and not member:
            parent, member = name.rsplit(".", 1)
            return importlib.import_module(parent), member
        raise InputError(f"{sys.executable} has no module named {error.name}") from None


def _dotted(path: Path) -> tuple[Path, str]:
    """The folder from which a file or folder is imported, and its name from there."""
    root, parts = path.resolve().parent, [path.resolve().stem]
    while (root / "__init__.py").exists():
        root, parts = root.parent, [root.name, *parts]
    return root, ".".join(parts)


def _import_lines(module: ModuleType, name: str, file: str | None) -> list[str]:
    """Code that is not installed was found through the first folder of the path, and a script must be told of it."""
    root, dotted = _dotted(Path(file)) if file else (Path(sys.path[0]), module.__name__)
    is_local = file or any((root / f"{dotted.split('.')[0]}{ending}").exists() for ending in ("", ".py"))
    path = ["import sys", f"sys.path.insert(0, {os.path.relpath(root)!r})"] if is_local else []
    if all(part.isidentifier() for part in dotted.split(".")):
        return [*path, f"from {dotted} import {name}"]
    return ["import importlib", *path, f"{name} = importlib.import_module({dotted!r}).{name}"]


def _choose_keras_backend() -> None:
    """Keras asks for TensorFlow unless it is told otherwise, even where only another back end is installed."""
    installed = [name for name in ("tensorflow", "torch", "jax") if importlib.util.find_spec(name)]
    if installed and installed[0] != "tensorflow":
        os.environ.setdefault("KERAS_BACKEND", installed[0])


def _subjects(members: Iterator[Member] | list[Member], file: str | None = None) -> list[Subject]:
    """A class that has several names is listed once, under its own."""
    chosen: dict[str, Member] = {}
    for member in sorted(members, key=lambda one: one[0] != getattr(one[1], "__name__", None)):
        if all(member[1] is not other[1] for other in chosen.values()):
            chosen.setdefault(member[0], member)
    return [
        subject_of(kind, name, value, _import_lines(module, name, file))
        for name, value, module in sorted(chosen.values(), key=lambda one: one[0].lower())
        if (kind := _kind_of(name, value))
    ]


def discover(target: str, load_file: Callable[[str], ModuleType]) -> list[Subject]:
    """`target` is a module's name or a file's path, and may end in `:Class`. A module's may also end in `.Class`."""
    _choose_keras_backend()
    # Small tensors are slower on several threads, and each worker has a process of its own.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    warnings.simplefilter("ignore")
    path = re.fullmatch(r"(.*\.py)(?::(\w+))?", target, re.IGNORECASE)
    file = path and path[1]
    if path:
        module, name = load_file(os.path.abspath(path[1])), path[2]
    else:
        sys.path[0] = os.getcwd()
        if os.path.isdir(target) and not target.isidentifier():
            root, target = _dotted(Path(target))
            sys.path.insert(0, str(root))
        module, name = _import(target)
    if name:
        if not hasattr(module, name):
            raise InputError(f"{file or module.__name__} has nothing named {name}")
        found = _subjects([(name, getattr(module, name), module)], file)
    elif file:
        own = [member for member in _members(module) if getattr(member[1], "__module__", "") == module.__name__]
        declared: list[Subject] = []
        with contextlib.suppress(InputError):
            declared = declared_in(module)
        found = declared or _subjects(own, file) or _subjects(_members(module), file)
    else:
        found = _subjects([member for member in _with_homes(module) if _is_own(module, member[1])])
        found = found or _subjects([member for member in _in_submodules(module) if _is_own(module, member[1])])
    if not found:
        raise InputError(f"{target} has no PyTorch optimizer or scheduler, Keras optimizer or optax transformation")
    return found
