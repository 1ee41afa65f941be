"""PyTorch's learning-rate schedulers."""

import inspect
from array import array
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from ..subject import Subject, Values
from .pytorch import load_torch

Make = Callable[[Any, Values], Any]
State = dict[str, Any]


def pytorch_schedule(make: Make, **fields: Any) -> Subject:
    """A subject from `make(optimizer, hyper)`, which returns a scheduler. The optimizer's rate is `learningRate`."""
    torch = load_torch()
    return Subject(schedule=lambda hyper: _Schedule(torch, make, hyper), **fields)


def _can_rebuild(scheduler: Any) -> bool:
    """Only a formula of the user's is rebuilt. Several of PyTorch's own apply a decay twice, which no user can mend."""
    formula = getattr(type(scheduler), "get_lr", None)
    is_own = formula is not None and not formula.__module__.startswith("torch.")
    return is_own and "last_epoch" in inspect.signature(type(scheduler).__init__).parameters


class _Schedule:
    def __init__(self, torch: Any, make: Make, hyper: Values) -> None:
        self._torch, self._make, self._hyper = torch, make, hyper
        self._start()
        self._on_plateau = isinstance(self._scheduler, torch.optim.lr_scheduler.ReduceLROnPlateau)
        self._rates = array("d", [self._rate()])  # The gate asks for up to a million.
        self._asked = -1
        if hasattr(self._scheduler, "state_dict") and hasattr(self._scheduler, "load_state_dict"):
            self.save, self.load = self._save, self._load
            if _can_rebuild(self._scheduler):
                self.rebuild = self._rebuild

    def _start(self, saved: State | None = None) -> None:
        self._optimizer = self._torch.optim.SGD([self._torch.zeros(1)], lr=self._hyper["learningRate"], momentum=0.9)
        if saved:
            self._optimizer.load_state_dict(saved)
        self._scheduler = self._make(self._optimizer, self._hyper)
        self._optimizer.step()  # A scheduler warns if it is stepped first.

    def _rate(self) -> float:
        return float(self._optimizer.param_groups[0]["lr"])

    def __call__(self, t: int, metric: float | None) -> float:
        if self._on_plateau:
            if metric is not None:
                self._scheduler.step(metric)
            return self._rate()
        self._asked = max(self._asked, t)
        self._advance(t)
        return self._rates[t]

    def _advance(self, t: int) -> None:
        while len(self._rates) <= t:
            self._scheduler.step()
            self._rates.append(self._rate())

    def _save(self) -> State:
        """A training loop steps its scheduler and then saves, so the optimizer already holds the next rate."""
        if not self._on_plateau:
            self._advance(self._asked + 1)
        optimizer, scheduler = self._optimizer.state_dict(), self._scheduler.state_dict()
        return {"optimizer": optimizer, "scheduler": scheduler, "rates": self._rates[:-1]}

    def _load(self, state: State) -> None:
        self._optimizer.load_state_dict(state["optimizer"])
        self._scheduler.load_state_dict(state["scheduler"])
        self._continue(state)

    def _rebuild(self, state: State) -> None:
        """`make` takes no `last_epoch`, so it is handed to the constructor that `make` calls."""
        kind = type(self._scheduler)
        construct = kind.__init__

        def at_last_epoch(*arguments: Any, **keywords: Any) -> None:
            bound = inspect.signature(construct).bind(*arguments, **keywords)
            bound.arguments["last_epoch"] = len(state["rates"]) - 1
            construct(*bound.args, **bound.kwargs)

        with patch.object(kind, "__init__", at_last_epoch):
            self._start(state["optimizer"])
        self._continue(state)

    def _continue(self, state: State) -> None:
        self._rates = state["rates"] + array("d", [self._rate()])
        self._asked = len(state["rates"]) - 1
