"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

Frame = NDArray[Any]

DEFAULT_FPS = 30.0


class Source(ABC):
    """Frames in order, grey or BGR, each in an array of its own. Iterate once, inside a `with`."""

    name: str
    """Safe to print."""
    fps: float = DEFAULT_FPS
    frame_count: int | None = None
    """None if unknown. A video's is what its header claims, which some formats only estimate."""
    live: bool = False
    """Frames arrive in real time, whether or not they are read."""
    files: Sequence[Path] = ()

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    @abstractmethod
    def frames(self, skip: int = 0) -> Iterator[Frame]:
        """All but the first `skip` frames. A damaged source yields what it can, then raises."""

    def close(self) -> None:  # noqa: B027 (images hold nothing open)
        pass
