"""`ratecheck audit` on a small library, in which each class has one fault or none."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import ratecheck
from ratecheck import session

LIBRARY = """
import os
import torch


class _Descent(torch.optim.Optimizer):
    def __init__(self, params, lr=0.01, maximize=False):
        super().__init__(params, {"lr": lr, "maximize": maximize})

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is not None:
                    p.sub_(self.direction(-p.grad if group["maximize"] else p.grad, self.state[p]), alpha=group["lr"])


class Plain(_Descent):
    def direction(self, g, state):
        return g


class InPlace(_Descent):
    def direction(self, g, state):
        return g.tanh_()


class Normalised(_Descent):
    def direction(self, g, state):
        return g / g.norm()


class Forgetful(_Descent):
    def direction(self, g, state):
        self.calls = getattr(self, "calls", 0) + 1
        return g * (0.5 if self.calls > 40 else 1)


class Aliasing(_Descent):
    def direction(self, g, state):
        step, state["last"] = 2 * g - state.get("last", g), g
        return step


class Idle(Plain):
    def __init__(self, params, lr=0.01, smoothing=0.5):
        super().__init__(params, lr)
        self.smoothing = smoothing


class Lion(_Descent):
    def direction(self, g, state):
        return g.sign()


class Needy(Plain):
    def __init__(self, params, teacher):
        super().__init__(params)


class Fatal(_Descent):
    def direction(self, g, state):
        os._exit(3)


class TakesKwargs(torch.optim.Optimizer):
    def __init__(self, tensors, /, step_size=1e-6, momentum=0.9, start=5000, **kwargs):
        super().__init__(tensors, dict(lr=step_size, momentum=momentum, start=start))

    def momentum(self, group):
        return group["momentum"]

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in (p for p in group["params"] if p.grad is not None):
                state = self.state[p]
                state["t"] = state.get("t", 0) + 1
                state["m"] = self.momentum(group) * (state["t"] > group["start"]) * state.get("m", 0) + p.grad
                p -= group["lr"] * state["m"]


class LastGroup(TakesKwargs):
    def __init__(self, params, lr=0.01, momentum=0.9):
        super().__init__(params, lr, momentum, 0)

    def momentum(self, group):
        return self.param_groups[-1]["momentum"]


class Template(_Descent):
    def direction(self, g, state):
        raise NotImplementedError


class OnMatrices(Template):
    def __init__(self, net, lr=0.01):
        super().__init__(net.parameters(), lr)

    def direction(self, g, state):
        if g.ndim != 2: raise ValueError("only matrices")
        return g


class Standardised(_Descent):
    def direction(self, g, state):
        return g / (1 + g.std()) if g.ndim else g


class Sharing(_Descent):
    calls = []

    def direction(self, g, state):
        self.calls.append(None)
        return g * (1 + 1 / len(self.calls) ** 0.1)


class Worded(_Descent):
    def __init__(self, params, lr=0.01, norm="none"):
        super().__init__(params, lr)
        self.norm = norm

    def direction(self, g, state):
        return g / g.abs().max() if self.norm == "max" else g


class KeepsRate(Plain):
    def step(self, closure=None):
        for group in self.param_groups:
            group["lr"] = group.setdefault("first", group["lr"])
        super().step()


class Warm(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, opt, max_steps=100_000, warmup=5000, final_lr=0.0):
        self.steps, self.warmup, self.final = max_steps, warmup, final_lr
        super().__init__(opt)

    def rate(self, base):
        t = self.last_epoch
        left = max(0, self.steps - t) / (self.steps - self.warmup)
        return base * t / self.warmup if t < self.warmup else self.final + (base - self.final) * left

    def get_lr(self):
        return [self.rate(base) for base in self.base_lrs]


class FirstRate(Warm):
    def rate(self, base):
        return super().rate(self.base_lrs[0])


class RisingLR(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, total_steps, min_lr=0.0):
        self.total_steps, self.min_lr = total_steps, min_lr
        super().__init__(optimizer)

    def get_lr(self):
        return [self.min_lr + rate * (1 + self.last_epoch / self.total_steps) for rate in self.base_lrs]
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "small_library.py"
    path.write_text(LIBRARY)
    return path


