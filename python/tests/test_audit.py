"""`ratecheck audit` on a small library, in which each class has one fault or none."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import ratecheck
from ratecheck import session

LIBRARY = """
import itertools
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


class _Heavy(torch.optim.Optimizer):
    def __init__(self, params, lr=0.01, weight_decay=0.0):
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})

    def tensors(self, group):
        return [p for p in group["params"] if p.grad is not None]

    def gradient(self, p, group):
        return p.grad + group["weight_decay"] * p

    def owner(self, p, group):
        return p

    def evaluate(self, closure):
        with torch.enable_grad():
            return closure()

    @torch.no_grad()
    def step(self, closure=None):
        loss = closure and self.evaluate(lambda: closure())
        for group in self.param_groups:
            for p in self.tensors(group):
                g, state = self.gradient(p, group), self.state[self.owner(p, group)]
                state["m"] = 0.5 * state.get("m", 0) + g
                p -= group["lr"] * (g + state["m"]).tanh()
        return loss


class RateOutside(torch.optim.Optimizer):
    def __init__(self, params, lr=0.01, momentum=0.9):
        super().__init__(params, {"lr": lr, "momentum": momentum})

    def inside(self, rate):
        return 1

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            for p in (p for p in group["params"] if p.grad is not None):
                state, inside = self.state[p], self.inside(group["lr"])
                state["v"] = group["momentum"] * state.get("v", 0) + inside * p.grad
                p -= group["lr"] / (inside or 1) * state["v"]


class RateInside(RateOutside):
    def inside(self, rate):
        return rate


class RateSplit(RateOutside):
    def inside(self, rate):
        return rate**0.5


class Clipped(_Heavy):
    def gradient(self, p, group):
        norm = sum(q.grad.double().square().sum().item() for q in self.tensors(group)) ** 0.5
        return p.grad / max(1, norm) + group["weight_decay"] * p


class Noisy(_Heavy):
    def gradient(self, p, group):
        return super().gradient(p, group) + 0.1 * torch.randn_like(p)


class Centred(_Heavy):
    def gradient(self, p, group):
        return super().gradient(p, group) - 0.1 * torch.cat([q.grad.flatten() for q in self.tensors(group)]).mean()


class ByShape(Clipped):
    def owner(self, p, group):
        return next(q for q in group["params"] if q.shape == p.shape)


class Breaks(_Heavy):
    def tensors(self, group):
        return itertools.takewhile(lambda p: p.grad is not None, group["params"])


class DecaysFrozen(_Heavy):
    def tensors(self, group):
        for p in group["params"]:
            p *= 1 - group["lr"] * group["weight_decay"]
        return super().tensors(group)


class Grows(_Heavy):
    def gradient(self, p, group):
        return p.grad - group["weight_decay"] * p


class NoGraph(_Heavy):
    def evaluate(self, closure):
        return closure()


class HalfLife(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, half_life=10_000, min_lr=0.0):
        self.half_life, self.min_lr = half_life, min_lr
        super().__init__(optimizer)

    def get_lr(self):
        share = 0.5 ** (self.last_epoch / self.half_life)
        return [self.min_lr + (base - self.min_lr) * share for base in self.base_lrs]


class NoFloor(HalfLife):
    def get_lr(self):
        return [base * 0.5 ** (self.last_epoch / self.half_life) for base in self.base_lrs]


class Saw(torch.optim.lr_scheduler.LRScheduler):
    def __init__(self, optimizer, min_lr_ratio=0.1):
        self.min_lr_ratio = min_lr_ratio
        super().__init__(optimizer)

    def share(self, t):
        return t / 2 if t < 2 else max(self.min_lr_ratio, 2 / t)

    def get_lr(self):
        return [base * self.share(self.last_epoch % 10) for base in self.base_lrs]


class DeepSaw(Saw):
    def share(self, t):
        return t / 2 if t < 2 else 2 / t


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
        "Breaks/state/frozen-tensor",
        "ByShape/state/equal-shapes",
        "DecaysFrozen/state/frozen-tensor",
        "DeepSaw/schedule/floor",
        "FirstRate/group/lr",
        "Forgetful/state/resume",
        "Grows/setting/decay-direction",
        "Idle/setting/smoothing",
        "KeepsRate/setting/later-rate",
        "LastGroup/group/momentum",
        "Lion/reference/reference",
        "NoFloor/schedule/floor",
        "NoGraph/setting/closure",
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


def test_forms_that_agree_at_a_constant_rate_are_told_apart(findings):
    names = {one["subject"]: one["identity"] for one in findings if "identity" in one}
    forms = [names[form] for form in ("RateOutside", "RateInside", "RateSplit")]
    assert forms == ["momentum (pytorch)", "momentum", "near momentum"]


def test_a_rule_that_couples_its_tensors_or_draws_noise_is_not_faulted_for_it(findings):
    verdicts = {(one["subject"], one["id"]): one["verdict"] for one in findings}
    trials = ("equal-shapes", "frozen-tensor", "decay-direction", "closure")
    sound = ("Clipped", "Noisy", "Centred")
    unproved = {(name, trial) for name in sound for trial in trials if verdicts[name, trial] != "holds"}
    assert unproved == {("Centred", "equal-shapes")}
    assert verdicts["HalfLife", "floor"] == verdicts["Saw", "floor"] == "holds"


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
    runner += "\n except RuntimeError as error: print('shown' if 'require grad' in str(error) else error)"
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
