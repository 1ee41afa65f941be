"""Plain NumPy code in each shape: `ratecheck check examples/python/numpy_subjects.py`."""

import math

import numpy as np


def descent(x, f, known):
    while True:
        x = x - f.gradient(x) / known.L
        yield x


def descent_to_the_end(x, f, known):
    for _ in range(known.horizon):
        x = x - f.gradient(x) / known.L
    return x


class Adam:
    def __init__(self, hyper, sizes):
        self.hyper, self.t = hyper, 0
        self.m, self.v = np.zeros(sum(sizes)), np.zeros(sum(sizes))

    def step(self, x, g, learning_rate):
        h = self.hyper
        self.t += 1
        self.m = h.beta1 * self.m + (1 - h.beta1) * g
        self.v = h.beta2 * self.v + (1 - h.beta2) * g * g
        x -= learning_rate * self.m / (1 - h.beta1**self.t) / (np.sqrt(self.v / (1 - h.beta2**self.t)) + h.epsilon)

    def save(self):
        return self.t, self.m, self.v

    def load(self, state):
        self.t, self.m, self.v = state


def cosine(h):
    return lambda t: h.minRate + (h.learningRate - h.minRate) * (1 + math.cos(math.pi * min(1, t / h.steps))) / 2


def clip(h):
    return lambda g: np.clip(g, -h.maxNorm, h.maxNorm)


def backtracking(h):
    def search(phi):
        step, value, slope = 1.0, phi.value(0), phi.slope(0)
        while not phi.value(step) <= value + h.c1 * step * slope:
            step *= h.factor
        return step

    return search


TIGHT_BOUND = {"class": "smooth-convex", "bound": "L R^2 / (4 t + 2)"}

subjects = [
    {"name": "numpy-descent", "claims": [TIGHT_BOUND], "method": descent},
    {"name": "numpy-descent-to-the-end", "claims": [TIGHT_BOUND], "solve": descent_to_the_end},
    {"name": "numpy-adam", "like": "adam", "supports": ["schedule"], "create": Adam},
    {"name": "numpy-cosine", "like": "cosine-annealing", "schedule": cosine},
    {"name": "numpy-clip", "like": "clip-by-value", "transform": clip},
    {"name": "numpy-backtracking", "like": "backtracking", "lineSearch": backtracking},
]
