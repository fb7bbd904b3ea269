"""Compressing 43 features to a few channels: low harmonics of HOG's directions, and the target's main colours."""

import functools

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels.workspace import Floats
from keepsight.parts.features import COLOUR_NAMES, HOG_CHANNELS

FEATURES = HOG_CHANNELS + COLOUR_NAMES + 1
_HARMONICS = (2, 1, 4, 3, 6, 8, 5, 7)  # by their usual share of HOG's variance
_WHITENING_FLOOR = 0.3


@functools.cache
def _hog_basis() -> NDArray[np.float64]:
    """Unlike principal components of the first frame, these still describe the target after it has turned."""
    angles = np.arange(18) * np.pi / 9
    rows = []
    for harmonic, wave in [(0, np.cos)] + [(harmonic, wave) for harmonic in _HARMONICS for wave in (np.cos, np.sin)]:
        signed = wave(harmonic * angles)
        rows.append(np.concatenate([signed, signed[:9] * (harmonic % 2 == 0), np.zeros(4)]))
    basis: NDArray[np.float64] = np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)
    return basis


def fit_projection(config: Config, features: Floats) -> Floats:
    """From one window's tapered features, a projection whose channels have similar spread, and a mean energy of 1."""
    flat = features.reshape(FEATURES, -1)
    colours = flat[HOG_CHANNELS:].astype(np.float64)
    projection = np.zeros((config.hog_channels + config.colour_channels, FEATURES))
    projection[: config.hog_channels, :HOG_CHANNELS] = _hog_basis()[: config.hog_channels]
    _, components = np.linalg.eigh(np.einsum("in,jn->ij", colours, colours))
    projection[config.hog_channels :, HOG_CHANNELS:] = components.T[::-1][: config.colour_channels] * config.colour_gain
    # The floor keeps a blank first frame from giving a huge gain.
    norms = np.linalg.norm(np.einsum("ci,in->cn", projection, flat), axis=1) + 1e-3 * np.sqrt(flat.shape[1])
    gains = (norms + _WHITENING_FLOOR * norms.mean()) ** -config.whitening
    gains /= np.sqrt(np.mean((gains * norms) ** 2))
    return np.ascontiguousarray(projection * gains[:, None], np.float32)
