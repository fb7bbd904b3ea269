"""What every tracker has in common: checked input, one thread at a time, and pickling."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from numpy.typing import NDArray

from keepsight import inputs
from keepsight.kernels import native
from keepsight.result import Box, Result


class NotInitialisedError(ValueError):
    """`update` or `correct` came before `init`."""


class ConcurrentUseError(RuntimeError):
    """Two threads entered one tracker."""


class Exclusive:
    """A lock that refuses a second thread instead of making it wait, and that pickles as a free one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise ConcurrentUseError("another thread is inside this tracker; give each thread its own")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Callable[[], "Exclusive"], tuple[()]]:
        with self:
            return Exclusive, ()


class BaseTracker(ABC):
    """A subclass's `_start`, `_step` and `_move` must finish reading the frame before they change any state."""

    stages: ClassVar[tuple[str, ...]] = ()
    """The methods that make up an update, for profiling."""

    def __init__(self, color: str = "bgr") -> None:
        if not isinstance(color, str) or color.lower() not in ("bgr", "rgb"):
            raise ValueError(f'color must be "bgr" or "rgb", not {color!r}')
        self._exclusive = Exclusive()
        self.color = color.lower()
        self._frame_shape: tuple[int, ...] | None = None
        self._levels: inputs.Levels | None = None
        self._box: Box = (0.0, 0.0, 0.0, 0.0)

    def init(self, frame: Any, box: Any) -> None:
        """Start on the zero-based box (x, y, width, height), forgetting everything from before."""
        with self._exclusive:
            array, rgb = inputs.as_array(frame, self.color == "rgb")
            checked = inputs.as_box(box, array.shape[1], array.shape[0])
            levels = inputs.levels_for(array, checked, None)
            self._start(inputs.wrap(array, rgb, levels), checked)
            self._frame_shape, self._levels, self._box = array.shape[:2], levels, checked

    def update(self, frame: Any) -> Result:
        """Follow the target into the next frame. If this raises, the tracker is as it was."""
        with self._exclusive:
            array, rgb = self._next_array(frame, "update")
            levels = inputs.levels_for(array, self._box, self._levels)
            result = self._step(inputs.wrap(array, rgb, levels))
            self._box = result.box
            if result.ok:
                self._levels = levels
            return result

    def correct(self, frame: Any, box: Any) -> None:
        """Move to a box that something else has found in this frame, keeping what was learned."""
        with self._exclusive:
            array, rgb = self._next_array(frame, "correct")
            checked = inputs.as_box(box, array.shape[1], array.shape[0])
            levels = inputs.levels_for(array, checked, self._levels)
            self._move(inputs.wrap(array, rgb, levels), checked)
            self._levels, self._box = levels, checked

    def _next_array(self, frame: Any, action: str) -> tuple[NDArray[Any], bool]:
        if self._frame_shape is None:
            raise NotInitialisedError(f"call init(frame, box) before {action}")
        array, rgb = inputs.as_array(frame, self.color == "rgb")
        inputs.check_size(array, self._frame_shape)
        return array, rgb

    @abstractmethod
    def _start(self, frame: native.Frame, box: Box) -> None: ...

    @abstractmethod
    def _step(self, frame: native.Frame) -> Result: ...

    @abstractmethod
    def _move(self, frame: native.Frame, box: Box) -> None: ...
