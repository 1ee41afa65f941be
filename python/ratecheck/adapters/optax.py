"""optax's gradient transformations."""

import re

import numpy as np

from ..subject import Subject, Values
from .jax_oracle import EXTRA_ARGUMENTS, JaxOracle
from .tensors import dtype_of, split

_MISFIT = re.compile("missing .* argument|unexpected keyword argument")


def optax(make, **fields):
    """A subject from `make(hyper)`, which returns an `optax.GradientTransformation`."""
    import jax
    import jax.experimental
    import optax as library

    dtype = jax.numpy.dtype(dtype_of(fields))
    fields.setdefault("supports", ["schedule"])
    enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64  # It moved in JAX 0.8.
    oracle = JaxOracle(dtype)

    def update(fixed, sizes, shapes, extras, numbers, x, g, state):
        transformation = make(Values(fixed, **numbers))
        params, gradients = split(x, sizes, shapes), split(g, sizes, shapes)
        if any(map(_is_injected, jax.tree_util.tree_leaves(state, _is_injected))):
            state = _reinjected(jax.tree_util, state, transformation.init(params))
        more = oracle.arguments(extras, params, gradients) if extras else {}
        updates, state = transformation.update(gradients, state, params, **more)
        return jax.numpy.concatenate([param.ravel() for param in library.apply_updates(params, updates)]), state

    # Real hyperparameters are arguments, as under `optax.inject_hyperparams`, so one compilation serves every run.
    compiled = jax.jit(update, static_argnums=(0, 1, 2, 3))
    uncompilable = set()
    extras_of = {}

    def update_with(extras, layout, arguments):
        try:
            return (update if layout in uncompilable else compiled)(*layout, extras, *arguments)
        except jax.errors.JAXTypeError:  # The code branches on a hyperparameter, so it runs uncompiled.
            uncompilable.add(layout)
            return update(*layout, extras, *arguments)

    def first_update(layout, arguments):
        """Finds the fewest extra arguments that the transformation accepts."""
        errors = []
        for extras in EXTRA_ARGUMENTS:
            try:
                result = update_with(extras, layout, arguments)
            except (TypeError, ValueError, KeyError, AssertionError) as error:
                errors.append(error)
            else:
                extras_of[layout] = extras
                return result
        # An error of the code's own says more than Python's complaint about a set of arguments that does not fit.
        raise next((error for error in errors if not _MISFIT.search(str(error))), errors[0])

    def create(hyper, sizes, shapes):
        numbers = {key: value for key, value in hyper.items() if isinstance(value, float)}
        fixed = tuple((key, value) for key, value in hyper.items() if key not in numbers and key != "learningRate")
        layout = (fixed, tuple(sizes), tuple(shapes))
        state = None

        def step(x, g, rate, f):
            nonlocal state
            oracle.current = f
            with enable_x64(dtype == np.float64):
                point, gradient = x.astype(dtype), g.astype(dtype)
                if state is None:
                    state = make(hyper).init(split(point, sizes, shapes))
                arguments = ({**numbers, "learningRate": rate}, point, gradient, state)
                if layout in extras_of:
                    x[:], state = update_with(extras_of[layout], layout, arguments)
                else:
                    x[:], state = first_update(layout, arguments)
            oracle.raise_failure()

        def load(saved):
            nonlocal state
            state = saved

        return {"step": step, "save": lambda: jax.device_get(state), "load": load}

    return Subject(create=create, **fields)


def _is_injected(state):
    return hasattr(state, "hyperparams") and hasattr(state, "inner_state")


def _reinjected(trees, state, fresh):
    """`inject_hyperparams` reads its settings from its state, so there they are replaced by those of a fresh one."""
    nodes, structure = trees.tree_flatten(state, _is_injected)
    sources = filter(_is_injected, trees.tree_leaves(fresh, _is_injected))

    def replaced(node, source):
        inner = _reinjected(trees, node.inner_state, source.inner_state)
        return node._replace(hyperparams=source.hyperparams, inner_state=inner)

    return structure.unflatten([replaced(node, next(sources)) if _is_injected(node) else node for node in nodes])
