"""Started by the ratecheck command as `python serve.py subjects.py`, to serve the subjects of that file.

With `--discover target`, it serves the optimizers that it finds in a module, class or file.
"""

import atexit
import contextlib
import gc
import os
import sys
import types
from importlib.machinery import ModuleSpec


def take_pipes():
    """Keeps standard input and output for the protocol. Whatever is printed, even by C code, goes to standard error."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    if sys.platform == "linux":
        import fcntl

        # A large vector then crosses in one piece, and not in pieces of 64 KB. The system may limit the size.
        with contextlib.suppress(OSError):
            for pipe in (reader, writer):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    return reader, writer


def load(path):
    """Runs the file under a name other than `__main__`, with its folder and the current one importable."""
    from ratecheck.packages import package_of

    sys.path[0:1] = [os.path.dirname(path), os.getcwd()]
    sys.argv[:] = [path]
    module = sys.modules["ratecheck_target"] = types.ModuleType("ratecheck_target")
    module.__file__ = path
    module.__spec__ = ModuleSpec(f"{package_of(path)}.{module.__name__}", None, origin=path)
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec")
    # Importing a large library makes a million objects that live for ever; collecting among them is wasted.
    gc.disable()
    exec(code, vars(module))
    gc.freeze()
    gc.enable()
    return module


def subjects_of(arguments):
    from ratecheck.discovery.members import discover
    from ratecheck.subject import declared_in

    subjects = discover(arguments[1], load) if arguments[0] == "--discover" else declared_in(load(arguments[0]))
    if profiler := sys.modules.get("torch.autograd.profiler"):
        # PyTorch labels every step for a profiler that is not running, which on small tensors is a quarter of its cost.
        profiler.record_function.__enter__ = lambda self: self
        profiler.record_function.__exit__ = lambda *_: None
    return subjects


def main():
    reader, writer = take_pipes()
    try:
        from ratecheck.server import Server
    except ModuleNotFoundError as error:
        sys.exit(f"ratecheck needs NumPy, and {sys.executable} has no module named {error.name}.")
    # This runs after every other exit handler. Tearing down a large library would take half a second more.
    served = []
    atexit.register(lambda: served and os._exit(0))
    Server(lambda: subjects_of(sys.argv[1:]), reader, writer).serve()
    served.append(True)


if __name__ == "__main__":
    main()
