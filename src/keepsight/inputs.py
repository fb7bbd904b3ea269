"""Checking what the caller hands over, and wrapping frames for the sampler."""

import math
import numbers
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels import native
from keepsight.result import Box

MAX_FRAME_SIDE = 32768
MAX_BOX_FRAMES = 100
"""A box may be this many times as wide or high as the frame."""

_PROBE = 8
_SURVEY = 64
_PIL_MODES_READ_AS_THEY_ARE = {"L", "RGB", "RGBA", "RGBX", "I", "I;16", "I;16B", "F"}


class Levels(NamedTuple):
    """The values that the sampler maps to 0 and 255."""

    black: float
    white: float


def as_array(frame: Any, rgb: bool) -> tuple[NDArray[Any], bool]:
    """The frame as an array that the sampler reads, and whether red comes first. Common types are not copied."""
    if not isinstance(frame, np.ndarray):
        if hasattr(frame, "getbands"):
            frame, rgb = frame if frame.mode in _PIL_MODES_READ_AS_THEY_ARE else frame.convert("RGB"), True
        elif frame is None:
            raise TypeError("the frame is None: the video has ended, or it could not be read")
        elif not hasattr(frame, "__array__") and not hasattr(frame, "__array_interface__"):
            raise TypeError(f"a frame must be a NumPy array or a PIL image, not {type(frame).__name__}")
        frame = np.asarray(frame)
    shape = frame.shape
    if not (len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))):
        raise ValueError(f"a frame must have the shape H×W, or H×W×C with 1, 3 or 4 channels, not {shape}")
    if not (0 < shape[0] <= MAX_FRAME_SIDE and 0 < shape[1] <= MAX_FRAME_SIDE):
        raise ValueError(f"a frame must be 1 to {MAX_FRAME_SIDE} pixels a side, not {shape[1]}×{shape[0]}")
    if frame.dtype not in native.KINDS:
        if frame.dtype.kind not in "buif":
            raise TypeError(f"a frame must hold integers or floats, not {frame.dtype}")
        frame = frame.astype(np.float32 if frame.itemsize <= 2 else np.float64)
    return frame, rgb


def check_size(array: NDArray[Any], first_shape: tuple[int, ...]) -> None:
    if array.shape[:2] != first_shape:
        raise ValueError(
            f"the frame is {array.shape[1]}×{array.shape[0]}, but tracking began on one of "
            f"{first_shape[1]}×{first_shape[0]}; start again when the size changes"
        )


def _thinned(array: NDArray[Any], count: int) -> NDArray[Any]:
    """About count × count pixels, without a fourth channel."""
    down, across = max(1, array.shape[0] // count), max(1, array.shape[1] // count)
    pixels = array[down // 2 :: down, across // 2 :: across]
    return pixels[..., :3] if pixels.ndim == 3 else pixels


def measure_levels(array: NDArray[Any], box: Box) -> Levels:
    """The range of the frame and of the target in it, leaving out hot and dead pixels."""
    x, y, width, height = box
    target = array[max(0, int(y)) : math.ceil(max(0, y + height)), max(0, int(x)) : math.ceil(max(0, x + width))]
    ends: list[float] = []
    for region in (array, target):
        values = _thinned(region, _SURVEY).ravel()
        values = np.sort(values[np.isfinite(values)])
        if values.size:
            outliers = values.size // 200
            ends += float(values[outliers]), float(values[-1 - outliers])
    return Levels(min(ends, default=0.0), max(ends, default=0.0))


def suits(levels: Levels, array: NDArray[Any]) -> bool:
    """Whether a few pixels of the frame still lie in the range, which a thermal camera's drift can leave."""
    values = np.sort(_thinned(array, _PROBE), axis=None)
    return levels.black < levels.white and levels.black <= float(values[values.size // 2]) <= levels.white


def levels_for(array: NDArray[Any], box: Box, known: Levels | None) -> Levels | None:
    """None for 8 bits, which are read as they are; otherwise the known levels for as long as they suit."""
    if array.itemsize == 1:  # `as_array` leaves only uint8 that narrow
        return None
    return known if known is not None and suits(known, array) else measure_levels(array, box)


def wrap(array: NDArray[Any], rgb: bool, levels: Levels | None) -> native.Frame:
    if levels is None:
        return native.Frame(array, rgb)
    span = levels.white - levels.black
    return native.Frame(array, rgb, levels.black, 255 / span if 1e-300 < span < math.inf else 0.0)


def as_box(box: Any, frame_width: int, frame_height: int) -> Box:
    try:
        values = np.asarray(box if hasattr(box, "__len__") else list(box), dtype=object).ravel()
    except (TypeError, ValueError):
        raise TypeError(f"a box must be four numbers (x, y, width, height), not {box!r}") from None
    if len(values) != 4:
        raise ValueError(f"a box must be four numbers (x, y, width, height), not {box!r}")
    if not all(isinstance(value, numbers.Number) or getattr(value, "ndim", None) == 0 for value in values):
        raise TypeError(f"a box must hold numbers, not {box!r}")
    try:
        x, y, width, height = checked = tuple(map(float, values))
    except OverflowError:
        raise ValueError("the box has a value too large for a float") from None
    if not all(map(math.isfinite, checked)):
        raise ValueError(f"the box {checked} has a NaN or infinite value")
    if width <= 0 or height <= 0:
        raise ValueError(f"the box {checked} is empty: its width and height must be positive")
    if x >= frame_width or y >= frame_height or x + width <= 0 or y + height <= 0:
        raise ValueError(f"the box {checked} lies wholly outside the {frame_width}×{frame_height} frame")
    if width > MAX_BOX_FRAMES * frame_width or height > MAX_BOX_FRAMES * frame_height:
        raise ValueError(f"the box {checked} is over {MAX_BOX_FRAMES} times the size of the frame")
    return x, y, width, height
