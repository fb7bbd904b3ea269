"""Affine states, and the pixels under them.

A state is (x, y, width, height, turn, skew): the centre and size in pixels, and two angles in radians. It maps a
point u of the unit square around 0 to (x, y) + R(turn) [[1, skew], [0, 1]] diag(width, height) u.
"""

import math

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.result import Box

State = NDArray[np.float64]
"""Six numbers, or a row of six for each particle."""

CENTRE, SIZE, TURN, SKEW = slice(0, 2), slice(2, 4), 4, 5

_MAX_SIDE = 512
_OVERSAMPLING = 1.5
_SMALLEST = 4.0


def state_of(box: Box) -> State:
    x, y, width, height = box
    return np.array([x + width / 2, y + height / 2, width, height, 0, 0])


def box_of(state: State) -> Box:
    """The upright box of the same centre and size."""
    x, y, width, height = state[:4].tolist()
    return x - width / 2, y - height / 2, width, height


def confine(states: State, previous: State, frame: native.Frame) -> State:
    """Keep centres in the frame, and sizes between a few pixels and the frame's, unless they began outside."""
    extent = np.array([frame.width, frame.height], float)
    low = np.minimum(previous[:4], [0, 0, _SMALLEST, _SMALLEST])
    high = np.maximum(previous[:4], np.tile(extent, 2))
    return np.concatenate([states[..., :4].clip(low, high), states[..., 4:]], axis=-1)


def picture(frame: native.Frame, state: State, shape: tuple[int, int], context: float = 1.0) -> Floats:
    """The upright box, enlarged by `context`, as a grey image of 0..255."""
    x, y, width, height = state[:4].tolist()
    image = np.empty((1, *shape), np.float32)
    native.sample(frame, x, y, context * width, context * height, image)
    return image.reshape(shape)


def cut(frame: native.Frame, states: State, shape: tuple[int, int], context: float = 1.0) -> Floats:
    """A grey patch for each state, as [state, row, column]. The frame is read once, at a bounded resolution."""
    rows, columns = shape
    x, y, width, height, turn, skew = np.atleast_2d(states).T
    cos, sin = np.cos(turn), np.sin(turn)
    width, height = context * width, context * height
    # For each image axis: the centre, and the change along a patch's rows and down its columns.
    axes = (x, cos * width, (cos * skew - sin) * height), (y, sin * width, (sin * skew + cos) * height)
    pitches = float(width[0]) / columns, float(height[0]) / rows
    maps, spans = np.empty((len(x), 2, 3), np.float32), []
    for axis, (centre, across, down) in enumerate(axes):
        reach = (abs(across) + abs(down)) / 2
        start, step, count = _span((centre - reach).min(), (centre + reach).max(), pitches[axis])
        first = centre - across * (0.5 - 0.5 / columns) - down * (0.5 - 0.5 / rows)
        maps[:, axis, 0], maps[:, axis, 1] = across / (columns * step), down / (rows * step)
        maps[:, axis, 2] = (first - start) / step - 0.5
        spans.append((start + step * count / 2, step * count, count))
    middle, extent, counts = zip(*spans, strict=True)
    surroundings = picture(frame, np.array(middle + extent), counts[::-1])
    patches = np.empty((len(x), rows, columns), np.float32)
    native.warp(surroundings, maps, False, 0.0, patches)
    return patches


def _span(low: float, high: float, pitch: float) -> tuple[int, float, int]:
    """Start, step and count of samples that cover low..high. At a step of 1 they are the frame's own pixels."""
    start = math.floor(low) - 1
    length = float(high) + 1 - start
    step = max(1.0, pitch / _OVERSAMPLING, length / (_MAX_SIDE - 1))
    return start, step, max(2, math.ceil(length / step))
