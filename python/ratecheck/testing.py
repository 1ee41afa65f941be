"""The commands as functions, for pytest or any other test runner."""

import json
import os
import re
import sys
from pathlib import Path
from urllib.parse import quote

from . import session
from .subject import InputError, listed


class Refuted(AssertionError):
    """A check failed, or the subject has changed since its baseline."""


def flags_of(options):
    for key, value in options.items():
        flag = f"--{key.strip('_').replace('_', '-')}"
        if value is True:
            yield flag
        elif isinstance(value, dict):
            yield f"{flag}={json.dumps(value)}"
        elif isinstance(value, (list, tuple)):
            yield f"{flag}={','.join(map(str, value))}"
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def _in_python_terms(report):
    report = re.sub(r"npx ratecheck replay ['\"]?(.+?\.json)['\"]? .*", r'ratecheck.replay(r"\1", subject)', report)
    report = re.sub(r"command with --subject '?(.+?)'? --only (\S+)", r'call with subject="\1", only="\2"', report)
    report = report.replace("--verbose lists", "verbose=True lists")
    report = report.replace('a baseline with "ratecheck gate --update"', "a baseline with ratecheck.gate(subject)")
    return report.replace("with --update", "by running the test with RATECHECK_UPDATE=1").strip()


def wants_update(update):
    return update or os.environ.get("RATECHECK_UPDATE", "") not in ("", "0", "false")


def _is_path(subjects):
    return isinstance(subjects, (str, os.PathLike))


def _outcome(command, subjects, options):
    """A file is run as the command runs it, in other processes. Subjects that are given run in this one."""
    if _is_path(subjects):
        return session.run_apart([*command, *flags_of(options), "--", os.fspath(subjects)])
    return session.run([*command, session.TARGET, *flags_of(options)], listed(subjects))


def _run(command, subjects, options):
    __tracebackhide__ = True
    status, output, errors = _outcome(command, subjects, options)
    if status == 0:
        return _in_python_terms(output)
    report = _in_python_terms(f"{output}\n{errors}")
    if status != 1 or not output:
        raise InputError(report or f"The ratecheck command ended with status {status}.")
    # What holds is printed first, and would push the failure out of pytest's summary.
    raise Refuted(re.sub(r"\A(?:[✓-] .*\n(?:  .*\n)*)+\n", "", report))


def _data(command, subjects, options):
    __tracebackhide__ = True
    status, output, errors = _outcome([command, "--json"], subjects, options)
    if status not in (0, 1) or not output:
        raise InputError(errors.strip())
    return json.loads(output)


def check(subject, **options):
    """Runs every check that applies to a subject, a list or a file of them, and raises `Refuted` unless all hold.

    Options are the flags of `ratecheck check`, such as `seed=3` or `class_="smooth-convex", bound="L R^2 / t"`.
    Returns the report.
    """
    __tracebackhide__ = True
    return _run(["check"], subject, options)


def gate(subject, baseline=None, update=False, **options):
    """`check`, and a comparison with a committed baseline. `update=True` or RATECHECK_UPDATE=1 records a new one.

    The default baseline is `<name>.baseline.json`, beside the file that calls this. For a path it is beside that file.
    """
    __tracebackhide__ = True
    if baseline is None and not _is_path(subject):
        name = quote(str(listed(subject)[0].get("name")), safe="")
        baseline = Path(sys._getframe(1).f_globals.get("__file__", "")).parent / f"{name}.baseline.json"
    return _run(["gate"], subject, {"baseline": baseline, "update": wants_update(update), **options})


def identify(subject, **options):
    """What the code really is, as a dict with `like`, `conventions` and `hyper`."""
    __tracebackhide__ = True
    return _data("identify", subject, options)


def worst_case(subject, **options):
    """The worst case on `class_` after `steps`, as a dict. Its `upper` is proved, and a real run reaches its `lower`.

    With `steps="all"` it has a proved linear rate instead, as `factor` and `constant`.
    """
    __tracebackhide__ = True
    worst = _data("worst-case", subject, options)
    # JSON has no infinity.
    return {**worst, **{key: float("inf") for key in ("lower", "upper") if worst.get(key, 0) is None}}


def replay(file, subject, **options):
    """Runs a saved counterexample again, and raises `Refuted` if it still is one."""
    __tracebackhide__ = True
    return _run(["replay", os.fspath(file)], subject, options)
