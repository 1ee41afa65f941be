"""The global random generators of PyTorch, NumPy and Python, of which each optimizer is given a seeded copy."""

import random
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from ..oracle import Oracle

State = tuple[bytes, Any, Any]


class Generators:
    """An optimizer that draws from them then repeats its run, whatever other instances do between its steps."""

    # The states are swapped only when another instance takes a turn, since copying them costs as much as a step.
    _holder: ClassVar["Generators | None"] = None
    _outside: ClassVar["Generators | None"] = None

    def __init__(self, torch: ModuleType) -> None:
        self._torch = torch
        self._state: State | None = None

    def take(self) -> None:
        """Makes the global generators this instance's."""
        holder = Generators._holder
        if holder is self:
            return
        if holder is None:
            holder = Generators._outside = Generators(self._torch)
        holder._state = holder.state()
        Generators._holder = self
        if self._state:
            self.restore(self._state)

    @classmethod
    def give_back(cls) -> None:
        """Leaves the generators as they were before any optimizer ran, for the test that shares this process."""
        if cls._outside:
            cls._outside.take()
        cls._holder = cls._outside = None

    def seed(self, seed: int) -> None:
        self._torch.default_generator.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)

    def reseed_if_used(self, before: State, f: Oracle) -> None:
        """Gives each run its own noise. Code that has drawn nothing leaves the run's random numbers to the problem."""
        if self.state() != before:
            self.seed(int(f.random() * 2**32))

    def state(self) -> State:
        name, key, *rest = np.random.get_state()
        return self._torch.get_rng_state().numpy().tobytes(), (name, np.asarray(key).tolist(), *rest), random.getstate()

    def restore(self, state: State) -> None:
        self._torch.set_rng_state(self._torch.frombuffer(bytearray(state[0]), dtype=self._torch.uint8))
        np.random.set_state(state[1])
        random.setstate(state[2])
