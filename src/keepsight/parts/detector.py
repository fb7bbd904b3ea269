"""Re-detection (§2.2): an online SVM on step-coded windows, scored at every position of a region."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, scratch, work
from keepsight.parts import Lesson
from keepsight.parts.colour import ColourModel
from keepsight.parts.features import IIF_WINDOW
from keepsight.parts.geometry import Target, grid_shape
from keepsight.parts.svm import BudgetedSvm

AVOIDED_SCALE = 1.3
_PLANES = 16
_NEGATIVE_OVERLAP = 0.5
_NEGATIVES = 8  # the worst margin violators; the other windows would not become support vectors
_LABELS = np.array([1] + [-1] * _NEGATIVES, np.float32)
_INSIDE_BONUS = 100.0  # puts any allowed window before all others
_FIRST_ROUNDS = 4
_FIRST_REACH = 2


@functools.lru_cache(64)
def _training_corners(rows: int, columns: int, margin: int) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Corners and flat indices of a grid of windows that overlap the centred target by half or less, then its own."""
    y, x = np.mgrid[: 2 * margin + 1 : 2, : 2 * margin + 1 : 2].reshape(2, -1)
    common = (rows - abs(y - margin)).clip(0) * (columns - abs(x - margin)).clip(0)
    apart = common <= _NEGATIVE_OVERLAP * (2 * rows * columns - common)
    y, x = np.append(y[apart], margin), np.append(x[apart], margin)
    return np.column_stack([y, x]).astype(np.int32), y * (2 * margin + 1) + x


class Detector:
    def __init__(self, config: Config, frame: native.Frame, target: Target) -> None:
        self.rows, self.columns = grid_shape(target, config.svm_positions, fewest=math.isqrt(config.svm_positions) // 2)
        self.margin = round(math.sqrt(config.svm_positions))
        """The target's size, in positions."""
        length = _PLANES * self.rows * self.columns
        self.svm = BudgetedSvm(length, config.svm_cost, config.svm_budget, config.svm_positives, _NEGATIVES + 1)
        margin = _FIRST_REACH * self.margin
        code = self._encode(self._read(frame, target, margin, margin))
        for _ in range(_FIRST_ROUNDS):
            self._learn(code, margin)

    def search(
        self,
        frame: native.Frame,
        around: Target,
        down: int,
        across: int,
        avoid: tuple[Target, ...],
        colours: ColourModel | None,
    ) -> tuple[Target, float]:
        """The best window within so many positions of `around` and away from those to avoid, and its score."""
        image = self._read(frame, around, down, across)
        scores = self._score(self._encode(image))
        if colours:
            colours.add_contrast(image, scores)
        step_x, step_y = around.width / self.columns, around.height / self.rows
        left, top = around.x - across * step_x, around.y - down * step_y

        def block(x0: float, x1: float, y0: float, y1: float) -> tuple[slice, slice]:
            return (
                slice(max(0, round((y0 - top) / step_y)), max(0, round((y1 - top) / step_y) + 1)),
                slice(max(0, round((x0 - left) / step_x)), max(0, round((x1 - left) / step_x) + 1)),
            )

        scores[block(0, frame.width, 0, frame.height)] += _INSIDE_BONUS
        for other in avoid:
            if around.width <= other.width <= AVOIDED_SCALE * around.width:  # at another size it is a new try
                scores[block(*other.edges)] -= _INSIDE_BONUS
        row, column = divmod(int(scores.argmax()), scores.shape[1])
        return around.at(left + column * step_x, top + row * step_y), float(scores[row, column]) - _INSIDE_BONUS

    def study(self, frame: native.Frame, target: Target) -> Lesson:
        code = self._encode(self._read(frame, target, self.margin, self.margin))
        return lambda: self._learn(code, self.margin)

    def _read(self, frame: native.Frame, target: Target, down: int, across: int) -> Floats:
        height, width = self.rows + 2 * down, self.columns + 2 * across
        image = scratch("image", (frame.planes, height, width))
        target.scaled(width / self.columns, height / self.rows).sample(frame, image)
        return image

    def _encode(self, image: Floats) -> NDArray[np.int16]:
        code = scratch("step code", (_PLANES, *image.shape[1:]), np.int16)
        native.step_code(image, IIF_WINDOW, work(), code)
        return code

    def _score(self, code: NDArray[np.int16]) -> Floats:
        scores = scratch("svm scores", (code.shape[1] - self.rows + 1, code.shape[2] - self.columns + 1))
        native.score_windows(code, self.svm.weights.reshape(_PLANES, self.rows, self.columns), work(), scores)
        return scores

    def _learn(self, code: NDArray[np.int16], margin: int) -> None:
        corners, indices = _training_corners(self.rows, self.columns, margin)
        scores = self._score(code).take(indices) + self.svm.bias
        if self.svm.size:
            worst = [i for i in scores[:-1].argpartition(-_NEGATIVES)[-_NEGATIVES:].tolist() if scores[i] > -1]
            if not worst and scores[-1] >= 1:
                return
        else:
            worst = np.linspace(0, len(corners) - 2, _NEGATIVES).astype(int).tolist()
        chosen = corners.take([-1, *worst], axis=0)
        samples = scratch("svm samples", (len(chosen), self.svm.weights.size))
        native.cut_windows(code, chosen, self.rows, self.columns, samples)
        self.svm.learn(samples, _LABELS[: len(chosen)])
