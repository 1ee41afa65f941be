"""Keras's own optimizers: `ratecheck check examples/python/keras_optimizers.py`."""

import os

os.environ.setdefault("KERAS_BACKEND", "torch")

from keras import optimizers

import ratecheck


def optimizer(name, like, kind, settings, *options):
    def make(h):
        return kind(learning_rate=h.learningRate, weight_decay=h.weightDecay or None, **settings(h))

    supports = ["schedule", "weightDecay", *options]
    return ratecheck.keras(make, name=f"keras-{name}", like=like, convention="keras", supports=supports)


def moments(h):
    return {"beta_1": h.beta1, "beta_2": h.beta2, "epsilon": h.epsilon}


subjects = [
    optimizer("sgd", "sgd", optimizers.SGD, lambda h: {}),
    optimizer("momentum", "momentum", optimizers.SGD, lambda h: {"momentum": h.momentum}),
    optimizer("nesterov", "nesterov-momentum", optimizers.SGD, lambda h: {"momentum": h.momentum, "nesterov": True}),
    optimizer(
        "adagrad",
        "adagrad",
        optimizers.Adagrad,
        lambda h: {"epsilon": h.epsilon, "initial_accumulator_value": h.initialAccumulator},
        "initialAccumulator",
    ),
    optimizer("adadelta", "adadelta", optimizers.Adadelta, lambda h: {"rho": h.rho, "epsilon": h.epsilon}),
    optimizer(
        "rmsprop",
        "rmsprop",
        optimizers.RMSprop,
        lambda h: {"rho": h.rho, "epsilon": h.epsilon, "momentum": h.momentum, "centered": h.centered},
        "momentum",
        "centered",
    ),
    optimizer("adam", "adam", optimizers.Adam, moments),
    optimizer("amsgrad", "amsgrad", optimizers.Adam, lambda h: {**moments(h), "amsgrad": True}),
    ratecheck.keras(
        lambda h: optimizers.AdamW(h.learningRate, h.weightDecay, **moments(h)),
        name="keras-adamw",
        like="adamw",
        convention="keras",
    ),
    optimizer("adamax", "adamax", optimizers.Adamax, moments),
    optimizer("nadam", "nadam", optimizers.Nadam, moments),
]
