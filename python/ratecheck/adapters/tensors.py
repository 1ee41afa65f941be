"""Converts between one flat vector and a library's list of tensors."""

from itertools import accumulate


def split(flat, sizes, shapes):
    """Views of `flat`, for NumPy, PyTorch or JAX."""
    ends = list(accumulate(sizes))
    return [flat[end - size : end].reshape(shape) for end, size, shape in zip(ends, sizes, shapes)]


def dtype_of(fields):
    """The name of the type that the library computes in: float64, unless the subject declares another precision."""
    return fields.get("precision") or "float64"
