"""Describing a region of the frame: HOG, colour names and the illumination-invariant feature (§2.1)."""

import functools
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, aligned_zeros, scratch, work
from keepsight.parts.geometry import Target

HOG_CHANNELS = 31
COLOUR_NAMES = 11
CHANNELS = HOG_CHANNELS + COLOUR_NAMES + 1
IIF_WINDOW = 4


@functools.cache
def colour_name_table() -> NDArray[np.uint8]:
    """Made by scripts/make_colour_names.py; then comes brightness, and padding so that a row is one vector."""
    table = aligned_zeros((32768, 16), np.uint8)
    with resources.files("keepsight.parts").joinpath("colour_names.npy").open("rb") as file:
        table[:, :COLOUR_NAMES] = np.load(file)
    code = np.arange(32768)
    table[:, COLOUR_NAMES] = 2 * (code % 32 + 2 * (code // 32 % 32) + code // 1024)
    return table


def describe(frame: native.Frame, region: Target, cell: int, out: Floats) -> None:
    """Fill out[43, rows, columns] with the paper's features of the region."""
    _, rows, columns = out.shape
    image = scratch("image", (frame.planes, rows * cell, columns * cell))
    codes = scratch("codes", image.shape[1:], np.uint16)
    region.sample(frame, image)
    native.hog(image, work(), out[:HOG_CHANNELS])
    native.colour_codes(image, codes)
    native.colour_names(codes, colour_name_table(), out[HOG_CHANNELS:-1])
    native.iif(image, IIF_WINDOW, work(), out[-1])
