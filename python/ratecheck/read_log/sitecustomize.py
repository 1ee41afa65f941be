"""Logs the files that this process reads, for the hash of a run's code. Python runs it first, from PYTHONPATH."""

import importlib.machinery
import importlib.util
import json
import os
import sys
import sysconfig
from pathlib import Path
from types import FrameType
from typing import Any

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LOG = os.open(Path(os.environ["RATECHECK_READS"], f"python-{os.getpid()}"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
_noted: set[Path] = set()


def _installed_package(path: Path) -> Path | None:
    """The installed package or module that a file belongs to."""
    folders = ("site-packages", "dist-packages")
    return next((part for part in (path, *path.parents) if part.parent.name in folders), None)


def _library_is_starting() -> bool:
    """Whether an installed package is being imported. What it reads then are its caches and the machine's settings."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame is not None and _installed_package(Path(frame.f_code.co_filename)) is not None


def _note(file: str, is_code: bool) -> None:
    path = Path(os.path.abspath(file))
    if path.parent.name == "__pycache__" or (sys.pycache_prefix and path.suffix == ".pyc"):
        path = Path(importlib.util.source_from_cache(str(path)))
    package = _installed_package(path)
    if package is None and _STANDARD_LIBRARY in path.parents:
        return
    if is_code or path.suffix == ".py":
        entry = package or path
    elif _library_is_starting() or (package and package.suffix in (".dist-info", ".egg-info")):
        return
    else:
        entry = path
    if entry not in _noted and path.is_file():
        _noted.add(entry)
        os.write(_LOG, f"{json.dumps([str(entry), str(entry.stat().st_mtime_ns)])}\n".encode())


def _audit(event: str, args: tuple[Any, ...]) -> None:
    """The events are those of docs.python.org/3/library/audit_events.html. An import names only a compiled file."""
    try:
        if event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR):
            _note(os.fsdecode(args[0]), is_code=False)
        elif event in ("import", "ctypes.dlopen"):
            _note(os.fsdecode(args[event == "import"]), is_code=event == "import")
    except (TypeError, ValueError, OSError):
        pass  # The call was given a descriptor, or no path that can be opened.


def _run_hidden_sitecustomize() -> None:
    """Runs the module that this one has hidden, if there is one."""
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


_run_hidden_sitecustomize()
sys.addaudithook(_audit)
