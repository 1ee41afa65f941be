"""optax's gradient transformations."""

import numpy as np

from ..subject import Subject, Values
from .tensors import dtype_of, split


def optax(make, **fields):
    """A subject from `make(hyper)`, which returns an `optax.GradientTransformation`."""
    import jax
    import optax as library

    dtype = jax.numpy.dtype(dtype_of(fields))
    fields.setdefault("supports", ["schedule"])

    def update(fixed, sizes, shapes, numbers, x, g, state):
        transformation = make(Values(fixed, **numbers))
        params = split(x, sizes, shapes)
        updates, state = transformation.update(split(g, sizes, shapes), state, params)
        return jax.numpy.concatenate([param.ravel() for param in library.apply_updates(params, updates)]), state

    # Real hyperparameters are arguments, as under `optax.inject_hyperparams`, so one compilation serves every run.
    compiled = jax.jit(update, static_argnums=(0, 1, 2))
    uncompilable = set()

    def create(hyper, sizes, shapes):
        numbers = {key: value for key, value in hyper.items() if isinstance(value, float)}
        fixed = tuple((key, value) for key, value in hyper.items() if key not in numbers and key != "learningRate")
        layout = (fixed, tuple(sizes), tuple(shapes))
        state = None

        def step(x, g, rate):
            nonlocal state
            with jax.enable_x64(dtype == np.float64):
                point, gradient = x.astype(dtype), g.astype(dtype)
                if state is None:
                    state = make(hyper).init(split(point, sizes, shapes))
                arguments = (*layout, {**numbers, "learningRate": rate}, point, gradient, state)
                try:
                    x[:], state = (update if layout in uncompilable else compiled)(*arguments)
                except jax.errors.JAXTypeError:  # The code branches on a hyperparameter, so it runs uncompiled.
                    uncompilable.add(layout)
                    x[:], state = update(*arguments)

        def load(saved):
            nonlocal state
            state = saved

        return {"step": step, "save": lambda: jax.device_get(state), "load": load}

    return Subject(create=create, **fields)
