"""A method's run. Each iterate travels with the question that follows it, so that a step is one round trip."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .oracle import Oracle, Questions
from .subject import InputError
from .wire import as_vector

Message = dict[str, Any]


class Iterates:
    """`start` takes the oracle, and gives the user's generator."""

    def __init__(self, ask: Callable[[Message], Any], has: list[str], start: Callable[[Oracle], object]) -> None:
        self._ask = ask
        self._unsent: NDArray[np.float64] | None = None
        generator = start(Oracle(Questions(self._ask_after_iterate), 0, has))
        if not isinstance(generator, Iterator):
            raise InputError("method must be a generator, which yields x after each step")
        self._generator = generator

    def next(self) -> Message:
        for x in self._generator:
            return {"x": as_vector(x)}
        return {"done": True}

    def onward(self) -> Message:
        """Runs until ratecheck stops it. An end or an error waits its turn, since that step may never be wanted."""
        try:
            for x in self._generator:
                self._hand_over()
                self._unsent = as_vector(x).copy()
        except (Exception, SystemExit):
            self._hand_over()
            raise
        self._hand_over()
        return {"done": True}

    def _hand_over(self) -> None:
        if self._unsent is not None:
            self._ask_after_iterate({"ask": "onward"})

    def _ask_after_iterate(self, question: Message) -> object:
        if self._unsent is not None:
            question["yielded"], self._unsent = self._unsent, None
        return self._ask(question)
