"""Numbers, vectors and frames as the protocol writes them: see docs/protocol.md."""

import functools
import json
import math

import numpy as np

from .subject import InputError

PROTOCOL = 1
CAPABILITIES = ["raw", "run", "refuse"]
_DOUBLE = np.dtype("<f8")


def encode_number(value):
    if value is None:
        raise InputError("it gave None, where a number was expected")
    value = float(value)
    return value if math.isfinite(value) else {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, "NaN")


def as_vector(x):
    """`x` as it can be sent. It is not copied unless it must be."""
    vector = np.asarray(x, _DOUBLE, "C")
    if vector.ndim != 1:
        found = "None" if x is None else f"an array of shape {vector.shape}"
        raise InputError(f"it gave {found}, where a flat vector was expected")
    return vector


@functools.lru_cache(64)
def _line_of_vectors(*raw):
    """The line of a result that holds nothing but vectors, as a step's does."""
    return f"{json.dumps({'result': {}, 'raw': raw})}\n".encode()


class Frames:
    """Messages as a line of JSON, followed by the bytes of the fields that are arrays."""

    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        self._decode = json.JSONDecoder().raw_decode
        self._line, self._header = b"", {}

    def receive(self):
        """None, once ratecheck has finished."""
        if not (line := self._reader.readline()).endswith(b"\n"):
            return None
        # From one step to the next, a line is most often the same.
        if line != self._line:
            self._header, _ = self._decode(line.decode())
            self._line = line if "raw" in self._header and self._header.get("call") in (None, "step") else b""
        message = self._header.copy()
        for name, length in message.get("raw", ()):
            vector = message[name] = np.empty(length, _DOUBLE)
            if self._reader.readinto(vector) < vector.nbytes:
                return None
        return message

    def send(self, message):
        """The arrays are taken out of `message`."""
        fields = message.get("result", message)
        raw, vectors = [], []
        for name, value in fields.items():
            if type(value) is np.ndarray:
                raw.append((name, value.size))
                vectors.append(value)
        for name, _ in raw:
            del fields[name]
        write = self._writer.write
        if fields is not message and not fields:
            write(_line_of_vectors(*raw))
        else:
            write(f"{self._encode({**message, 'raw': raw} if raw else message)}\n".encode())
        for vector in vectors:
            write(vector)
        self._writer.flush()
