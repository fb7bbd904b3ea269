"""Sparse models that are solved by the alternating direction method of multipliers."""

import numpy as np
import scipy.fft

from keepsight.kernels.workspace import Floats
from keepsight.sparse.jit import compiled
from keepsight.sparse.solvers import TINY, soft


def shrink_singular_values(matrix: Floats, threshold: float) -> Floats:
    """The proximal map of threshold·‖·‖_*, from the small Gram matrix of a tall one."""
    precise = matrix.astype(np.float64)
    powers, axes = np.linalg.eigh(precise.T @ precise)
    kept = np.maximum(1 - threshold / np.sqrt(np.maximum(powers, TINY)), 0)
    shrunk: Floats = matrix @ ((axes * kept) @ axes.T).astype(np.float32)
    return shrunk


def low_rank_sparse(
    samples: Floats,
    atoms: Floats,
    rank_penalty: float,
    penalty: float,
    error_penalty: float,
    iterations: int,
    growth: float = 1.2,
) -> Floats:
    """Eq. 17 by inexact ALM: minimise rank_penalty·‖Z‖_* + penalty·‖Z‖₁ + error_penalty·‖X − ZD‖₁.

    The multipliers are kept divided by the weight μ, which grows by `growth` each iteration.
    """
    inverse = np.linalg.inv(atoms @ atoms.T + 2 * np.eye(len(atoms))).astype(np.float32)
    codes = samples @ atoms.T @ inverse
    rank_dual, sparse_dual = np.zeros_like(codes), np.zeros_like(codes)
    cleaned, weight = codes @ atoms, 4.0
    for _ in range(iterations):
        low_rank = shrink_singular_values(codes + rank_dual, rank_penalty / weight)
        sparse = soft(codes + sparse_dual, penalty / weight)
        _clean(samples, codes @ atoms, np.float32(error_penalty / weight), np.float32(1 / growth), cleaned)
        codes = (cleaned @ atoms.T + low_rank + sparse - rank_dual - sparse_dual) @ inverse
        rank_dual, sparse_dual = (rank_dual + codes - low_rank) / growth, (sparse_dual + codes - sparse) / growth
        weight *= growth
    return codes


@compiled
def _clean(samples: Floats, rebuilt: Floats, threshold: np.float32, decay: np.float32, cleaned: Floats) -> None:
    """One pass finishes the last iteration's multiplier Y, shrinks E, and leaves cleaned = X − E + Y."""
    for i in range(samples.shape[0]):
        for j in range(samples.shape[1]):
            dual = (cleaned[i, j] - rebuilt[i, j]) * decay
            excess = samples[i, j] - rebuilt[i, j] + dual
            cleaned[i, j] = rebuilt[i, j] + min(max(excess, -threshold), threshold)


class Circulant:
    """A dictionary of every circular shift of some templates, given as [template, channel, row, column]."""

    def __init__(self, templates: Floats, weight: float = 1.0) -> None:
        spectra = scipy.fft.rfft2(templates).transpose(2, 3, 0, 1)
        gram = spectra.conj() @ spectra.swapaxes(-1, -2)
        inverse = np.linalg.inv(gram + weight * np.eye(len(templates))).astype(np.complex64)
        self._project, self._pull, self._weight = inverse @ spectra.conj(), weight * inverse, weight

    def code(self, samples: Floats, penalty: float, iterations: int) -> Floats:
        """Maps c[sample, template, row, column] that minimise ½‖x − Σₖ aₖ ⊛ cₖ‖² + penalty·‖c‖₁."""
        shape = samples.shape[2:]
        # Frequencies come first, so that each one's small system is one product for all samples.
        fit = self._project @ np.ascontiguousarray(scipy.fft.rfft2(samples).transpose(2, 3, 1, 0))
        sparse = dual = np.zeros((*shape, *fit.shape[2:]), np.float32)
        for _ in range(iterations):
            spectrum = fit + self._pull @ scipy.fft.rfft2(sparse - dual, axes=(0, 1))
            dense = scipy.fft.irfft2(spectrum, shape, axes=(0, 1)) + dual
            sparse = soft(dense, penalty / self._weight)
            dual = dense - sparse
        return sparse.transpose(3, 2, 0, 1)
