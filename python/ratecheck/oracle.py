"""The problem as a subject sees it. Each call is a question to ratecheck."""

import numpy as np

from .wire import decode_vector, encode_number, encode_vector


class Oracle:
    """`value`, `gradient` and `random`. Each of the rest is None where the class of problems does not have it."""

    def __init__(self, ask, handle):
        self._ask, self._number = ask, handle["oracle"]
        for name in ("hessian", "project", "prox", "sample", "term"):
            if name not in handle["has"]:
                setattr(self, name, None)

    def _at(self, name, x, **more):
        return self._ask(ask=name, oracle=self._number, x=encode_vector(x), **more)

    def value(self, x):
        return np.float64(self._at("value", x))

    def gradient(self, x):
        return decode_vector(self._at("gradient", x))

    def random(self, size=None):
        """Seeded, in [0, 1): one number, or a vector of `size`."""
        if size is None:
            return self._ask(ask="random", oracle=self._number)
        return decode_vector(self._ask(ask="random", oracle=self._number, count=int(size)))

    def hessian(self, x):
        return np.array([decode_vector(row) for row in self._at("hessian", x)])

    def project(self, x):
        return decode_vector(self._at("project", x))

    def prox(self, x, step):
        return decode_vector(self._at("prox", x, step=encode_number(step)))

    def sample(self, batch_size=None):
        size = {} if batch_size is None else {"batchSize": int(batch_size)}
        return Oracle(self._ask, self._ask(ask="sample", oracle=self._number, **size))

    def term(self, index):
        return Oracle(self._ask, self._ask(ask="term", oracle=self._number, index=int(index)))


class Line:
    """φ(a) = f(x + a·p)."""

    def __init__(self, ask):
        self._ask = ask

    def value(self, a):
        return np.float64(self._ask(ask="value", a=encode_number(a)))

    def slope(self, a):
        return np.float64(self._ask(ask="slope", a=encode_number(a)))
