"""`check` and the other commands, on subjects that exist only inside a test."""

import os
import re
import time

import numpy as np
import pytest

import ratecheck


def descent(share=1.0, **fields):
    def method(x, f, known):
        while True:
            print("a step")
            x = x - share * f.gradient(x) / known.L
            yield x

    return ratecheck.Subject(name="descent", method=method, **fields)


def momentum(step):
    def create(hyper, sizes):
        state = {"v": np.zeros(sum(sizes))}
        return lambda x, g, rate: step(x, g, rate, hyper.momentum, state)

    return {"name": "momentum", "like": "momentum", "create": create}


BOUND = {"class_": "smooth-convex", "bound": "L R^2 / (4 t + 2)"}


def test_a_false_claim_raises_the_failure_and_replays():
    with pytest.raises(ratecheck.Refuted, match=r"^✗ descent   bound .*\n  Broken at step 1") as failure:
        ratecheck.check(descent(2.5), **BOUND)
    [file] = re.findall(r'Replay: ratecheck.replay\(r"(.*)", subject\)', str(failure.value))
    with pytest.raises(AssertionError):
        ratecheck.replay(file, descent(2.5))
    assert "✓" in ratecheck.replay(file, descent())


def test_a_subject_compared_with_nothing_does_not_pass():
    with pytest.raises(ratecheck.InputError, match="Nothing was checked"):
        ratecheck.check(descent())


def test_like_may_be_another_subject():
    ratecheck.check(descent(like=descent()))
    with pytest.raises(ratecheck.Refuted, match="follows descent step by step"):
        ratecheck.check(descent(0.999, like=descent()))


def test_the_gate_holds_a_subject_to_its_baseline_until_a_change_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setitem(globals(), "__file__", str(tmp_path / "tests" / "test_mine.py"))
    baseline = tmp_path / "tests" / "descent.baseline.json"
    with pytest.raises(ratecheck.InputError, match="There is no baseline.*RATECHECK_UPDATE=1"):
        ratecheck.gate(descent())
    ratecheck.gate(descent(), update=True)
    recorded = baseline.read_text(encoding="utf-8")
    ratecheck.gate(descent())
    with pytest.raises(ratecheck.Refuted, match="(?s)Regressed.*RATECHECK_UPDATE=1"):
        ratecheck.gate(descent(0.5))
    assert baseline.read_text(encoding="utf-8") == recorded
    monkeypatch.setenv("RATECHECK_UPDATE", "1")
    ratecheck.gate(descent(0.5))
    assert baseline.read_text(encoding="utf-8") != recorded


def test_identify():
    assert ratecheck.identify(descent())["like"] == "gd"


def test_a_problem_of_ones_own_is_evaluated_here():
    seen = []
    bowl = {"name": "bowl", "class": "smooth-convex", "L": 1, "x0": np.ones(2), "minimizer": [0, 0]}
    bowl.update(value=lambda x: x @ x / 2, gradient=lambda x: seen.append(x) or x)
    ratecheck.check(descent(0.9, problems=[bowl]), class_="smooth-convex", bound="L R^2 / t", runs=2, steps=8)
    assert any(np.allclose(x, 0.1) for x in seen)


def keeps_the_gradient(x, g, rate, beta, state):
    state["v"] = beta * state["v"] + state.get("g", 0)
    state["g"] = g
    x -= rate * (beta * state["v"] + g)


def overwrites_the_gradient(x, g, rate, beta, state):
    g += beta * state["v"]
    state["v"] = g.copy()
    x -= rate * g


def returns_the_point(x, g, rate, beta, state):
    return x - rate * g


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        (keeps_the_gradient, ratecheck.Refuted, "keeps g without copying"),
        (overwrites_the_gradient, ratecheck.Refuted, "overwrites the gradient"),
        (returns_the_point, ratecheck.InputError, "Change x in place"),
    ],
)
def test_misuse_of_arrays_shows_across_the_pipe(step, error, message):
    with pytest.raises(error, match=message):
        ratecheck.check(momentum(step), only=["state"])


@pytest.mark.parametrize(
    "step",
    [
        lambda x, g, lr=0.01: np.subtract(x, lr * g, out=x),
        lambda x, g, learning_rate=0.01: np.subtract(x, learning_rate * g, out=x),
    ],
)
def test_a_rate_that_has_a_default_is_still_given(step):
    assert "follows sgd" in ratecheck.check({"name": "s", "like": "sgd", "create": lambda: step}, only=["trajectory"])


def test_an_exception_shows_where_it_was_raised():
    with pytest.raises(ratecheck.InputError, match=r"(?s)learning_rate was not given.*test_testing.py"):
        ratecheck.check({"name": "s", "like": "warmup", "schedule": lambda h: lambda t: h.learning_rate})


def test_a_real_hyperparameter_is_a_float_even_when_whole():
    seen = set()

    def schedule(h):
        seen.add((type(h.learningRate), type(h.steps)))
        return lambda t: h.learningRate * h.factor ** (t // h.steps)

    ratecheck.check({"name": "s", "like": "step-decay", "hyper": {"learningRate": 1}, "schedule": schedule})
    assert seen == {(float, int)}


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("misdeed", "message"),
    [(spin, "did not finish"), (lambda: time.sleep(600), "did not finish"), (lambda: os._exit(0), "called os._exit")],
)
def test_a_subject_that_hangs_or_exits_fails_the_test(misdeed, message):
    with pytest.raises(ratecheck.InputError, match=message):
        ratecheck.check({"name": "s", "like": "gd", "solve": lambda x: misdeed()}, timeout=0.5)


def test_a_bad_option_is_an_error():
    with pytest.raises(ratecheck.InputError, match="unknown option"):
        ratecheck.check(descent(), sead=1)


def test_without_node_the_message_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ratecheck.InputError, match="no node on the PATH"):
        ratecheck.check(descent())


@pytest.mark.parametrize(
    ("misdeed", "message"), [("os._exit(0)", "exited with status 0"), ("time.sleep(999)", "did not finish")]
)
def test_a_file_runs_apart_and_cannot_end_or_hold_up_the_test(tmp_path, misdeed, message):
    source = "import os, time\ndef step(x, g, rate):\n    {}\nsubject = dict(name='s', like='sgd', create=lambda: step)"
    path = tmp_path / "mine.py"
    path.write_text(source.format("x -= rate * g"))
    assert "follows sgd" in ratecheck.check(path, only=["trajectory"])
    path.write_text(source.format(misdeed))
    with pytest.raises(ratecheck.InputError, match=message):
        ratecheck.check("mine.py", only=["trajectory"], timeout=1)
