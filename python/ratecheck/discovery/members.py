"""Finds the optimizers and schedulers of a module, a class or a file."""

import contextlib
import gc
import importlib
import importlib.util
import inspect
import os
import pkgutil
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..subject import InputError, Subject, declared_in
from .kinds import kind_of
from .subjects import subject_of, unimportable

# The submodules in which libraries keep their optimizers, and which importing the package may not load.
_USUAL_HOMES = ("optim", "optimizers", "optimization", "scheduler", "schedulers", "schedules", "lr_scheduler")

# A name, what it names, and the module that it can be imported from.
Member = tuple[str, Any, ModuleType]


def _members(module: ModuleType) -> Iterator[Member]:
    # A package may import what it exports only when it is asked for. An old name that warns is left out.
    for name in getattr(module, "__all__", ()) if "__getattr__" in vars(module) else ():
        with contextlib.suppress(ImportError, AttributeError, DeprecationWarning), warnings.catch_warnings():
            warnings.filterwarnings("error", f".*{name}", DeprecationWarning)
            vars(module).setdefault(name, getattr(module, name))
    return ((name, value, module) for name, value in list(vars(module).items()) if not name.startswith("_"))


def _submodule(name: str, failures: dict[str, str]) -> list[ModuleType]:
    """A submodule that does not import is noted, and keeps no other from being audited."""
    try:
        return [] if name in failures else [importlib.import_module(name)]
    except (Exception, SystemExit) as error:
        failures[name] = "".join(traceback.format_exception_only(error)).strip()
        return []


def _with_homes(module: ModuleType, failures: dict[str, str]) -> Iterator[Member]:
    yield from _members(module)
    for home in _USUAL_HOMES if hasattr(module, "__path__") else ():
        name = f"{module.__name__}.{home}"
        for submodule in _submodule(name, failures) if importlib.util.find_spec(name) else ():
            yield from _with_homes(submodule, failures)


def _in_submodules(module: ModuleType, failures: dict[str, str]) -> Iterator[Member]:
    for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not re.match(r"_|tests?$|test_|setup$|conftest$|examples?$|scripts$", found.name):
            for submodule in _submodule(f"{module.__name__}.{found.name}", failures):
                yield from _members(submodule)
                yield from _in_submodules(submodule, failures)


def _is_own(module: ModuleType, value: Any) -> bool:
    """Whether the module's package defines it. Of optax's own transformations, only those with a rate count."""
    package = str(getattr(value, "__module__", "")).split(".")[0]
    if package == "optax" and inspect.isfunction(value):
        has_rate = re.search(r"learning_rate|base_optimizer|init_value|peak_value", str(inspect.signature(value)))
        if not has_rate or value.__name__.startswith("scale_by"):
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
    """A class that has several names is listed once, under its own. One whose name is taken gets its module's too."""
    chosen: dict[str, Subject] = {}
    seen: set[int] = set()
    for name, value, module in sorted(members, key=lambda one: one[0] != getattr(one[1], "__name__", None)):
        if id(value) not in seen and (kind := kind_of(name, value)):
            title = f"{module.__name__}.{name}" if name in chosen else name
            chosen[title] = subject_of(kind, name, value, _import_lines(module, name, file), title)
        seen.add(id(value))
    return [chosen[title] for title in sorted(chosen, key=str.lower)]


def _in_package(module: ModuleType) -> list[Subject]:
    """A package that exports optimizers has said which are public. Any other is searched whole."""
    failures: dict[str, str] = {}
    members = [member for member in _with_homes(module, failures) if _is_own(module, member[1])]
    found = _subjects(members)
    if all("schedule" in subject for subject in found):
        found = _subjects(members + [one for one in _in_submodules(module, failures) if _is_own(module, one[1])])
    if failures and not found:
        raise InputError("; ".join(f"{name} does not import: {reason}" for name, reason in failures.items()))
    return found + [unimportable(name, reason) for name, reason in failures.items()]


def discover(target: str, load_file: Callable[[str], ModuleType]) -> list[Subject]:
    """`target` is a module's name or a file's path, and may end in `:Class`. A module's may also end in `.Class`."""
    _choose_keras_backend()
    # Small tensors are slower on several threads, and each worker has a process of its own.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # JAX compiles a step for each shape and flag, and the runs are too short to repay optimising it.
    os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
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
        # Importing a large library makes a million objects that live for ever; collecting among them is wasted.
        gc.disable()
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
        found = _in_package(module)
    if not found:
        raise InputError(f"{target} has no optimizer or schedule of PyTorch, Keras or optax")
    gc.freeze()
    gc.enable()
    return found
