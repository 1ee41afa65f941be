"""Runs the ratecheck command on subjects that live in this process, and so may be closures made inside a test."""

import contextlib
import hmac
import json
import os
import secrets
import socket
import subprocess
import sys
import threading

from .adapters.generators import Generators
from .command import find_command
from .guards import Abandoned, exits_trapped, interruptible
from .server import Server

POLL_SECONDS = 0.1
# The command needs a `.py` target, but reads its subjects from us.
TARGET = __file__


def _accept(listener, token, finished):
    """The command's connection, known by its token; or None if it ended without making one."""
    listener.settimeout(POLL_SECONDS)
    while not finished.is_set():
        try:
            connection, _ = listener.accept()
        except socket.timeout:
            continue
        try:
            connection.settimeout(5)
            if hmac.compare_digest(connection.recv(len(token) + 1), f"{token}\n".encode()):
                connection.settimeout(None)
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return connection
        except OSError:
            pass
        connection.close()
    return None


@contextlib.contextmanager
def _streams(connection):
    """The command's named pipes if it sends their paths, since it can block on those; or else the connection."""
    with connection.makefile("rb") as reader, connection.makefile("wb") as writer:
        if not reader.peek(1).startswith(b"["):
            yield reader, writer
            return
        calls, answers = json.loads(reader.readline())
        with open(calls, "rb") as pipe_reader, open(answers, "wb") as pipe_writer:
            connection.sendall(b"opened\n")
            yield pipe_reader, pipe_writer


def run_apart(arguments):
    """As `run`, for a target that the command loads itself, by default with this interpreter."""
    environment = {"RATECHECK_PYTHON": sys.executable, **os.environ}
    environment.pop("RATECHECK_CLIENT", None)
    command = [*find_command(), *arguments]
    ended = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    return ended.returncode, ended.stdout, ended.stderr


def run(arguments, subjects):
    """The exit status, standard output and standard error of `ratecheck <arguments>`."""
    token = secrets.token_hex(16)
    with socket.create_server(("127.0.0.1", 0)) as listener, interruptible() as interrupt:
        process = subprocess.Popen(
            [*find_command(), *arguments],
            env={**os.environ, "RATECHECK_CLIENT": f"{listener.getsockname()[1]}:{token}:pipes"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        output, finished, served = [], threading.Event(), threading.Event()

        def watch():
            output.extend(process.communicate())
            finished.set()
            if not served.wait(1):
                interrupt()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            if connection := _accept(listener, token, finished):
                with connection, _streams(connection) as (reader, writer), exits_trapped():
                    Server(lambda: subjects, reader, writer).serve()
        except (Abandoned, ConnectionError):
            pass
        except BaseException:
            process.kill()
            raise
        finally:
            served.set()
            watcher.join()
            Generators.give_back()
    return process.returncode, *output
