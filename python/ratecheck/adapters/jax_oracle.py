"""The extra arguments that some optax transformations need, as functions that JAX can compile and differentiate."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..oracle import Oracle

# Tried in this order, since a chain's signature does not say what its links need. A loss serves Polyak's step and
# reduction on a plateau, the third set a line search, and the last sharpness-aware minimisation.
EXTRA_ARGUMENTS = ((), ("value",), ("value", "grad", "value_fn"), ("grad_fn",))


class JaxOracle:
    """Compiled code serves many steps, and evaluates whichever oracle is `current`."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.current: Oracle | None = None
        self._dtype = dtype
        self._failure: BaseException | None = None

    def arguments(self, names: Sequence[str], params: list[Any], gradients: list[Any]) -> dict[str, Any]:
        import jax.flatten_util

        def gradient_at(point: list[Any], _step: object = None) -> list[Any]:
            flat, unflatten = jax.flatten_util.ravel_pytree(point)
            return list(unflatten(self._call(Oracle.gradient, flat, flat.size)))

        @jax.custom_jvp
        def value_at(point: list[Any]) -> object:
            return self._call(Oracle.value, jax.flatten_util.ravel_pytree(point)[0], 1)[0]

        @value_at.defjvp
        def _(primals: tuple[list[Any]], tangents: tuple[list[Any]]) -> tuple[object, object]:
            pairs = zip(gradient_at(*primals), *tangents, strict=True)
            return value_at(*primals), sum(jax.numpy.vdot(slope, tangent) for slope, tangent in pairs)

        offered = {"grad": gradients, "value_fn": value_at, "grad_fn": gradient_at}
        return {name: value_at(params) if name == "value" else offered[name] for name in names}

    def raise_failure(self) -> None:
        """Raises what the oracle did, which could not pass through compiled code."""
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _call(self, question: Callable[[Any, Any], Any], x: Any, size: int) -> Any:
        """Numbers cross as bytes, since JAX calls back on a thread where float64 is turned off."""
        import jax

        def on_host(given: NDArray[np.uint8]) -> NDArray[np.uint8]:
            answer = np.full(size, np.nan, self._dtype)
            if not self._failure:
                try:
                    answer[:] = question(self.current, np.asarray(given).ravel().view(self._dtype))
                except BaseException as error:
                    self._failure = error
            return answer.view(np.uint8).reshape(size, -1)

        result = jax.ShapeDtypeStruct((size, self._dtype.itemsize), np.uint8)
        answered = jax.pure_callback(on_host, result, jax.lax.bitcast_convert_type(x, np.uint8))
        return jax.lax.bitcast_convert_type(answered, self._dtype)
