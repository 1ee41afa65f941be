"""A method's run. Each iterate travels with the question that follows it, so that a step is one round trip."""

import base64
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .oracle import Oracle, Questions
from .subject import InputError
from .wire import as_vector, encode_number

Message = dict[str, Any]


def _encode(name: str, value: Any) -> float | str:
    try:
        if np.ndim(value):
            return base64.b64encode(as_vector(value).data).decode()
        encoded: float | str = encode_number(value)
    except (InputError, TypeError, ValueError):
        raise InputError(f"it yielded {value!r:.60} as its {name}, where a flat vector or a number belongs") from None
    return encoded


def _message(key: str, iterate: Any) -> Message:
    """A copy of a point, or of a dict that holds x beside other points and numbers."""
    if type(iterate) is np.ndarray or not isinstance(iterate, Mapping):
        return {key: as_vector(iterate).copy()}
    if "x" not in iterate:
        raise InputError(f"it yielded a dict of {', '.join(map(str, iterate)) or 'nothing'}, which has no x")
    named = {name: _encode(name, value) for name, value in iterate.items() if name != "x"}
    return {key: as_vector(iterate["x"]).copy(), "named": named}


class Iterates:
    """`start` takes the oracle, and gives the user's generator."""

    def __init__(self, ask: Callable[[Message], Any], has: list[str], start: Callable[[Oracle], object]) -> None:
        self._ask = ask
        self._unsent: Message | None = None
        generator = start(Oracle(Questions(self._ask_after_iterate), 0, has))
        if not isinstance(generator, Iterator):
            raise InputError("method must be a generator, which yields x after each step, or else take a callback")
        self._generator = generator

    def next(self) -> Message:
        for iterate in self._generator:
            return _message("x", iterate)
        return {"done": True}

    def onward(self) -> Message:
        """Runs until ratecheck stops it. An end or an error waits its turn, since that step may never be wanted."""
        try:
            for iterate in self._generator:
                self._report(iterate)
        except (Exception, SystemExit):
            self._hand_over()
            raise
        self._hand_over()
        return {"done": True}

    def _report(self, iterate: object) -> None:
        self._hand_over()
        self._unsent = _message("yielded", iterate)

    def _hand_over(self) -> None:
        if self._unsent is not None:
            self._ask_after_iterate({"ask": "onward"})

    def _ask_after_iterate(self, question: Message) -> object:
        if self._unsent is not None:
            question.update(self._unsent)
            self._unsent = None
        return self._ask(question)


class Callbacks(Iterates):
    """The run of a method that keeps its own loop, as a library does. `loop` takes the oracle and a callback."""

    def __init__(self, ask: Callable[[Message], Any], has: list[str], loop: Callable[..., object]) -> None:
        def run(f: Oracle) -> Iterator[object]:
            result = loop(f, self._call_back)
            if isinstance(result, Iterator):
                yield from result
            elif not self._called:
                raise InputError("method ended without calling its callback, which takes x after each step")

        self._called = False
        super().__init__(ask, has, run)

    def next(self) -> Message:
        raise InputError("a method that takes a callback cannot take turns with another run")

    def _call_back(self, x: object, **named: object) -> None:
        self._called = True
        self._report({"x": x, **named} if named else x)
