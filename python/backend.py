"""Builds the wheel: the client, with the ratecheck command bundled in, so that `pip install` and Node are enough."""

import base64
import hashlib
import json
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PACKAGE = json.loads((ROOT / "package.json").read_text(encoding="utf-8"))
METADATA = f"""Metadata-Version: 2.1
Name: ratecheck
Version: {PACKAGE["version"]}
Summary: {PACKAGE["description"]}
License: {PACKAGE["license"]}
Requires-Python: >=3.10
Requires-Dist: numpy
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: ratecheck\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _bundle(scratch):
    """The command's files. A clone with no node_modules gets the lock file's packages, in a scratch folder."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if node is None or npm is None:
        raise SystemExit("Building ratecheck needs Node.js 20.13 or later, with npm, on the PATH.")
    root = ROOT
    if not (root / "node_modules" / "esbuild").exists():
        root = scratch / "clone"
        for folder in ("src", "python", "scripts"):
            shutil.copytree(ROOT / folder, root / folder)
        for file in ("package.json", "package-lock.json"):
            shutil.copy(ROOT / file, root)
        subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=root, check=True)
    out = scratch / "command"
    subprocess.run([node, str(root / "python" / "bundle.mjs"), str(out)], cwd=root, check=True)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def _write_wheel(folder, files):
    stem = f"ratecheck-{PACKAGE['version']}"
    info = f"{stem}.dist-info"
    files = {**files, f"{info}/METADATA": METADATA.encode(), f"{info}/WHEEL": WHEEL.encode()}
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    for name, data in list(files.items()):
        if name.endswith("/THIRD-PARTY-LICENSES.txt"):
            files[f"{info}/THIRD-PARTY-LICENSES.txt"] = data
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    name = f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(Path(folder) / name, "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, data in files.items():
            wheel.writestr(path, data)
    return name


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    files = {path.relative_to(HERE).as_posix(): path.read_bytes() for path in (HERE / "ratecheck").rglob("*.py")}
    # The npm package has no sources to bundle. A client installed from it finds the command in node_modules.
    if (ROOT / "src").exists():
        with tempfile.TemporaryDirectory() as scratch:
            command = _bundle(Path(scratch))
        command.update({f"python/{name}": data for name, data in files.items()})
        command["python/serve.py"] = (HERE / "serve.py").read_bytes()
        files.update({f"ratecheck/_command/{name}": data for name, data in command.items()})
    return _write_wheel(wheel_directory, files)


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    return _write_wheel(wheel_directory, {"ratecheck.pth": f"{HERE}\n".encode()})
