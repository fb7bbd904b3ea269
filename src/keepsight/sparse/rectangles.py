"""Compressive features: signed sums of a few random rectangles, read from an integral image."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from keepsight.kernels.workspace import Floats
from keepsight.sparse.jit import compiled

Integers = NDArray[np.int32]

_RECTANGLES = 4
_LOG_FLOOR = -69.0
"""Densities count as at least 1e-30, so that no one feature can veto a shift."""


def draw(random: Generator, count: int, sides: NDArray[np.int64]) -> tuple[NDArray[np.uint64], Integers]:
    """For each feature, four rectangles (left, top, right, bottom) and their signs, of which up to two are 0."""
    near = random.integers(0, sides - 2, (count, _RECTANGLES, 2))
    corners = np.concatenate([near, random.integers(near + 1, sides)], axis=2)
    used = np.arange(_RECTANGLES) < random.integers(2, _RECTANGLES + 1, (count, 1))
    return corners.astype(np.uint64), (used * random.choice([-1, 1], used.shape)).astype(np.int32)


@compiled
def integrate(image: Floats) -> Integers:
    """The integral image, in whole grey levels so that it is exact."""
    rows, columns = image.shape
    sums = np.zeros((rows + 1, columns + 1), np.int32)
    for y in range(rows):
        line = 0
        for x in range(columns):
            line += int(image[y, x] + np.float32(0.5))
            sums[y + 1, x + 1] = sums[y, x + 1] + line
    return sums


@compiled
def features_at(sums: Integers, corners: NDArray[np.uint64], signs: Integers, shifts: NDArray[np.uint64]) -> Floats:
    """Every feature at each shift (y, x)."""
    values = np.zeros((len(shifts), len(signs)), np.float32)
    for i in range(len(shifts)):
        y, x = shifts[i, 0], shifts[i, 1]
        for feature in range(len(signs)):
            total = 0
            for k in range(_RECTANGLES):
                left, top = x + corners[feature, k, 0], y + corners[feature, k, 1]
                right, bottom = x + corners[feature, k, 2], y + corners[feature, k, 3]
                inside = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
                total += signs[feature, k] * inside
            values[i, feature] = total
    return values


@compiled
def log_odds(
    sums: Integers, corners: NDArray[np.uint64], signs: Integers, means: Floats, variances: Floats, side: int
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
                left, top, right, bottom = corners[feature, k]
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
