"""Makes Python optimizers subjects of ratecheck, which does all the checking. See docs/python.md."""

from .adapters.keras import keras
from .adapters.optax import optax
from .adapters.pytorch import pytorch
from .adapters.pytorch_schedule import pytorch_schedule
from .adapters.scipy import scipy
from .auditing import audit, audit_tests
from .subject import InputError, Subject
from .testing import Refuted, check, gate, identify, replay, worst_case

__all__ = [
    "InputError",
    "Refuted",
    "Subject",
    "audit",
    "audit_tests",
    "check",
    "gate",
    "identify",
    "keras",
    "optax",
    "pytorch",
    "pytorch_schedule",
    "replay",
    "scipy",
    "worst_case",
]
