"""PyTorch's own optimizers: `ratecheck check examples/python/pytorch_optimizers.py`."""

import torch

import ratecheck


def optimizer(name, like, kind, settings, *options, **fields):
    def make(params, h):
        return kind(params, lr=h.learningRate, weight_decay=h.weightDecay, maximize=h.maximize, **settings(h))

    supports = ["schedule", "groups", "missingGradients", "weightDecay", "maximize", *options]
    return ratecheck.pytorch(make, name=f"torch-{name}", like=like, convention="pytorch", supports=supports, **fields)


def moments(h):
    return {"betas": (h.beta1, h.beta2), "eps": h.epsilon}


subjects = [
    optimizer("sgd", "sgd", torch.optim.SGD, lambda h: {}),
    optimizer(
        "momentum",
        "momentum",
        torch.optim.SGD,
        lambda h: {"momentum": h.momentum, "dampening": h.dampening},
        "dampening",
    ),
    optimizer("nesterov", "nesterov-momentum", torch.optim.SGD, lambda h: {"momentum": h.momentum, "nesterov": True}),
    optimizer(
        "adagrad",
        "adagrad",
        torch.optim.Adagrad,
        lambda h: {"eps": h.epsilon, "lr_decay": h.rateDecay, "initial_accumulator_value": h.initialAccumulator},
        "rateDecay",
        "initialAccumulator",
        # PyTorch ignores a group's own initial_accumulator_value, so one value is pinned for all groups.
        hyper={"initialAccumulator": 0.1},
    ),
    optimizer("adadelta", "adadelta", torch.optim.Adadelta, lambda h: {"rho": h.rho, "eps": h.epsilon}),
    optimizer(
        "rmsprop",
        "rmsprop",
        torch.optim.RMSprop,
        lambda h: {"alpha": h.rho, "eps": h.epsilon, "momentum": h.momentum, "centered": h.centered},
        "momentum",
        "centered",
    ),
    optimizer("adam", "adam", torch.optim.Adam, moments),
    optimizer("amsgrad", "amsgrad", torch.optim.Adam, lambda h: {**moments(h), "amsgrad": True}),
    optimizer("adamw", "adamw", torch.optim.AdamW, moments),
    optimizer("adamax", "adamax", torch.optim.Adamax, moments),
    optimizer("nadam", "nadam", torch.optim.NAdam, moments),
]
