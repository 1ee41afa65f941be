"""The same check, vectorised over the problems: peers.py numpy|optax FOLDER."""

import json
import sys

import numpy as np

peer, folder = sys.argv[1:]
with open(f"{folder}/shape.json") as file:
    shape = json.load(file)
n, d, steps, dense = shape["problems"], shape["dimension"], shape["steps"], shape["dense"]


def load(name, *dimensions):
    return np.fromfile(f"{folder}/{name}.bin").reshape(n, *dimensions)


x0, minimizer, L, R = load("x0", d), load("minimizer", d), load("L", 1), load("R")
hessian = load("hessian", d, d) if dense else load("hessian", d)
scale = 2 * L[:, 0] * R**2


def with_numpy():
    def gradient(z):
        return np.matmul(hessian, z[:, :, None])[:, :, 0] if dense else hessian * z

    x, y, step, worst = x0, x0, 1 / L, np.zeros(n)
    for t in range(steps):
        moved = y - step * gradient(y - minimizer)
        y = moved + (t / (t + 3)) * (moved - x)
        x = moved
        z = x - minimizer
        np.maximum(worst, np.einsum("ij,ij->i", z, gradient(z)) * (0.5 * (t + 2) ** 2), out=worst)
    return (worst / scale).max()


def with_optax():
    import jax
    import jax.numpy as jnp
    import optax

    jax.config.update("jax_enable_x64", True)

    def run(hessian, x0, minimizer, L):
        def gradient(x):
            return hessian @ (x - minimizer) if dense else hessian * (x - minimizer)

        # optax has only constant momentum, so the extrapolation is a separate call.
        def step(carry, t):
            y, x, worst = carry
            updates, _ = descent.update(gradient(y), state)
            moved = optax.apply_updates(y, updates)
            y = optax.incremental_update(moved, x, 1 + t / (t + 3))
            gap = 0.5 * jnp.dot(moved - minimizer, gradient(moved))
            return (y, moved, jnp.maximum(worst, gap * (t + 2) ** 2)), None

        descent = optax.sgd(1 / L[0])
        state = descent.init(x0)
        return jax.lax.scan(step, (x0, x0, 0.0), jnp.arange(steps, dtype=float))[0][2]

    return (jax.jit(jax.vmap(run))(hessian, x0, minimizer, L) / scale).max()


print(float({"numpy": with_numpy, "optax": with_optax}[peer]()))
