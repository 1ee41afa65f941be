"""Each library's own ways to set a rate, scale a loss or draw noise pass, and a fault beside each is still refuted."""

import os
import random

import numpy as np
import pytest

import ratecheck

os.environ.setdefault("KERAS_BACKEND", "torch")
torch = pytest.importorskip("torch")

QUICK = {"only": ["trajectory", "state"], "steps": 20}
RATE = {"learningRate": {"min": 1e-3, "max": 0.1}}


def by_hand(step):
    """The reference: `step(x, g, rate, f, t)`, with t from 0."""

    def create():
        steps = iter(range(10**6))
        return lambda x, g, rate, f: step(x, g, rate, f, next(steps))

    return {"name": "by-hand", "hyper": RATE, "supports": ["schedule"], "create": create}


def descent(factor):
    return by_hand(lambda x, g, rate, f, t: np.subtract(x, factor(t) * rate * g, out=x))


def test_a_schedule_scales_the_rate_that_make_gave_each_group():
    def subject(like):
        def make(params, h):
            return torch.optim.SGD(params, lr=h.learningRate / 4)

        return ratecheck.pytorch(make, name="quarter", like=like, supports=["schedule"])

    ratecheck.check(subject(descent(lambda t: 1 / 4)), **QUICK)
    with pytest.raises(ratecheck.Refuted):
        ratecheck.check(subject("sgd"), **QUICK)


def test_a_tensor_rate_is_filled_in_place():
    class KeepsItsRate(torch.optim.SGD):
        def step(self):
            rates = [group["lr"] for group in self.param_groups]
            assert all(map(torch.is_tensor, rates))
            super().step()

    def make(params, h):
        return KeepsItsRate(params, lr=torch.tensor(h.learningRate, dtype=torch.float64))

    ratecheck.check(ratecheck.pytorch(make, name="tensor-rate", like="sgd"), **QUICK)


def noisy(noise):
    class Langevin(torch.optim.Optimizer):
        def step(self):
            for group in self.param_groups:
                for p in group["params"]:
                    p.data -= group["lr"] * (p.grad + noise(p))

    def subject(**fields):
        return ratecheck.pytorch(lambda p, h: Langevin(p, {"lr": h.learningRate}), hyper=RATE, supports=[], **fields)

    return subject(name="noisy", like=subject(name="the-same"))


def test_the_global_generators_are_seeded_and_left_as_they_were():
    before = torch.get_rng_state(), random.getstate()
    ratecheck.check(noisy(lambda p: torch.randn_like(p) + np.random.rand() + random.random()), **QUICK)
    assert torch.equal(torch.get_rng_state(), before[0])
    assert random.getstate() == before[1]
    with pytest.raises(ratecheck.Refuted, match="A second run"):
        ratecheck.check(noisy(lambda p: np.random.default_rng().random()), only=["state"])


def test_a_keras_schedule_is_scaled():
    keras = pytest.importorskip("keras")

    def make(h):
        return keras.optimizers.SGD(keras.optimizers.schedules.InverseTimeDecay(h.learningRate, 1, 0.5))

    ratecheck.check(ratecheck.keras(make, name="k", like=descent(lambda t: 1 / (1 + t / 2))), **QUICK)
    with pytest.raises(ratecheck.Refuted):
        ratecheck.check(ratecheck.keras(make, name="k", like="sgd"), **QUICK)


def test_keras_is_given_the_gradient_of_the_scaled_loss():
    optimizers = pytest.importorskip("keras").optimizers
    dynamic = ratecheck.keras(
        lambda h: optimizers.LossScaleOptimizer(optimizers.SGD(h.learningRate)), name="dynamic", like="sgd"
    )
    fixed = ratecheck.keras(lambda h: optimizers.SGD(h.learningRate, loss_scale_factor=64), name="fixed", like="sgd")
    ratecheck.check([dynamic, fixed], **QUICK)


def test_an_injected_rate_follows_the_schedule():
    optax = pytest.importorskip("optax")

    def subject(factor):
        def make(h):
            return optax.chain(optax.identity(), optax.inject_hyperparams(optax.sgd)(factor * h.learningRate))

        return ratecheck.optax(make, name="injected", like="sgd")

    ratecheck.check(subject(1), **QUICK)
    with pytest.raises(ratecheck.Refuted, match="2 times"):
        ratecheck.check(subject(2), **QUICK)


def test_a_transformation_is_given_the_extra_arguments_that_it_needs():
    optax = pytest.importorskip("optax")
    jax = pytest.importorskip("jax")

    def subject(name, direction, reference):
        def make(h):
            def update(g, state, params, **extra):
                return direction(g, params, **extra), state

            own = optax.GradientTransformationExtraArgs(lambda params: (), update)
            return optax.chain(own, optax.sgd(h.learningRate))

        like = by_hand(lambda x, g, rate, f, t: np.subtract(x, rate * reference(x, g, f), out=x))
        return ratecheck.optax(make, name=name, like=like)

    def scaled(g, params, *, value):
        return [part * value / 2 for part in g]

    def ahead(g, params, *, value, grad, value_fn):
        return jax.grad(value_fn)([x - part for x, part in zip(params, grad, strict=True)])

    right = [
        subject("value", scaled, lambda x, g, f: g * f.value(x) / 2),
        subject("value-fn", ahead, lambda x, g, f: f.gradient(x - g)),
    ]
    ratecheck.check(right, only=["trajectory"], steps=20)
    with pytest.raises(ratecheck.Refuted):
        ratecheck.check(subject("value-fn", ahead, lambda x, g, f: g), only=["trajectory"], steps=20)


def test_float64_is_turned_on_where_older_jax_has_the_switch(monkeypatch):
    optax = pytest.importorskip("optax")
    jax = pytest.importorskip("jax")
    if hasattr(jax, "enable_x64"):
        monkeypatch.setitem(vars(jax.experimental), "enable_x64", jax.enable_x64)
        monkeypatch.delattr(jax, "enable_x64")
    x = np.ones(1)
    rule = ratecheck.optax(lambda h: optax.sgd(h["learningRate"]))["create"]({"learningRate": 1.0}, [1], [(1,)])
    rule["step"](x, np.full(1, 1e-12), 1.0, None)
    assert x[0] == 1 - 1e-12
