"""Turning grey patches into vectors. A vector lies along the last axis, here and throughout the package."""

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, work
from keepsight.sparse.jit import compiled

HOG_CHANNELS = 31
HOG_CELL = 4


def flat(patches: Floats) -> Floats:
    """One row for each entry of the first axis."""
    return patches.reshape(len(patches), -1)


def energy(vectors: Floats) -> Floats:
    """Squared lengths."""
    squares: Floats = np.einsum("...i,...i->...", vectors, vectors)
    return squares


def squared_distances(rows: Floats, columns: Floats, products: Floats) -> Floats:
    """Between all pairs, given products = rows @ columns.T."""
    distances: Floats = np.maximum(energy(rows)[:, None] + energy(columns) - 2 * products, 0)
    return distances


def unit(vectors: Floats) -> Floats:
    """Divided by their length. Zero stays zero."""
    return _normalised(vectors, False)


def whiten(vectors: Floats) -> Floats:
    """Less their mean, then unit. A flat vector becomes zero."""
    return _normalised(vectors, True)


def local_patches(patches: Floats, side: int, stride: int, centred: bool = False) -> Floats:
    """[patch, position, pixel]: the square parts of each patch in reading order, unit or, if `centred`, whitened."""
    down, across = ((length - side) // stride + 1 for length in patches.shape[1:])
    parts = np.empty((len(patches), down * across, side * side), np.float32)
    _cut_parts(np.ascontiguousarray(patches, np.float32), side, stride, across, centred, parts)
    return parts


def likeness(patches: Floats, templates: Floats, side: int, stride: int) -> Floats:
    """A cheap stand-in for local codes: how near each part is to the same part of its nearest template.

    The parts' logarithms are summed, so a few covered ones cost little.
    """
    parts, known = (local_patches(images, side, stride, centred=True) for images in (patches, templates))
    cosines = parts.swapaxes(0, 1) @ known.transpose(1, 2, 0)
    scores: Floats = -np.log(1.01 - cosines.max(axis=2)).sum(axis=0)
    return scores


def hog(patches: Floats) -> Floats:
    """[patch, channel, row, column], in cells of four pixels."""
    count, rows, columns = patches.shape
    maps = np.empty((count, HOG_CHANNELS, rows // HOG_CELL, columns // HOG_CELL), np.float32)
    for patch, out in zip(patches, maps, strict=True):
        native.hog(patch[None], work(), out)
    return maps


def _normalised(vectors: Floats, centred: bool) -> Floats:
    rows = np.array(vectors, np.float32, order="C").reshape(-1, vectors.shape[-1])
    _normalise(rows, centred)
    return rows.reshape(vectors.shape)


@compiled
def _normalise(rows: Floats, centred: bool) -> None:
    count, length = rows.shape
    for i in range(count):
        total = squares = np.float32(0)
        if centred:
            for j in range(length):
                total += rows[i, j]
        mean = total / np.float32(length)
        for j in range(length):
            squares += (rows[i, j] - mean) * (rows[i, j] - mean)
        # Below this, what is left of a flat vector is rounding error.
        factor = np.float32(1 / np.sqrt(squares) if squares > 1e-10 * total * mean + 1e-20 else 0)
        for j in range(length):
            rows[i, j] = (rows[i, j] - mean) * factor


@compiled
def _cut_parts(patches: Floats, side: int, stride: int, across: int, centred: bool, parts: Floats) -> None:
    # Unsigned indices spare Numba its check for negative ones, which stops vectorisation.
    width = np.uint64(side)
    for i in range(len(parts)):
        for k in range(parts.shape[1]):
            top, left = k // across * stride, np.uint64(k % across * stride)
            for y in range(side):
                start = np.uint64(y * side)
                for x in range(width):
                    parts[i, k, start + x] = patches[i, top + y, left + x]
        _normalise(parts[i], centred)
