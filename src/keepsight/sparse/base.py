"""What the survey's trackers share: a seed, updates that are all or nothing, and the meaning of `ok`."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from keepsight.base import BaseTracker
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.result import Box, Result, Status
from keepsight.settings import Settings, within
from keepsight.sparse.features import unit, whiten
from keepsight.sparse.states import State, box_of, picture, state_of

_THUMBNAIL = 16, 16
_THUMBNAIL_CONTEXT = 1.2
_MEMORY_RATE = 0.1
_BLANK_CONTEXT = 3.0
_BLANK_LEVELS = 0.5


@dataclass(frozen=True, kw_only=True)
class SparseConfig(Settings):
    seed: int = within(0, 0, 2**64 - 1)
    least_resemblance: float = within(0.4, -1, 1)


ConfigT = TypeVar("ConfigT", bound=SparseConfig)


class SparseTracker(BaseTracker, Generic[ConfigT]):
    """A subclass assigns new values to its attributes and never changes one in place, so a failure can be undone."""

    config: ConfigT
    """On the class, the defaults."""

    def __init__(self, *, color: str = "bgr", **overrides: Any) -> None:
        super().__init__(color)
        self.config = self.config.replace(**overrides)
        self.random = np.random.default_rng(self.config.seed)

    @abstractmethod
    def begin(self, frame: native.Frame) -> None:
        """Build the model from the target at `self.state`."""

    @abstractmethod
    def follow(self, frame: native.Frame) -> float:
        """Move `self.state`, learn, and return the log-likelihood of the new state."""

    def place(self, state: State) -> None:
        """Put the target somewhere without searching."""
        self.state = state

    def _start(self, frame: native.Frame, box: Box) -> None:
        with self._all_or_nothing():
            self.random = np.random.default_rng(self.config.seed)
            self.age, self.occlusion = 0, 0.0
            self._move(frame, box)
            self.begin(frame)

    def _move(self, frame: native.Frame, box: Box) -> None:
        state = state_of(box)
        self._memory, self._frames_lost = _thumbnail(frame, state), 0
        self.place(state)

    def _step(self, frame: native.Frame) -> Result:
        with self._all_or_nothing():
            ok, confidence = False, 0.0
            # On a blank view every candidate ties, and learning from it would wipe the model.
            if np.ptp(picture(frame, self.state, _THUMBNAIL, _BLANK_CONTEXT)) > _BLANK_LEVELS:
                self.age += 1
                confidence = math.exp(min(0.0, self.follow(frame)))
                ok = self._recognise(frame)
            self._frames_lost = 0 if ok else self._frames_lost + 1
        status: Status = "tracking" if ok else "lost"
        return Result(ok, box_of(self.state), confidence, self.occlusion, status, self._frames_lost)

    def _recognise(self, frame: native.Frame) -> bool:
        """Whether the box looks like those of recent `ok` frames. The search never depends on this."""
        thumbnail = _thumbnail(frame, self.state)
        ok = float(thumbnail @ self._memory) >= self.config.least_resemblance
        if ok:
            self._memory = unit(self._memory + _MEMORY_RATE * (thumbnail - self._memory))
        return ok

    @contextlib.contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        attributes, draws = dict(vars(self)), self.random.bit_generator.state
        try:
            yield
        except BaseException:
            self.__dict__ = attributes
            self.random.bit_generator.state = draws
            raise


def _thumbnail(frame: native.Frame, state: State) -> Floats:
    return whiten(picture(frame, state, _THUMBNAIL, _THUMBNAIL_CONTEXT).ravel())
