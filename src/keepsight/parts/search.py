"""Looking for a lost target over the whole frame and at several sizes, a few tiles a frame."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.parts.colour import ColourModel
from keepsight.parts.course import Course
from keepsight.parts.detector import AVOIDED_SCALE, Detector
from keepsight.parts.geometry import Target

_REACH = (30, 40)  # positions above and beside a tile's centre
_SCALES = (1.0, 0.72, 1.4, 0.52, 1.95)
_SMALLEST = 23.0  # pixels; the target is not looked for at sizes under this, other than its own
_REMEMBERED = 6
_LOOKALIKES = 4
_LOOKALIKE_REACH = 0.8  # in sizes: how far one may have moved since it was last seen
_LOOKALIKE_MEMORY = 40  # frames

Layout = tuple[Target, int, int]


@dataclass
class Search:
    """How far a search has come, and what it has met."""

    lookalikes: tuple[tuple[Target, int], ...] = ()
    """Objects that pass for the target but were seen beside it: where each last was, and in which frame."""
    tile: int = 0
    turn: int = 0
    rejected: tuple[Target, ...] = ()
    """Recent proposals, which are passed over so that one false match cannot hide the target."""

    def rested(self) -> "Search":
        return Search(self.lookalikes) if self.turn else self

    def avoiding(self, target: Target) -> "Search":
        return replace(self, rejected=(target.scaled(AVOIDED_SCALE, AVOIDED_SCALE),))

    def propose(
        self, config: Config, detector: Detector, colours: ColourModel | None, frame: native.Frame, course: Course
    ) -> tuple[Target, "Search"]:
        """The SVM's best window in this frame's tiles, and the search that the next frame goes on with."""
        last, count = course.target, config.search_tiles if course.frames_lost > 1 else 0
        layouts = list(_layouts(detector, frame, last)) if count else []
        tiles = [_tile(detector, frame, layouts, self.tile + i) for i in range(count)]
        if not tiles or self.turn % 2 == 0:
            reach = round(config.search_reach * detector.margin)
            tiles.append((last, reach, reach))
        found = [detector.search(frame, *tile, self.rejected, colours) for tile in tiles]
        proposal, _ = max(found, key=lambda pair: pair[1])
        rejected = (*self.rejected[1 - _REMEMBERED :], proposal)
        return proposal, Search(self.lookalikes, self.tile + count, self.turn + 1, rejected)

    def knows_lookalike(self, found: Target, last: Target, turn: int) -> bool:
        """Whether what was found is nearer to a look-alike than to the target's last place."""
        return bool(self.lookalikes) and any(
            turn - when < _LOOKALIKE_MEMORY
            and found.distance_to(place) < min(_LOOKALIKE_REACH, found.distance_to(last))
            for place, when in self.lookalikes
        )

    def noting_lookalike(self, found: Target, turn: int) -> "Search":
        others = [(place, when) for place, when in self.lookalikes if found.distance_to(place) >= _LOOKALIKE_REACH]
        return replace(self, lookalikes=(*others[1 - _LOOKALIKES :], (found, turn)))


def _layouts(detector: Detector, frame: native.Frame, last: Target) -> Iterator[Layout]:
    """Each size to look for, with the rows and columns of tiles that cover the frame."""
    for scale in _SCALES:
        size = last.scaled(scale, scale)
        if scale == 1 or (size.size >= _SMALLEST and size.width <= frame.width and size.height <= frame.height):
            rows = math.ceil(frame.height / size.height * detector.rows / (2 * _REACH[0]))
            columns = math.ceil(frame.width / size.width * detector.columns / (2 * _REACH[1]))
            yield size, rows, columns


def _tile(detector: Detector, frame: native.Frame, layouts: list[Layout], index: int) -> tuple[Target, int, int]:
    index %= sum(rows * columns for _, rows, columns in layouts)
    remaining = iter(layouts)
    size, rows, columns = next(remaining)
    while index >= rows * columns:
        index -= rows * columns
        size, rows, columns = next(remaining)
    width, height = frame.width / columns, frame.height / rows
    centre = size.at((index % columns + 0.5) * width, (index // columns + 0.5) * height)
    return (
        centre,
        math.ceil(height / size.height * detector.rows / 2),
        math.ceil(width / size.width * detector.columns / 2),
    )
