"""Each adapter passes right code and lets wrong code be refuted."""

import os

import pytest

import ratecheck

os.environ.setdefault("KERAS_BACKEND", "torch")
torch = pytest.importorskip("torch")

# `steps` shortens the one long run, which these faults do not need.
QUICK = {"only": ["trajectory", "state"], "steps": 20}


def adam(params, h, **options):
    return torch.optim.Adam(params, lr=h.learningRate, betas=(h.beta1, h.beta2), eps=h.epsilon, **options)


def handwritten_momentum(fault=None):
    class Momentum(torch.optim.Optimizer):
        def __init__(self, params, lr, momentum):
            super().__init__(params, {"lr": lr, "momentum": momentum})
            self.hidden = {}

        def step(self):
            for group in self.param_groups:
                settings = self.defaults if fault == "groups" else group
                for p in group["params"]:
                    if p.grad is None and fault != "missing":
                        continue
                    state = self.hidden.setdefault(p, {}) if fault == "state" else self.state[p]
                    state["v"] = settings["momentum"] * state.get("v", 0) + (0 if p.grad is None else p.grad)
                    p.data = p.data - group["lr"] * state["v"]

    return ratecheck.pytorch(lambda p, h: Momentum(p, h.learningRate, h.momentum), name="mine", like="momentum")


def test_an_optimizer_that_rebinds_its_data_passes():
    ratecheck.check(handwritten_momentum(), **QUICK)


@pytest.mark.parametrize(
    ("fault", "message"), [("groups", "groups on"), ("missing", "missing gradient as 0"), ("state", "state is lost")]
)
def test_pytorch_faults_are_refuted(fault, message):
    with pytest.raises(ratecheck.Refuted, match=message):
        ratecheck.check(handwritten_momentum(fault), **QUICK)


def test_an_exception_under_a_default_option_says_how_to_turn_it_off():
    class Descent(torch.optim.Optimizer):
        def step(self):
            for group in self.param_groups:
                for p in group["params"]:
                    p.data -= group["lr"] * p.grad

    def subject(**fields):
        return ratecheck.pytorch(lambda p, h: Descent(p, {"lr": h.learningRate}), name="mine", like="sgd", **fields)

    hint = r'(?s)exercises missingGradients by default.*supports=\["schedule", "groups"\].*TypeError'
    with pytest.raises(ratecheck.Refuted, match=hint):
        ratecheck.check(subject(), **QUICK)
    ratecheck.check(subject(supports=["schedule", "groups"]), **QUICK)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_fused_optimizer_follows_its_plain_loop(precision):
    # In bfloat16 a slower decay rounds to none.
    hyper = {"beta2": {"min": 0.91, "max": 0.99}} if precision == "bfloat16" else {}
    plain = ratecheck.pytorch(adam, name="plain", like="adam", precision=precision, hyper=hyper)
    fused = ratecheck.pytorch(lambda p, h: adam(p, h, fused=True), name="fused", like=plain, precision=precision)
    ratecheck.check(fused, **QUICK)


def test_the_rate_that_make_sets_is_not_overruled():
    doubled = ratecheck.pytorch(lambda p, h: torch.optim.SGD(p, lr=2 * h.learningRate), name="doubled", like="sgd")
    with pytest.raises(ratecheck.Refuted, match="2 times"):
        ratecheck.check(doubled, **QUICK)


def test_a_closure_evaluates_the_batch_again_and_eval_mode_gives_the_output():
    class Extragradient(torch.optim.SGD):
        def step(self, closure):
            params = self.param_groups[0]["params"]
            start = [p.detach().clone() for p in params]
            super().step()
            closure()
            for p, x in zip(params, start):
                p.data.copy_(x)
            super().step()

        def train(self):
            pass

        def eval(self):
            for p in self.param_groups[0]["params"]:
                p.data.mul_(2)

    def plain(output):
        def step(x, g, rate, f):
            x -= rate * f.gradient(x - rate * g)

        return {"name": "plain", "create": lambda: {"step": step, "output": output}}

    def like(reference):
        return ratecheck.pytorch(lambda p, h: Extragradient(p, h.learningRate), name="e", like=reference, supports=[])

    ratecheck.check(like(plain(lambda x: 2 * x)), **QUICK)
    with pytest.raises(ratecheck.Refuted, match="the output's"):
        ratecheck.check(like(plain(lambda x: x)), **QUICK)


def test_a_scheduler_with_the_wrong_period_is_refuted():
    def make(optimizer, h):
        return torch.optim.lr_scheduler.StepLR(optimizer, h.steps + 1, h.factor)

    with pytest.raises(ratecheck.Refuted):
        ratecheck.check(ratecheck.pytorch_schedule(make, name="late", like="step-decay"))


def test_keras_is_not_pytorch():
    keras = pytest.importorskip("keras")

    def make(h):
        return keras.optimizers.Adam(h.learningRate, h.beta1, h.beta2, h.epsilon)

    subject = ratecheck.keras(make, name="k", like="adam", convention="pytorch")
    with pytest.raises(ratecheck.Refuted, match="Keras's Adam, but you declared PyTorch"):
        ratecheck.check(subject, only=["trajectory"], steps=20)


def test_optax_code_may_branch_on_a_hyperparameter():
    optax = pytest.importorskip("optax")

    def subject(like):
        return ratecheck.optax(lambda h: optax.sgd(h.learningRate, h.momentum or None), name="o", like=like)

    ratecheck.check(subject("momentum"), **QUICK)
    with pytest.raises(ratecheck.Refuted, match="and not nesterov-momentum"):
        ratecheck.check(subject("nesterov-momentum"), **QUICK)


def test_scipy_is_held_to_what_it_is_said_to_be():
    pytest.importorskip("scipy")
    with pytest.raises(ratecheck.Refuted, match="BFGS update"):
        ratecheck.check(ratecheck.scipy("CG", like="bfgs"), only=["solver"])
