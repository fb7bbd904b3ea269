"""Looking for a lost target over the whole frame and at several sizes, a few tiles a frame."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.parts.colour import ColourModel
from keepsight.parts.course import Course
from keepsight.parts.detector import Detector
from keepsight.parts.geometry import Target

_REACH = (30, 40)  # positions above and beside a tile's centre
_SCALES = (1.0, 0.72, 1.4, 0.52, 1.95)
_SMALLEST = 23.0  # pixels; the target is not looked for at sizes under this, other than its own
_REMEMBERED = 6


class Sweep(NamedTuple):
    """How far a search has come."""

    tile: int = 0
    turn: int = 0
    rejected: tuple[Target, ...] = ()
    """Recent proposals, which are passed over so that one look-alike cannot hide the target."""


def propose(
    config: Config, detector: Detector, colours: ColourModel | None, frame: native.Frame, course: Course, sweep: Sweep
) -> tuple[Target, Sweep]:
    """The SVM's best window in this frame's tiles, and the sweep that the next frame goes on with."""
    last, count = course.target, config.search_tiles if course.frames_lost > 1 else 0
    tiles = [_tile(detector, frame, last, sweep.tile + i) for i in range(count)]
    if not tiles or sweep.turn % 2 == 0:
        reach = round(config.search_reach * detector.margin)
        tiles.append((last, reach, reach))
    proposal, _ = max(
        (detector.search(frame, *tile, sweep.rejected, colours) for tile in tiles), key=lambda found: found[1]
    )
    return proposal, Sweep(sweep.tile + count, sweep.turn + 1, (*sweep.rejected[1 - _REMEMBERED :], proposal))


def _layouts(detector: Detector, frame: native.Frame, last: Target) -> Iterator[tuple[Target, int, int]]:
    """Each size to look for, with the rows and columns of tiles that cover the frame."""
    for scale in _SCALES:
        size = last.scaled(scale, scale)
        if scale == 1 or (size.size >= _SMALLEST and size.width <= frame.width and size.height <= frame.height):
            rows = math.ceil(frame.height / size.height * detector.rows / (2 * _REACH[0]))
            columns = math.ceil(frame.width / size.width * detector.columns / (2 * _REACH[1]))
            yield size, rows, columns


def _tile(detector: Detector, frame: native.Frame, last: Target, index: int) -> tuple[Target, int, int]:
    layouts = list(_layouts(detector, frame, last))
    index %= sum(rows * columns for _, rows, columns in layouts)
    for size, rows, columns in layouts:  # noqa: B007
        if index < rows * columns:
            break
        index -= rows * columns
    width, height = frame.width / columns, frame.height / rows
    centre = size.at((index % columns + 0.5) * width, (index // columns + 0.5) * height)
    return (
        centre,
        math.ceil(height / size.height * detector.rows / 2),
        math.ceil(width / size.width * detector.columns / 2),
    )
