"""optax's own optimizers: `ratecheck check examples/python/optax_optimizers.py`."""

import optax

import ratecheck


def optimizer(like, make, *options):
    return ratecheck.optax(make, name=f"optax-{like}", like=like, convention="optax", supports=["schedule", *options])


subjects = [
    optimizer("sgd", lambda h: optax.sgd(h.learningRate)),
    optimizer("momentum", lambda h: optax.sgd(h.learningRate, h.momentum)),
    optimizer("nesterov-momentum", lambda h: optax.sgd(h.learningRate, h.momentum, nesterov=True)),
    optimizer(
        "adagrad", lambda h: optax.adagrad(h.learningRate, h.initialAccumulator, h.epsilon), "initialAccumulator"
    ),
    optimizer("adadelta", lambda h: optax.adadelta(h.learningRate, h.rho, h.epsilon)),
    optimizer(
        "rmsprop",
        lambda h: optax.rmsprop(h.learningRate, h.rho, h.epsilon, centered=h.centered, momentum=h.momentum),
        "momentum",
        "centered",
    ),
    optimizer("adam", lambda h: optax.adam(h.learningRate, h.beta1, h.beta2, h.epsilon)),
    optimizer("amsgrad", lambda h: optax.amsgrad(h.learningRate, h.beta1, h.beta2, h.epsilon)),
    optimizer("adamw", lambda h: optax.adamw(h.learningRate, h.beta1, h.beta2, h.epsilon, weight_decay=h.weightDecay)),
    optimizer("adamax", lambda h: optax.adamax(h.learningRate, h.beta1, h.beta2, h.epsilon)),
    optimizer("nadam", lambda h: optax.nadam(h.learningRate, h.beta1, h.beta2, h.epsilon)),
]
