"""A live rule, transform or schedule, and the arguments that it is handed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .subject import InputError, Values
from .wire import as_vector

Vector = NDArray[np.float64]


class Instance:
    """An instance's x is one array throughout, and so is g whenever ratecheck's is."""

    def __init__(self, code: object, function: Callable[..., Any]) -> None:
        self.code, self.function = code, function
        self._x: Vector | None = None
        self._g: Vector = np.empty(0)
        self._given = b""

    def point(self, request: dict[str, Any]) -> Vector:
        if self._x is None:
            self._x = np.empty_like(request["x"])
        self._x[:] = request["x"]
        return self._x

    def gradient(self, request: dict[str, Any]) -> Vector:
        self._given = request["g"].tobytes()
        if request.get("sameArray"):
            self._g[:] = request["g"]
        else:
            self._g = request["g"]
        return self._g

    def with_changed_gradient(self, result: dict[str, Vector]) -> dict[str, Vector]:
        return result if self._g.tobytes() == self._given else {**result, "g": self._g}


def tensors_of(options: list[dict[str, Any]] | None) -> list[Values] | None:
    if not options:
        return None
    return [Values(hyper=Values.from_json(own.get("hyper", {})), missing=own.get("missing", False)) for own in options]


def require_in_place(returned: object, x: Vector, before: Vector) -> None:
    if getattr(returned, "shape", None) == x.shape and x.tobytes() == before.tobytes() != as_vector(returned).tobytes():
        raise InputError("step returned a new point and left x as it was. Change x in place, as in x -= step")
