"""CT (Zhang et al. 2012): sparse random sums of rectangles, under a naive Bayes classifier, at every shift."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import states
from keepsight.sparse.base import SparseConfig, SparseTracker
from keepsight.sparse.jit import compiled
from keepsight.sparse.states import CENTRE, SIZE, State

Integers = NDArray[np.int32]

_SIDES = 8, 128
"""A box is resampled if it has fewer or more pixels a side."""
_RECTANGLES = 4
_POSITIVE_RADIUS, _NEGATIVE_GAP, _NEGATIVE_REACH = 4, 8, 1.5
_NEGATIVES = 50
_LOG_FLOOR = -69.0
"""Densities count as at least 1e-30, so that no one feature can veto a shift."""


@dataclass(frozen=True, kw_only=True)
class CTConfig(SparseConfig):
    features: int = within(150, 1, 2000)
    radius: int = within(20, 8, 64)
    learning_rate: float = within(0.15, 0.001, 1)


class CT(SparseTracker[CTConfig]):
    config = CTConfig()
    stages = ("search", "learn")

    def begin(self, frame: native.Frame) -> None:
        count, random = self.config.features, self.random
        self.sides = np.rint(self.state[SIZE]).clip(*_SIDES).astype(int)
        near = random.integers(0, self.sides - 2, (count, _RECTANGLES, 2))
        far = random.integers(near + 1, self.sides)
        self.rectangles = np.concatenate([near, far], axis=2).astype(np.uint64)
        used = np.arange(_RECTANGLES) < random.integers(2, _RECTANGLES + 1, (count, 1))
        self.signs = (used * random.choice([-1, 1], used.shape)).astype(np.int32)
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
        odds = _log_odds(integral, self.rectangles, self.signs, *gaussians, 2 * radius + 1) + self.outside
        row, column = divmod(int(odds.argmax()), 2 * radius + 1)
        moved: State = self.state.copy()
        moved[CENTRE] += np.array([column - radius, row - radius]) * self._pitch()
        self.state = states.confine(moved, self.state, frame)
        return float(log_expit(odds[row, column] / self.config.features))

    def learn(self, frame: native.Frame, rate: float) -> None:
        integral = self._integral(frame, self.reach)
        groups = self.near, self.far[self.random.integers(len(self.far), size=_NEGATIVES)]
        values = [_features_at(integral, self.rectangles, self.signs, shifts) for shifts in groups]
        change = np.array([group.mean(axis=0) for group in values]) - self.means
        variances = np.array([group.var(axis=0) for group in values]) + 1
        self.variances = (1 - rate) * self.variances + rate * variances + rate * (1 - rate) * change**2
        self.means = self.means + rate * change

    def _pitch(self) -> State:
        """Pixels a sample: exactly 1 unless the box is resampled."""
        size = self.state[SIZE]
        pitch: State = np.where(np.rint(size) == self.sides, 1, size / self.sides)
        return pitch

    def _integral(self, frame: native.Frame, margin: int) -> Integers:
        columns, rows = counts = self.sides + 2 * margin
        window = np.concatenate([self.state[CENTRE], counts * self._pitch()])
        return _integrate(states.picture(frame, window, (rows, columns)))


def _distances(radius: int) -> NDArray[np.float64]:
    offsets = np.arange(-radius, radius + 1.0)
    return np.hypot(offsets[:, None], offsets)


@compiled
def _integrate(image: Floats) -> Integers:
    rows, columns = image.shape
    sums = np.zeros((rows + 1, columns + 1), np.int32)
    for y in range(rows):
        line = 0
        for x in range(columns):
            line += int(image[y, x] + np.float32(0.5))
            sums[y + 1, x + 1] = sums[y, x + 1] + line
    return sums


@compiled
def _features_at(sums: Integers, rectangles: NDArray[np.uint64], signs: Integers, shifts: NDArray[np.uint64]) -> Floats:
    values = np.zeros((len(shifts), len(signs)), np.float32)
    for i in range(len(shifts)):
        y, x = shifts[i, 0], shifts[i, 1]
        for feature in range(len(signs)):
            total = 0
            for k in range(_RECTANGLES):
                left, top = x + rectangles[feature, k, 0], y + rectangles[feature, k, 1]
                right, bottom = x + rectangles[feature, k, 2], y + rectangles[feature, k, 3]
                inside = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
                total += signs[feature, k] * inside
            values[i, feature] = total
    return values


@compiled
def _log_odds(
    sums: Integers, rectangles: NDArray[np.uint64], signs: Integers, means: Floats, variances: Floats, side: int
) -> Floats:
    """Σ log(p₊/p₋) for side × side shifts. Rows run on as one line, which vectorises better than short ones."""
    line, pitch = sums.ravel(), np.uint64(sums.shape[1])
    length = np.uint64((side - 1) * sums.shape[1] + side)
    odds, values = np.zeros(side * sums.shape[1], np.float32), np.empty(length, np.int32)
    floor = np.float32(_LOG_FLOOR)
    for feature in range(len(signs)):
        values[:] = 0
        for k in range(_RECTANGLES):
            sign = signs[feature, k]
            if sign:
                left, top, right, bottom = rectangles[feature, k]
                a, b, c, d = top * pitch + left, top * pitch + right, bottom * pitch + left, bottom * pitch + right
                for i in range(length):
                    values[i] += sign * (line[a + i] - line[b + i] - line[c + i] + line[d + i])
        own_mean, other_mean = means[0, feature], means[1, feature]
        own_fall, other_fall = np.float32(0.5) / variances[:, feature]
        own_top, other_top = np.float32(-0.5) * np.log(variances[:, feature])
        for i in range(length):
            own, other = np.float32(values[i]) - own_mean, np.float32(values[i]) - other_mean
            odds[i] += max(own_top - own_fall * own * own, floor) - max(other_top - other_fall * other * other, floor)
    return odds.reshape(side, -1)[:, :side].copy()
