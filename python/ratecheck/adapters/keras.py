"""Keras's optimizers, on whichever back end Keras is set to use."""

import contextlib
import warnings

import numpy as np

from ..subject import Subject, Values
from .tensors import dtype_of, split


def keras(make, **fields):
    """A subject from `make(hyper)`, which returns a `keras.optimizers.Optimizer`."""
    import keras as library

    # Keras narrows float64 to float32 on most back ends, and always holds the learning rate in float32.
    fields.setdefault("precision", "float32")
    fields.setdefault("supports", ["schedule"])
    return Subject(create=lambda hyper, sizes, shapes: _Rule(library, make, fields, hyper, sizes, shapes), **fields)


def _inner(optimizer):
    return getattr(optimizer, "inner_optimizer", optimizer)


def _own_rate(optimizer):
    """The optimizer's rate, as a number, a schedule or a function."""
    # Keras's public `learning_rate` is a schedule's value, and never the schedule.
    rate = _inner(optimizer)._learning_rate
    return rate if callable(rate) else float(rate.value)


def _eager(library, optimizer):
    """A wrapper assigns to its variables inside `ops.cond`, which JAX allows only if it does not trace the branches."""
    if library.backend.backend() != "jax" or _inner(optimizer) is optimizer:
        return contextlib.nullcontext
    import jax

    return jax.disable_jit


class _Rule:
    def __init__(self, library, make, fields, hyper, sizes, shapes):
        self._ops, self._sizes, self._shapes, self._dtype = library.ops, sizes, shapes, dtype_of(fields)
        self._variables = [
            library.Variable(np.zeros(shape), dtype=self._dtype, name=f"x{k}") for k, shape in enumerate(shapes)
        ]
        self._optimizer = make(hyper)
        self._eager = _eager(library, self._optimizer)
        self._saved = None
        self._make, self._hyper = make, hyper
        self._schedule_class = library.optimizers.schedules.LearningRateSchedule
        self._rate = self._base = hyper.get("learningRate")
        self._own = _own_rate(self._optimizer)
        self._last = None

    def _set_rate(self, rate):
        """Scales the rate that `make` set, which may be a schedule, as the rate asked for is scaled."""
        if not self._base:  # No multiple of 0 is a rate, so `make` is asked again.
            self._base = rate or 1.0
            self._own = _own_rate(self._make(Values(self._hyper, learningRate=self._base)))
        own, base, self._rate = self._own, self._base, rate
        if callable(own):
            steps = [_inner(self._optimizer)._iterations] if isinstance(own, self._schedule_class) else []
            self._optimizer.learning_rate = lambda: own(*steps) * (rate / base)
        else:
            self._optimizer.learning_rate = rate * (own / (float(np.float32(base)) or base))

    def _build(self):
        """Building waits for the starting point, which a schedule-free optimizer copies when it is built."""
        if not self._optimizer.built:
            self._optimizer.build(self._variables)
            if self._saved:
                self.load(self._saved)

    def step(self, x, g, rate, _f, tensors):
        if not np.array_equal(x, self._last):
            for variable, part in zip(self._variables, split(x.copy(), self._sizes, self._shapes)):
                variable.assign(part)
        self._build()
        if rate != self._rate:
            self._set_rate(rate)
        # Under loss scaling the optimizer expects the gradient of the scaled loss, and divides it again.
        pairs = [
            (self._optimizer.scale_loss(self._ops.convert_to_tensor(part, self._dtype)), self._variables[k])
            for k, part in enumerate(split(g, self._sizes, self._shapes))
            if not (tensors and tensors[k].missing)
        ]
        with self._eager():
            self._optimizer.apply_gradients(pairs)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Keras's own conversion raises one under NumPy 2.
            x[:] = self._last = np.concatenate([np.ravel(variable.numpy()) for variable in self._variables])

    def save(self):
        if not self._optimizer.built:
            return self._saved
        store = {}
        self._optimizer.save_own_variables(store)
        return store, self._rate

    def load(self, state):
        self._saved = state
        if not (state and self._optimizer.built):
            return
        store, rate = state
        if rate != self._rate:
            self._set_rate(rate)
        self._optimizer.load_own_variables(store)
