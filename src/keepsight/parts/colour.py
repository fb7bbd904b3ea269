"""Colour evidence: how much likelier each colour is on the target than around it. It survives changes of pose."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, aligned_zeros, scratch
from keepsight.parts.geometry import Edges

_BINS = 4096
_INSIDE = 0.9  # of the box
_NOWHERE = (0.0, 0.0, 0.0, 0.0)


@dataclass
class ColourView:
    """The colours of one search window. Positions are in its blocks."""

    codes: NDArray[np.uint16]
    visible: Edges
    x: float
    y: float
    inside: float = 0.0
    """The mean likelihood in the box."""
    outside: float = 0.0
    """The same, in a rim half a box wide."""
    presence: float = 0.0
    """The share of the colours that tell the target from its surroundings which the box has."""


class ColourModel:
    def __init__(self, config: Config, width: float, height: float) -> None:
        """The target's width and height are in blocks."""
        self.config, self.width, self.height = config, width, height
        self.target, self.surroundings = aligned_zeros((_BINS,)), aligned_zeros((_BINS,))
        self.likelihood = aligned_zeros((_BINS,))

    def view(self, codes: NDArray[np.uint16], visible: Edges, sums: Floats, x: float, y: float) -> ColourView:
        inside = native.box_mean(sums, x, y, self.width, self.height)
        around = native.box_mean(sums, x, y, 2 * self.width, 2 * self.height)
        box, unseen = self._box(x, y, _INSIDE), self.config.colour_unseen
        presence = native.colour_presence(codes, visible, box, self.target, self.likelihood, unseen)
        return ColourView(codes, visible, x, y, inside, max(0.0, 4 * around - inside) / 3, presence)

    def add_contrast(self, image: Floats, scores: Floats) -> None:
        """Raise the score of each window of the image by how much more of the target's colours it has than its rim."""
        _, height, width = image.shape
        codes, sums = scratch("codes", (height, width), np.uint16), scratch("likelihood", (height + 1, width + 1))
        native.colour_codes(image, codes)
        native.sum_likelihood(codes, (0, width, 0, height), self.likelihood, sums)
        window = height - scores.shape[0] + 1, width - scores.shape[1] + 1
        native.add_contrast(sums, *window, self.config.search_colour, scores)

    def learn(self, view: ColourView, target_rate: float, surroundings_rate: float) -> None:
        codes, visible, x, y = view.codes, view.visible, view.x, view.y
        core, hole = self._box(x, y, self.config.colour_core), self._box(x, y, 1.1)
        ring = self._box(x, y, 1.0, self.config.colour_ring * math.sqrt(self.width * self.height))
        native.blend_histogram(self.target, codes, visible, core, _NOWHERE, target_rate)
        native.blend_histogram(self.surroundings, codes, visible, ring, hole, surroundings_rate)
        doubt, unseen = self.config.colour_doubt, self.config.colour_unseen
        native.tabulate_likelihood(self.target, self.surroundings, doubt, unseen, self.likelihood)

    def _box(self, x: float, y: float, scale: float, margin: float = 0.0) -> Edges:
        across, down = scale * self.width / 2 + margin, scale * self.height / 2 + margin
        return x - across, x + across, y - down, y + down
