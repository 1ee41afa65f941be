"""Keras's optimizers, on whichever back end Keras is set to use."""

import warnings

import numpy as np

from ..subject import Subject
from .tensors import dtype_of, split


def keras(make, **fields):
    """A subject from `make(hyper)`, which returns a `keras.optimizers.Optimizer`."""
    import keras as library

    # Keras narrows float64 to float32 on most back ends, and always holds the learning rate in float32.
    fields.setdefault("precision", "float32")
    fields.setdefault("supports", ["schedule"])
    return Subject(create=lambda hyper, sizes, shapes: _Rule(library, make, fields, hyper, sizes, shapes), **fields)


class _Rule:
    def __init__(self, library, make, fields, hyper, sizes, shapes):
        self._ops, self._sizes, self._shapes, self._dtype = library.ops, sizes, shapes, dtype_of(fields)
        self._variables = [
            library.Variable(np.zeros(shape), dtype=self._dtype, name=f"x{k}") for k, shape in enumerate(shapes)
        ]
        self._optimizer = make(hyper)
        self._optimizer.build(self._variables)
        self._rate = hyper.get("learningRate")
        self._last = None

    def step(self, x, g, rate, _f, tensors):
        if not np.array_equal(x, self._last):
            for variable, part in zip(self._variables, split(x.copy(), self._sizes, self._shapes)):
                variable.assign(part)
        if rate != self._rate:
            self._optimizer.learning_rate = self._rate = rate
        pairs = [
            (self._ops.convert_to_tensor(part, self._dtype), self._variables[k])
            for k, part in enumerate(split(g, self._sizes, self._shapes))
            if not (tensors and tensors[k].missing)
        ]
        self._optimizer.apply_gradients(pairs)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Keras's own conversion raises one under NumPy 2.
            x[:] = self._last = np.concatenate([np.ravel(variable.numpy()) for variable in self._variables])

    def save(self):
        store = {}
        self._optimizer.save_own_variables(store)
        return store, self._rate

    def load(self, state):
        store, self._rate = state
        self._optimizer.load_own_variables(store)
