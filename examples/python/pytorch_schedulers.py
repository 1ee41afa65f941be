"""PyTorch's learning-rate schedulers: `ratecheck check examples/python/pytorch_schedulers.py`."""

from torch.optim import lr_scheduler as lr

import ratecheck

SCHEDULERS = {
    "step-decay": lambda optimizer, h: lr.StepLR(optimizer, h.steps, h.factor),
    "exponential-decay": lambda optimizer, h: lr.ExponentialLR(optimizer, h.factor),
    "polynomial-decay": lambda optimizer, h: lr.PolynomialLR(optimizer, h.steps, h.power),
    "cosine-annealing": lambda optimizer, h: lr.CosineAnnealingLR(optimizer, h.steps, h.minRate),
    "cosine-restarts": lambda optimizer, h: lr.CosineAnnealingWarmRestarts(
        optimizer, h.steps, h.periodFactor, h.minRate
    ),
    "warmup": lambda optimizer, h: lr.LinearLR(optimizer, h.minRate / h.learningRate, 1, h.warmupSteps),
    "cyclical": lambda optimizer, h: lr.CyclicLR(optimizer, h.minRate, h.learningRate, h.steps),
    "one-cycle": lambda optimizer, h: lr.OneCycleLR(optimizer, h.learningRate, h.steps),
    "reduce-on-plateau": lambda optimizer, h: lr.ReduceLROnPlateau(
        optimizer, factor=h.factor, patience=h.patience, min_lr=h.minRate
    ),
}

subjects = [
    ratecheck.pytorch_schedule(make, name=f"torch-{like}", like=like, convention="pytorch")
    for like, make in SCHEDULERS.items()
]
