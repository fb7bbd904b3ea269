"""What one tracker did from one start to the end of a sequence."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from keepsight.io.boxes import NO_MARK, Boxes


class Mark(IntEnum):
    """What happened on a frame. The values are those of VOT's result files."""

    TRACKED = NO_MARK
    SKIPPED = 0
    STARTED = 1
    FAILED = 2


@dataclass(frozen=True, eq=False)
class Run:
    start: int
    """The zero-based frame that the arrays begin at."""
    boxes: Boxes
    ok: NDArray[np.float64]
    """1 or 0, and NaN where the tracker did not say."""
    seconds: NDArray[np.float64]
    """NaN where unknown."""
    marks: NDArray[np.int64]

    @classmethod
    def empty(cls, start: int, frames: int) -> "Run":
        unknown = np.full(frames, np.nan)
        return cls(start, np.full((frames, 4), np.nan), unknown, unknown.copy(), np.full(frames, Mark.SKIPPED.value))

    @property
    def updated(self) -> NDArray[np.bool_]:
        return np.isin(self.marks, (Mark.TRACKED, Mark.FAILED))

    def held_boxes(self) -> Boxes:
        """With each missing box replaced by the one before, as OTB does."""
        latest = np.maximum.accumulate(np.where(np.isnan(self.boxes[:, 0]), 0, np.arange(len(self.boxes))))
        return self.boxes[latest]
