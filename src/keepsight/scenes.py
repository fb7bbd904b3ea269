"""Generated scenes with known boxes, for the demo, tests and benchmarks."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels import native
from keepsight.result import Box

Image = NDArray[np.uint8]


def resized(image: NDArray[np.generic], box: Box, width: int, height: int) -> NDArray[np.float32]:
    """The box of a colour image, resampled to H×W×3 floats."""
    tile = 512  # the most that the sampler makes at once
    frame, out = native.Frame(image), np.empty((height, width, 3), np.float32)
    step_x, step_y = box[2] / width, box[3] / height
    for top in range(0, height, tile):
        for left in range(0, width, tile):
            rows, columns = min(tile, height - top), min(tile, width - left)
            patch = np.empty((3, rows, columns), np.float32)
            centre = box[0] + (left + columns / 2) * step_x, box[1] + (top + rows / 2) * step_y
            native.sample(frame, *centre, columns * step_x, rows * step_y, patch)
            out[top : top + rows, left : left + columns] = patch.transpose(1, 2, 0)
    return out


def texture(width: int, height: int, seed: int, grain: float = 24.0, contrast: float = 30.0) -> Image:
    """Coloured blotches about `grain` pixels wide, with finer detail on them."""
    random = np.random.default_rng(seed)
    image = np.full((height, width, 3), random.uniform(95, 150, 3), np.float32)
    for size, weight in ((grain, 1.0), (max(1.0, grain / 4), 0.5)):
        rows, columns = math.ceil(height / size), math.ceil(width / size)
        blotches = random.normal(size=(rows, columns, 1)) + 0.5 * random.normal(size=(rows, columns, 3))
        image += contrast * weight * resized(blotches, (0, 0, width / size, height / size), width, height)
    return image.clip(0, 255).astype(np.uint8)


def sprite(seed: int, side: int = 96) -> Image:
    """An object to follow: coloured discs on a textured square."""
    random = np.random.default_rng(seed)
    image = texture(side, side, seed, grain=side / 4, contrast=45)
    y, x = np.mgrid[:side, :side] / side
    for _ in range(9):
        centre_x, centre_y = random.uniform(0.1, 0.9, 2)
        image[np.hypot(x - centre_x, y - centre_y) < random.uniform(0.08, 0.22)] = random.integers(0, 256, 3)
    return image


def _coverage(start: float, length: float, size: int) -> tuple[int, NDArray[np.float64]]:
    """The first pixel that a span touches, and the share of each that it covers."""
    first = max(0, math.floor(start))
    edges = np.arange(first, min(size, math.ceil(start + length)))
    return first, np.minimum(edges + 1, start + length) - np.maximum(edges, start)


def render(background: Image, layers: Iterable[tuple[Image, Box]]) -> Image:
    """Each image drawn into its box, to a fraction of a pixel, over a copy of the background."""
    frame = background.copy()
    for image, (x, y, width, height) in layers:
        (left, across), (top, down) = _coverage(x, width, frame.shape[1]), _coverage(y, height, frame.shape[0])
        if across.size and down.size:
            zoom_x, zoom_y = image.shape[1] / width, image.shape[0] / height
            part = (left - x) * zoom_x, (top - y) * zoom_y, across.size * zoom_x, down.size * zoom_y
            region = frame[top : top + down.size, left : left + across.size]
            change = np.outer(down, across)[..., None] * (resized(image, part, across.size, down.size) - region)
            region[...] = np.round(region + change)
    return frame


def demo() -> Iterator[tuple[Image, Box]]:
    """300 VGA frames with true boxes: an object grows as it crosses the view, and passes behind a pillar."""
    background, target = texture(640, 480, seed=1), sprite(seed=2)
    pillar = texture(120, 480, seed=3, grain=60, contrast=12) // 2
    for progress in np.linspace(0, 1, 300).tolist():
        size = 52 + 44 * progress
        box = 30 + 490 * progress, 200 + 70 * math.sin(2 * math.pi * progress), size, 1.15 * size
        yield render(background, [(target, box), (pillar, (270, 0, 120, 480))]), box
