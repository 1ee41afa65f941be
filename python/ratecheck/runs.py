"""The `run` call, which repeats `step`, `apply` or `rate` on recorded inputs: see docs/protocol.md."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .instance import Instance, require_in_place, tensors_of
from .oracle import Oracle, Questions
from .subject import InputError, member
from .wire import as_vector, encode_number

Message = dict[str, Any]
Ask = Callable[[Message], Any]
Vector = NDArray[np.float64]


def run(instance: Instance, request: Message, ask: Ask, explain: Callable[[BaseException], str]) -> Message:
    """The rows that were made before the time ran out, or before the subject's code raised."""
    count, kind = request["count"], request["of"]
    width = 1 if kind == "rate" else request["g"].size // count * (2 if request.get("output") else 1)
    rows = np.empty((count, width), "<f8")
    end, made, failure = monotonic() + request["seconds"], 0, {}
    try:
        for _ in _REPEATS[kind](instance, request, ask, rows):
            made += 1
            if monotonic() > end:
                break
    except (Exception, SystemExit) as error:
        failure = {"failure": explain(error)}
    return {"rows": rows[:made].reshape(-1), **failure}


def _sized(value: object, length: int, what: str) -> Vector:
    vector = as_vector(value)
    if len(vector) != length:
        raise InputError(f"it {what} a vector of length {len(vector)}, where one of length {length} was expected")
    return vector


def _steps(instance: Instance, request: Message, ask: Ask, rows: Vector) -> Iterator[None]:
    x, step, count = instance.point(request), instance.function, len(rows)
    output = request["output"] and member(instance.code, "output")
    points, options = rows[:, : len(x)], request.get("tensors")
    start, repeat = request["x"], 0
    questions = Questions(lambda question: ask({**question, "repeat": repeat, "start": start}))
    f = Oracle(questions, 0, request["f"]["has"])
    inputs = zip(request["g"].reshape(count, -1), request["learningRate"].tolist(), points, strict=True)
    for repeat, (g, rate, point) in enumerate(inputs):
        returned = step(x, g, rate, f, options and tensors_of(options[repeat]))
        questions.finish()
        if returned is not None:
            require_in_place(returned, x, start)
        point[:] = x
        start = point
        if output:
            rows[repeat, len(x) :] = _sized(output(x), len(x), "output")
            x[:] = point
        yield


def _transforms(instance: Instance, request: Message, _ask: Ask, rows: Vector) -> Iterator[None]:
    for g, row in zip(request["g"].reshape(rows.shape), rows, strict=True):
        row[:] = _sized(instance.function(g), len(row), "returned")
        yield


def _rates(instance: Instance, request: Message, _ask: Ask, rows: Vector) -> Iterator[None]:
    for k, (t, metric) in enumerate(zip(request["t"], request["metric"], strict=True)):
        rows[k, 0] = float(encode_number(instance.function(t, None if metric is None else float(metric))))
        yield


_REPEATS = {"step": _steps, "apply": _transforms, "rate": _rates}
