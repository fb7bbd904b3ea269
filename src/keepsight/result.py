"""What a tracker says about one frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

Box = tuple[float, float, float, float]
"""Zero-based x, y, width and height, in pixels."""

Status = Literal["tracking", "occluded", "lost"]


@dataclass(frozen=True, slots=True)
class Result:
    """Unpacks and indexes as OpenCV's pair: `ok, box = tracker.update(frame)`."""

    ok: bool
    box: Box
    """The best guess, even while not `ok`."""
    confidence: float
    """In 0..1."""
    occlusion: float = 0.0
    """The share of the target that looks covered, in 0..1."""
    status: Status = "tracking"
    frames_lost: int = 0
    """Frames in a row that were not `ok`, this one included."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.ok, self.box))

    def __getitem__(self, index: int) -> Any:
        return (self.ok, self.box)[index]
