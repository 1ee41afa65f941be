"""The subjects of examples/python, in one interpreter, so that each library is imported and compiled for once."""

import runpy
from pathlib import Path

import pytest

import ratecheck

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"
RULES = "sgd momentum nesterov-momentum adagrad adadelta rmsprop adam amsgrad adamw adamax nadam".split()
SCHEDULES = (
    "step-decay exponential-decay polynomial-decay cosine-annealing cosine-restarts warmup cyclical one-cycle "
    "reduce-on-plateau"
).split()


@pytest.mark.parametrize(
    ("name", "convention", "algorithms"),
    [
        ("pytorch_optimizers", "pytorch", RULES),
        ("keras_optimizers", "keras", RULES),
        ("optax_optimizers", "optax", RULES),
        ("pytorch_schedulers", "pytorch", SCHEDULES),
    ],
)
def test_they_pass_and_each_is_identified(name, convention, algorithms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # As in serve.py, PyTorch need not label each step for a profiler that is not running.
    monkeypatch.setattr("torch.autograd.profiler.record_function.__enter__", lambda self: self)
    monkeypatch.setattr("torch.autograd.profiler.record_function.__exit__", lambda *_: None)
    subjects = runpy.run_path(str(EXAMPLES / f"{name}.py"))["subjects"]
    # Identifying makes the long run, so checking need not.
    ratecheck.check(subjects, only=["trajectory", "invariance", "state", "numerical-edge"], steps=20)
    found = ratecheck.identify(subjects)["subjects"]
    assert [(one["like"], convention in one["conventions"]) for one in found] == [(like, True) for like in algorithms]