@pytest.fixture(scope="module")
def findings(library):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(library.parent)
        status, output, _ = session.run_apart(["audit", "small_library", "--json", "--workers", "1"])
    assert status == 2
    return json.loads(output)["findings"]


def test_each_fault_is_found_in_its_own_class_and_no_other(findings):
    refuted = {f"{one['subject']}/{one['check']}/{one['id']}" for one in findings if one["verdict"] == "refuted"}
    assert refuted == {
        "Aliasing/state/gradient-alias",
        "FirstRate/group/lr",
        "Forgetful/state/resume",
        "Idle/setting/smoothing",
        "KeepsRate/setting/later-rate",
        "LastGroup/group/momentum",
        "Lion/reference/reference",
        "Normalised/numerical-edge/zero-gradients",
        "RisingLR/schedule/ends",
        "Sharing/state/repeat",
        "Standardised/numerical-edge/side-of-one",
        "Worded/numerical-edge/norm=max",
    }
    holding = {one["subject"] for one in findings if one["id"] in ("descends", "ends") and one["verdict"] == "holds"}
    assert holding >= {"TakesKwargs", "OnMatrices", "Warm"}
    assert "Template" not in {one["subject"] for one in findings}
    assert {one["subject"]: one["identity"] for one in findings if "identity" in one}["Plain"] == "sgd"
    assert {one["subject"] for one in findings if "note" in one} == {"InPlace"}


def test_a_class_that_cannot_be_run_is_named_and_is_no_pass(findings):
    assert {one["subject"] for one in findings if one.get("error")} == {"Fatal"}
    needy = [one for one in findings if one["subject"] == "Needy"]
    assert {one["verdict"] for one in needy} == {"inconclusive", "skipped"}
    assert "teacher" in needy[0]["details"][0]


def test_each_script_shows_its_fault_without_ratecheck(findings, library):
    scripts = [one["script"] for one in findings if one["verdict"] == "refuted"]
    assert not any("ratecheck" in script for script in scripts)
    runner = "import json, sys\nfor text in json.load(sys.stdin):\n"
    runner += " try: exec(text, {})\n except AssertionError: print('shown')"
    ended = subprocess.run(
        [sys.executable, "-c", runner], input=json.dumps(scripts), cwd=library.parent, capture_output=True, text=True
    )
    assert ended.stdout.split() == ["shown"] * len(scripts), ended.stderr


def test_a_package_is_searched_past_a_submodule_that_does_not_import(tmp_path, monkeypatch):
    schedule = "import optax\ndef ramp(peak_value):\n return optax.linear_schedule(peak_value, 0, 9)\n"
    loss = "def loss(x):\n return optax.l2_loss(x)\n"
    files = {"__init__": "", "a": schedule + loss, "b": schedule, "fused": "import no_such_kernel"}
    (tmp_path / "package").mkdir()
    for name, text in files.items():
        (tmp_path / "package" / f"{name}.py").write_text(text)
    monkeypatch.chdir(tmp_path)
    status, output, _ = session.run_apart(["audit", "package", "--json", "--workers", "1"])
    driven = {one["subject"]: one for one in json.loads(output)["findings"] if one["check"] == "driven"}
    verdicts = {name: one["verdict"] for name, one in driven.items()}
    assert (status, verdicts) == (1, {"ramp": "holds", "package.b.ramp": "holds", "package.fused": "inconclusive"})
    assert "no_such_kernel" in driven["package.fused"]["details"][0]


@pytest.mark.parametrize(
    ("target", "words"), [("no_such_library", "no module named no_such_library"), ("json", "json has no optimizer")]
)
def test_a_target_with_nothing_to_audit_is_named(target, words):
    with pytest.raises(ratecheck.InputError, match=words):
        ratecheck.audit(target)


def test_the_tests_of_a_library_keep_to_the_options_given(library, tmp_path):
    baseline = tmp_path / "audit.json"
    test = ratecheck.audit_tests(library, baseline, subject="Plain", update=True)
    assert test.pytestmark[0].args == ("name", ["Plain"])
    test("Plain", SimpleNamespace(session=SimpleNamespace(items=[])))
    assert '"Plain"' in baseline.read_text()
