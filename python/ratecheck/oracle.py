"""The problem as a subject sees it. Each call is a question to ratecheck."""

import numpy as np

from .wire import as_vector, encode_number

_EXTRAS = ("hessian", "project", "prox", "sample", "term")


class Questions:
    """Asks about the oracles of one step or run. A batch or a term is drawn along with the next question."""

    def __init__(self, ask):
        self._ask = ask
        self._draws = []
        self._oracles = 1

    def __call__(self, question):
        if self._draws:
            question["draws"], self._draws = self._draws, []
        return self._ask(question)

    def draw(self, question):
        self._draws.append(question)
        self._oracles += 1
        return Oracle(self, self._oracles - 1, None)

    def finish(self):
        """Ends a step. The draws that nothing was asked of are made, since they move the random stream too."""
        if self._draws:
            self({"ask": "has"})
        self._oracles = 1


class Oracle:
    """`value`, `gradient` and `random`. Each of the rest is None where the class of problems does not have it."""

    def __init__(self, ask, number, has):
        self._ask, self._number, self._has = ask, number, has

    def __getattr__(self, name):
        if name not in _EXTRAS:
            raise AttributeError(f"an oracle has no {name}, only value, gradient, random, {', '.join(_EXTRAS)}")
        if self._has is None:
            self._has = self._ask({"ask": "has", "oracle": self._number})
        return getattr(self, f"_{name}") if name in self._has else None

    def _at(self, name, x):
        return self._ask({"ask": name, "oracle": self._number, "x": as_vector(x)})

    def value(self, x):
        return np.float64(self._at("value", x))

    def gradient(self, x):
        return self._at("gradient", x)

    def random(self, size=None):
        """Seeded, in [0, 1): one number, or a vector of `size`."""
        count = {} if size is None else {"count": int(size)}
        return self._ask({"ask": "random", "oracle": self._number, **count})

    def _hessian(self, x):
        return self._at("hessian", x).reshape(len(x), len(x))

    def _project(self, x):
        return self._at("project", x)

    def _prox(self, x, step):
        return self._ask({"ask": "prox", "oracle": self._number, "x": as_vector(x), "step": encode_number(step)})

    def _sample(self, batch_size=None):
        size = {} if batch_size is None else {"batchSize": int(batch_size)}
        return self._ask.draw({"ask": "sample", "oracle": self._number, **size})

    def _term(self, index):
        return self._ask.draw({"ask": "term", "oracle": self._number, "index": int(index)})


class Line:
    """φ(a) = f(x + a·p)."""

    def __init__(self, ask):
        self._ask = ask

    def value(self, a):
        return np.float64(self._ask({"ask": "value", "a": encode_number(a)}))

    def slope(self, a):
        return np.float64(self._ask({"ask": "slope", "a": encode_number(a)}))
