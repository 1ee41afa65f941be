"""Methods on operators and on sums of parts, whose worst cases are known in closed form."""

import itertools
import re

import numpy as np
import pytest

import ratecheck

HALPERN = {"class_": "nonexpansive", "bound": "4 R^2 / (t + 1)^2"}


def halpern(offset=2, point=np.asarray, answer=np.asarray, weight=float):
    def method(x0, f):
        x = x0 = point(x0)
        for t in itertools.count():
            share = weight(1 / (t + offset))
            x = share * x0 + (1 - share) * answer(f.operator(x))
            yield x

    return {"name": "halpern", "method": method}


def frank_wolfe(x, f, known):
    assert type(known.diameter) is float
    for t in itertools.count():
        x = x + 2 / (t + 2) * (f.linear_minimizer(f.gradient(x)) - x)
        yield x


def line_search(x, f):
    while True:
        x = f.minimize_along(x, [f.gradient(x)])
        yield x


def library_loop(w, f, callback):
    """Douglas–Rachford, which reports as a library does."""
    while True:
        p = f.part("B").resolvent(w, 1)
        w = w + f.part(np.int64(0)).resolvent(2 * p - w, 1) - p
        callback(p, w=w)


def subtracted_steps(x, f):
    while True:
        x = f.minimize({"f": 1}, f.part("g").gradient(x), curvature=0)
        yield x


def random_block(x, f):
    while True:
        x = x - f.partial_gradient(x, int(2 * f.random()))
        yield x


def second_start(x, f):
    z = f.start("z")
    while True:
        z = f.resolvent(z, 1)
        yield {"x": x, "z": z}


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        (halpern()["method"], {"class_": "nonexpansive", "steps": 5}, 4 / 36),
        (frank_wolfe, {"class_": "smooth-convex + compact-set", "steps": 1}, 1 / 2),
        (line_search, {"class_": "f: smooth-strongly-convex(mu=0.25)", "start": "gap", "steps": 1}, 0.36),
        (library_loop, {"class_": "A: monotone + B: monotone", "steps": 1, "start": "|w[1] - x0|^2",
                        "measure": "|w - x0|^2 / 2"}, 1 / 2),
        (subtracted_steps, {"class_": "f: smooth-strongly-convex(mu=0.5) - g: smooth-convex(L=0.25)", "steps": 1,
                            "metric": "distance-squared"}, 1 / 4),
        (random_block, {"class_": "smooth-strongly-convex(mu=0.5, blocks=2)", "steps": 1,
                        "metric": "distance-squared"}, 5 / 8),
        (second_start, {"class_": "strongly-monotone(mu=1)", "steps": 2, "start": "|z - x*|^2",
                        "measure": "|z - x*|^2"}, 1 / 16),
    ],
)
def test_each_oracle_gives_the_known_worst_case(method, options, expected):
    worst = ratecheck.worst_case({"name": "mine", "method": method}, **options)
    assert (worst["lower"], worst["upper"]) == pytest.approx((expected, expected), rel=1e-5)


def test_a_wrong_anchor_is_refuted_and_replays():
    with pytest.raises(ratecheck.Refuted, match="Broken at step") as failure:
        ratecheck.check(halpern(offset=3), **HALPERN)
    [file] = re.findall(r'ratecheck.replay\(r"(.*)", subject\)', str(failure.value))
    with pytest.raises(ratecheck.Refuted):
        ratecheck.replay(file, halpern(offset=3))
    ratecheck.replay(file, halpern())


@pytest.mark.parametrize("rounded", [["point", "answer"], ["answer"], ["weight"]])
def test_float32_raises_no_false_alarm_on_a_tight_bound(rounded):
    assert "proved" in ratecheck.check(halpern(**dict.fromkeys(rounded, np.float32)), **HALPERN, steps=4)


def test_a_bound_may_use_a_number_that_the_code_reports():
    def proximal_point(x, f, known):
        assert type(known.optimum) is float
        for t in itertools.count(1):
            x = f.prox(x, t)
            yield {"x": x, "total": np.int64(t * (t + 1) // 2)}

    claims = [{"class": "convex", "grants": ["optimum"], "bound": f"R^2 / ({k} total)"} for k in (4, 5)]
    subject = {"name": "ppa", "method": proximal_point}
    ratecheck.check({**subject, "claims": claims[:1]}, only=["bound"], steps=3)
    with pytest.raises(ratecheck.Refuted):
        ratecheck.check({**subject, "claims": claims[1:]}, only=["bound"], steps=3)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda x, f: f.linear_minimizer(x), r'lacks \(f.linearMinimizer\). f.part\("T"\) is nonexpansive, and'),
        (lambda x, f: f.part("h").operator(x), r'lacks \(f.part\("h"\)\)'),
        (lambda x, f: (f.prox or None)(x), "'NoneType' object is not callable"),
        (lambda x, f: {"y": x}, "a dict of y, which has no x"),
        (lambda x, f: {"x": x, "y": "text"}, "yielded 'text' as its y"),
    ],
)
def test_a_mistake_is_named(step, message):
    def method(x, f):
        while True:
            yield step(x, f)

    with pytest.raises(ratecheck.InputError, match=message):
        ratecheck.worst_case({"name": "mine", "method": method}, class_="nonexpansive", steps=1)


def test_a_search_on_the_coefficients_still_finds_where_the_code_leaves_them():
    def stalls(x0, f):
        """Halpern's method, until it stops improving. Coefficients are read in 24 dimensions, where it never does."""
        x = x0
        for t in itertools.count():
            share = 1 / (min(t, 100 if x0.size < 24 else t) + 2)
            x = share * x0 + (1 - share) * f.operator(x)
            yield x

    assert "on the code's coefficients" in ratecheck.check(halpern(), **HALPERN, runs=1, verbose=True)
    with pytest.raises(ratecheck.Refuted, match=r"Broken at step 1\d\d"):
        ratecheck.check({"name": "stalls", "method": stalls}, **HALPERN, runs=1, dimension=24)


def test_float32_shows_its_rate():
    single = halpern(point=np.float32, answer=np.float32)
    ratecheck.check(single, class_="nonexpansive", rate=-2)
    with pytest.raises(ratecheck.Refuted, match="^✗"):
        ratecheck.check(single, class_="nonexpansive", rate=-3)


def test_a_linear_rate_for_all_steps_has_a_factor():
    def descent(x, f, known):
        while True:
            x = x - f.gradient(x) / known.L
            yield x

    subject = {"name": "mine", "method": descent}
    rate = ratecheck.worst_case(subject, class_="smooth-strongly-convex", mu=0.1, steps="all")
    assert rate["factor"] == pytest.approx(0.81, rel=1e-4)
