"""Write the colour-name table, src/keepsight/parts/colour_names.npy.

The colours are those of Randall Munroe's xkcd colour survey (public domain), as Matplotlib ships them.
Row R // 8 + 32 (G // 8) + 1024 (B // 8) holds the probability of each basic term, times 255.
"""

from pathlib import Path

import numpy as np
from matplotlib.colors import XKCD_COLORS, to_rgb
from scipy.spatial.distance import cdist

TERMS = ("black", "blue", "brown", "grey", "green", "orange", "pink", "purple", "red", "white", "yellow")
SPREAD = 12.0  # in Lab units
SRGB_TO_XYZ = np.array([[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]])


def to_lab(rgb):
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = linear @ SRGB_TO_XYZ.T / SRGB_TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def make_table():
    code = np.arange(32768)
    colours = to_lab((np.column_stack([code % 32, code // 32 % 32, code // 1024]) * 8 + 3.5) / 255)
    density = np.empty((len(code), len(TERMS)))
    for column, term in enumerate(TERMS):
        named = np.array([to_rgb(value) for name, value in XKCD_COLORS.items() if name.endswith(term)])
        distances = cdist(colours, to_lab(named), "sqeuclidean")
        density[:, column] = np.exp(-distances / (2 * SPREAD**2)).sum(axis=1) / np.sqrt(len(named))
    return np.round(255 * density / density.sum(axis=1, keepdims=True)).astype(np.uint8)


if __name__ == "__main__":
    np.save(Path(__file__).resolve().parents[1] / "src/keepsight/parts/colour_names.npy", make_table())
