"""Finds the package that a subject file belongs to, so that its relative imports work."""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

_ROOT = "ratecheck_root"


def _own_name(folder: Path) -> str | None:
    """The name of a regular package, unless that name imports something else. Its absolute imports then work too."""
    root = folder
    while root.name.isidentifier() and (root / "__init__.py").exists():
        root = root.parent
    names = folder.relative_to(root).parts
    if not names or names[0] in sys.modules:
        return None
    sys.path.append(str(root))
    spec = PathFinder.find_spec(names[0])
    return ".".join(names) if spec and spec.origin == str(root / names[0] / "__init__.py") else None


def _name_under_root(folder: Path) -> str:
    """A name for any folder, below a made-up package that stands as far up as a dotted name can reach."""
    root = folder
    while root.name and "." not in root.name and os.access(root.parent, os.R_OK):
        root = root.parent
    sys.modules[_ROOT] = ModuleType(_ROOT)
    sys.modules[_ROOT].__path__ = [str(root)]
    return ".".join([_ROOT, *folder.relative_to(root).parts])


def package_of(file: str) -> str:
    """Nothing of the package is run until the file imports from it."""
    folder = Path(file).parent
    return _own_name(folder) or _name_under_root(folder)
