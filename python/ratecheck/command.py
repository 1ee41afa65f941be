"""Finds the ratecheck command on this machine. Nothing is ever downloaded."""

import os
import shutil
from pathlib import Path

from .subject import InputError

_HERE = Path(__file__).resolve().parent
BUNDLED = _HERE / "_command" / "dist" / "cli.js"


def _candidates():
    # The project's own npm package comes first, so that JavaScript and Python tests run the same version.
    for folder in (Path.cwd(), *Path.cwd().parents):
        yield folder / "node_modules" / "ratecheck" / "dist" / "cli.js"
    yield BUNDLED
    if _HERE.parent.name == "python":  # This client is in the npm package, or in a clone of the repository.
        yield _HERE.parents[1] / "dist" / "cli.js"
    if installed := shutil.which("ratecheck"):
        yield Path(installed).resolve()
        yield Path(installed).parent / "node_modules" / "ratecheck" / "dist" / "cli.js"


def find_command():
    """The program and first argument that run ratecheck."""
    node = shutil.which("node")
    if node is None:
        raise InputError("ratecheck runs its checks in Node.js 20.13 or later, and there is no node on the PATH.")
    if named := os.environ.get("RATECHECK_CLI"):
        if not os.path.isfile(named):
            raise InputError(f"RATECHECK_CLI names {named}, which is not a file.")
        return [node, named]
    for script in _candidates():
        if script.suffix == ".js" and script.is_file():
            return [node, str(script)]
    raise InputError(
        "The ratecheck command was not found. Run `npm ci` in a clone of the repository and `pip install` its python "
        "folder again, which builds the command in; or install the npm package; or set RATECHECK_CLI to a dist/cli.js."
    )
