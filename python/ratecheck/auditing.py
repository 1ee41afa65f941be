"""`ratecheck audit` as a function, and as one pytest test for each class."""

import functools
import json
import os
import warnings
from collections.abc import Callable
from typing import Any

from . import session
from .subject import InputError
from .testing import Refuted, flags_of, wants_update

# With more classes than this selected, one run of all of them is quicker than starting Python for each.
_FEW = 3


def _name_of(target: Any) -> str:
    """A module or class may be given itself, as well as by its name or its file's path."""
    if isinstance(target, (str, os.PathLike)):
        return os.fspath(target)
    if hasattr(target, "__qualname__") and target.__qualname__.isidentifier() and target.__module__ != "__main__":
        return f"{target.__module__}:{target.__qualname__}"
    if hasattr(target, "__spec__"):
        return target.__name__
    raise InputError(f"expected a module, a class at the top of one, or a name or path, but got {target!r:.80}")


def _run(target: Any, options: dict[str, Any]) -> tuple[int, str]:
    status, output, errors = session.run_apart(["audit", *flags_of(options), "--", _name_of(target)])
    if not output or (status == 2 and errors.startswith("error: ")):
        raise InputError(errors.strip() or f"The ratecheck command ended with status {status}.")
    return status, output


def audit(target: Any, baseline: Any = None, update: bool = False, **options: Any) -> str:
    """Audits a module, class or file, and raises `Refuted` if anything is found that the baseline does not know of.

    Options are the flags of `ratecheck audit`. `update=True` or RATECHECK_UPDATE=1 records the baseline.
    Returns the report.
    """
    __tracebackhide__ = True
    status, report = _run(target, {"baseline": baseline, "update": wants_update(update), **options})
    if status != 0:
        raise (Refuted if status == 1 else InputError)(report.strip())
    return report


def _explained(finding: dict[str, Any]) -> str:
    script = ["This script shows it:", finding["script"]] if "script" in finding else []
    return "\n".join([f"{finding['check']}/{finding['id']}: {finding['statement']}", *finding["details"], *script])


def audit_tests(target: Any, baseline: Any = None, **options: Any) -> Callable[..., None]:
    """A pytest test for each class: `test_optimizers = ratecheck.audit_tests("timm.optim")`."""
    import pytest

    update = wants_update(options.pop("update", False))
    listed = json.loads(_run(target, {**options, "baseline": baseline, "list": True, "json": True})[1])
    only = options.get("subject")

    @functools.cache
    def findings(subject: str | None) -> list[dict[str, Any]]:
        flags = {"baseline": baseline, "update": update, "json": True}
        return json.loads(_run(target, {**options, **flags, "subject": subject or only})[1])["findings"]

    @pytest.mark.parametrize("name", [only] if only else listed["subjects"] + listed["gone"])
    def test(name: str, request: Any) -> None:
        selected = sum(getattr(item, "function", None) is test for item in request.session.items)
        # Each of pytest-xdist's workers is told of all the tests, and runs only some.
        is_apart = selected <= _FEW or "PYTEST_XDIST_WORKER" in os.environ
        own = [finding for finding in findings(name if is_apart else None) if finding["subject"] == name]
        faults = [finding for finding in own if finding["verdict"] in ("refuted", "inconclusive")]
        for stale in (finding for finding in own if finding.get("known") and finding not in faults):
            message = f"{name}/{stale['check']}/{stale['id']} is no longer found, so the baseline need not list it"
            warnings.warn(message, stacklevel=1)
        if new := [finding for finding in faults if not finding.get("known")]:
            pytest.fail("\n\n".join(map(_explained, new)), pytrace=False)
        if faults:
            pytest.xfail("known: " + ", ".join(f"{finding['check']}/{finding['id']}" for finding in faults))

    return test
