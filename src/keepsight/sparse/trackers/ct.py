"""CT (Zhang et al. 2012): sparse random sums of rectangles, under a naive Bayes classifier, at every shift."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from keepsight.kernels import native
from keepsight.settings import within
from keepsight.sparse import rectangles, states
from keepsight.sparse.base import SparseConfig, SparseTracker
from keepsight.sparse.states import CENTRE, SIZE, State

_SIDES = 8, 128
"""A box is resampled if it has fewer or more pixels a side."""
_POSITIVE_RADIUS, _NEGATIVE_GAP, _NEGATIVE_REACH = 4, 8, 1.5
_NEGATIVES = 50


@dataclass(frozen=True, kw_only=True)
class CTConfig(SparseConfig):
    features: int = within(150, 1, 2000)
    radius: int = within(20, 8, 64)
    learning_rate: float = within(0.15, 0.001, 1)


class CT(SparseTracker[CTConfig]):
    config = CTConfig()
    stages = ("search", "learn")

    def begin(self, frame: native.Frame) -> None:
        count = self.config.features
        self.sides = np.rint(self.state[SIZE]).clip(*_SIDES).astype(int)
        self.corners, self.signs = rectangles.draw(self.random, count, self.sides)
        self.reach = round(_NEGATIVE_REACH * self.config.radius)
        distances = _distances(self.reach)
        self.near = np.argwhere(distances < _POSITIVE_RADIUS).astype(np.uint64)
        self.far = np.argwhere((distances >= _NEGATIVE_GAP) & (distances < self.reach)).astype(np.uint64)
        self.outside = np.where(_distances(self.config.radius) < self.config.radius, 0, -np.inf)
        self.means, self.variances = np.zeros((2, count), np.float32), np.ones((2, count), np.float32)
        self.learn(frame, rate=1.0)

    def follow(self, frame: native.Frame) -> float:
        score = self.search(frame)
        self.learn(frame, self.config.learning_rate)
        return score

    def search(self, frame: native.Frame) -> float:
        radius = self.config.radius
        integral, gaussians = self._integral(frame, radius), (self.means, self.variances)
        odds = rectangles.log_odds(integral, self.corners, self.signs, *gaussians, 2 * radius + 1) + self.outside
        row, column = divmod(int(odds.argmax()), 2 * radius + 1)
        moved: State = self.state.copy()
        moved[CENTRE] += np.array([column - radius, row - radius]) * self._pitch()
        self.state = states.confine(moved, self.state, frame)
        return float(log_expit(odds[row, column] / self.config.features))

    def learn(self, frame: native.Frame, rate: float) -> None:
        integral = self._integral(frame, self.reach)
        groups = self.near, self.far[self.random.integers(len(self.far), size=_NEGATIVES)]
        values = [rectangles.features_at(integral, self.corners, self.signs, shifts) for shifts in groups]
        change = np.array([group.mean(axis=0) for group in values]) - self.means
        variances = np.array([group.var(axis=0) for group in values]) + 1
        self.variances = (1 - rate) * self.variances + rate * variances + rate * (1 - rate) * change**2
        self.means = self.means + rate * change

    def _pitch(self) -> State:
        """Pixels a sample: exactly 1 unless the box is resampled."""
        size = self.state[SIZE]
        pitch: State = np.where(np.rint(size) == self.sides, 1, size / self.sides)
        return pitch

    def _integral(self, frame: native.Frame, margin: int) -> rectangles.Integers:
        columns, rows = counts = self.sides + 2 * margin
        window = np.concatenate([self.state[CENTRE], counts * self._pitch()])
        return rectangles.integrate(states.picture(frame, window, (rows, columns)))


def _distances(radius: int) -> NDArray[np.float64]:
    offsets = np.arange(-radius, radius + 1.0)
    distances: NDArray[np.float64] = np.hypot(offsets[:, None], offsets)
    return distances
