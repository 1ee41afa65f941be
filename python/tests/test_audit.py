"""`ratecheck audit` on a small library, in which each class has one fault or none."""

import json
import subprocess
import sys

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
        "Forgetful/state/resume",
        "Idle/setting/smoothing",
        "Lion/reference/reference",
        "Normalised/numerical-edge/zero-gradients",
        "RisingLR/schedule/ends",
    }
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


@pytest.mark.parametrize(
    ("target", "words"), [("no_such_library", "no module named no_such_library"), ("json", "json has no PyTorch")]
)
def test_a_target_with_nothing_to_audit_is_named(target, words):
    with pytest.raises(ratecheck.InputError, match=words):
        ratecheck.audit(target)
