"""A rule's saved state as text. Unpickling runs code, so only a state that was signed with our key is loaded."""

import base64
import contextlib
import functools
import hmac
import os
import pickle
import secrets
import tempfile
from pathlib import Path

from .subject import InputError


@functools.cache
def _key():
    """The key is this process's own, unless ratecheck names a file in which to keep one for checkpoints."""
    fresh = secrets.token_bytes(32)
    if not (name := os.environ.get("RATECHECK_STATE_KEY_FILE")):
        return fresh
    path = Path(name)
    with contextlib.suppress(OSError):  # Above all, that another process made the file first.
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as private:
            private.write(fresh)
            private.flush()
            os.link(private.name, path)
    return path.read_bytes() if path.exists() else fresh


def _signature(data):
    return hmac.new(_key(), data, "sha256").hexdigest()


def encode_state(state):
    data = pickle.dumps(state)
    return [_signature(data), base64.b64encode(data).decode()]


def decode_state(encoded):
    signature, text = encoded
    data = base64.b64decode(text)
    if not hmac.compare_digest(signature, _signature(data)):
        raise InputError("this state was saved under another key, and unpickling it could run someone else's code")
    return pickle.loads(data)
