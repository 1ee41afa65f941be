"""The problem as a subject sees it. Each call is a question to ratecheck."""

import operator
import re
import traceback

import numpy as np

from .subject import InputError
from .wire import as_vector, encode_number

# The oracles that only some classes of problems have: the protocol's name for each, and Python's.
_EXTRAS = {name: name for name in "hessian project prox sample term operator resolvent minimize part start".split()}
_EXTRAS |= {"linearMinimizer": "linear_minimizer", "minimizeAlong": "minimize_along"}
_EXTRAS |= {"partialGradient": "partial_gradient"}
_SPELLINGS = {spelling: name for name, own in _EXTRAS.items() for spelling in (name, own)}


class Questions:
    """Asks about the oracles of one step or run. A batch, a term or a part is drawn along with the next question."""

    def __init__(self, ask):
        self._ask = ask
        self._draws = []
        self._oracles = 1
        self.parts = {}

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
        self.parts.clear()


class Oracle:
    """`value`, `gradient` and `random`. Each of the rest is None where the class of problems does not have it."""

    _last_absent = None

    def __init__(self, ask, number, has):
        self._ask, self._number, self._has = ask, number, has

    def __getattr__(self, spelling):
        if (name := _SPELLINGS.get(spelling)) is None:
            offered = ", ".join(_EXTRAS.values())
            raise AttributeError(f"an oracle has no {spelling}, only value, gradient, random, {offered}")
        if self._has is None:
            self._has = self._ask({"ask": "has", "oracle": self._number})
        if name in self._has:
            return getattr(self, f"_{_EXTRAS[name]}")
        Oracle._last_absent = spelling
        return None

    @classmethod
    def lacked_by(cls, error):
        """The protocol's name for the absent oracle that the code called, if that is what `error` came of."""
        if not (cls._last_absent and isinstance(error, TypeError) and "'NoneType' object is not callable" in str(error)):
            return None
        line = traceback.extract_tb(error.__traceback__)[-1].line
        return _SPELLINGS[cls._last_absent] if re.search(rf"\b{cls._last_absent}\s*\(", line or "") else None

    def _at(self, name, x, **fields):
        return self._ask({"ask": name, "oracle": self._number, "x": as_vector(x), **fields})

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
        return self._at("prox", x, step=encode_number(step))

    def _operator(self, x):
        return self._at("operator", x)

    def _resolvent(self, x, step):
        return self._at("resolvent", x, step=encode_number(step))

    def _linear_minimizer(self, direction):
        return self._at("linearMinimizer", direction)

    def _minimize_along(self, x, directions):
        rows = list(directions)
        if any(np.shape(row) != np.shape(x) for row in rows):
            raise InputError("minimize_along takes a list of directions, each as long as x")
        return self._at("minimizeAlong", x, directions=as_vector(np.ravel(rows)))

    def _minimize(self, weights, linear, curvature=0.0):
        named = {name: float(weight) for name, weight in weights.items()}
        return self._at("minimize", linear, weights=named, curvature=encode_number(curvature))

    def _partial_gradient(self, x, block):
        return self._at("partialGradient", x, block=operator.index(block))

    def _start(self, name):
        return self._ask({"ask": "start", "oracle": self._number, "name": name})

    def _part(self, which):
        key = (self._number, which if isinstance(which, str) else operator.index(which))
        if key not in self._ask.parts:
            self._ask.parts[key] = self._ask.draw({"ask": "part", "oracle": self._number, "name": key[1]})
        return self._ask.parts[key]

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
