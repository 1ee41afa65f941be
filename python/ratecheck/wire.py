"""Numbers and vectors as the protocol writes them: see docs/protocol.md."""

import binascii
import math

import numpy as np

from .subject import InputError

PROTOCOL = 1


def encode_number(value):
    if value is None:
        raise InputError("it gave None, where a number was expected")
    value = float(value)
    return value if math.isfinite(value) else {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, "NaN")


def encode_vector(x):
    vector = np.asarray(x, dtype="<f8")
    if vector.ndim != 1:
        found = "None" if x is None else f"an array of shape {vector.shape}"
        raise InputError(f"it gave {found}, where a flat vector was expected")
    return binascii.b2a_base64(vector.tobytes(), newline=False).decode()


def decode_vector(text):
    return np.frombuffer(bytearray(binascii.a2b_base64(text)), dtype="<f8")
