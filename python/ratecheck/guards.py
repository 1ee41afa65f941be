"""Keeps a subject that runs in a test's own process from holding up or ending that process."""

import contextlib
import ctypes
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn


class Abandoned(BaseException):
    """Raised inside a subject that is still running when the command has given up on it."""


@contextlib.contextmanager
def interruptible() -> Iterator[Callable[[], object]]:
    """Gives a function with which another thread can raise `Abandoned` in this one."""
    thread = threading.get_ident()
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "pthread_kill"):
        # This ends a loop, but only a signal also ends a wait.
        yield lambda: ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Abandoned))
        return

    def abandon(*_: object) -> NoReturn:
        raise Abandoned

    earlier = signal.signal(signal.SIGUSR2, abandon)
    try:
        yield lambda: signal.pthread_kill(thread, signal.SIGUSR2)
    finally:
        signal.signal(signal.SIGUSR2, earlier or signal.SIG_DFL)


@contextlib.contextmanager
def exits_trapped() -> Iterator[None]:
    """Makes `os._exit` and `os.abort` raise in this thread. Other threads and forked children may still use them."""
    caller = (os.getpid(), threading.get_ident())
    originals = {name: getattr(os, name) for name in ("_exit", "abort")}

    def trapped(name: str) -> Callable[..., object]:
        def call(*status: int) -> object:
            if (os.getpid(), threading.get_ident()) != caller:
                return originals[name](*status)
            raise SystemExit(f"it called os.{name}, but a subject may not end the run")

        return call

    vars(os).update({name: trapped(name) for name in originals})
    try:
        yield
    finally:
        vars(os).update(originals)
