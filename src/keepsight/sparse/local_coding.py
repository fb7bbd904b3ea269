"""Liu et al.'s dictionary of selected samples, and codes on each sample's nearest atoms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.workspace import Floats
from keepsight.sparse.features import energy, squared_distances
from keepsight.sparse.jit import compiled

NEIGHBOURS = 3
RIDGE = 1e-2
"""Added to the diagonal of each small system, as a share of its trace."""


class LocalCodes(NamedTuple):
    atoms: NDArray[np.int32]
    """For each sample, the indices of its three nearest atoms."""
    weights: Floats
    """Their coefficients, which sum to 1."""
    errors: Floats
    """The squared residual of each sample."""


def select_atoms(samples: Floats, count: int) -> Floats:
    """K-selection, greedily: each pick most reduces the squared distances from all samples to their nearest pick."""
    distances = squared_distances(samples, samples, samples @ samples.T)
    return samples[_greedy_picks(distances, count)]


@compiled
def _greedy_picks(distances: Floats, count: int) -> NDArray[np.int64]:
    picks, nearest = np.empty(count, np.int64), np.full(len(distances), np.inf, np.float32)
    totals = np.empty(len(distances), np.float32)
    for turn in range(count):
        for i in range(len(distances)):
            total = np.float32(0)
            for j in range(len(distances)):
                total += min(nearest[j], distances[i, j])
            totals[i] = total
        picks[turn] = totals.argmin()
        for j in range(len(distances)):
            nearest[j] = min(nearest[j], distances[picks[turn], j])
    return picks


def code_locally(samples: Floats, atoms: Floats) -> LocalCodes:
    """Least squares on each sample's three nearest atoms, with coefficients that sum to 1."""
    shape = len(samples), NEIGHBOURS
    codes = LocalCodes(np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(len(samples), np.float32))
    correlations = atoms @ samples.T
    _nearest(correlations, energy(atoms) / np.float32(2), codes.atoms)
    _solve(correlations, atoms @ atoms.T, energy(samples), codes.atoms, codes.weights, codes.errors)
    return codes


@compiled
def _nearest(correlations: Floats, half_energies: Floats, chosen: NDArray[np.int32]) -> None:
    """A running top three for all samples at once, without branches, so that it vectorises."""
    count = correlations.shape[1]
    v0, v1, v2 = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.float32)
    i0, i1, i2 = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    v0[:] = v1[:] = v2[:] = -np.inf
    for atom in range(len(correlations)):
        index, half, row = np.int32(atom), half_energies[atom], correlations[atom]
        for i in range(count):
            value, a, b, c, p, q, r = row[i] - half, v0[i], v1[i], v2[i], i0[i], i1[i], i2[i]
            v0[i], v1[i], v2[i] = max(value, a), max(min(value, a), b), max(min(value, b), c)
            second, third = index if value > b else q, index if value > c else r
            i0[i], i1[i], i2[i] = index if value > a else p, p if value > a else second, q if value > b else third
    for i in range(count):
        chosen[i, 0], chosen[i, 1], chosen[i, 2] = i0[i], i1[i], i2[i]


@compiled
def _solve(
    correlations: Floats, gram: Floats, energies: Floats, chosen: NDArray[np.int32], weights: Floats, errors: Floats
) -> None:
    """The weights are C⁻¹1, scaled to sum to 1, where C is the Gram matrix of the atoms less the sample."""
    for i in range(len(chosen)):
        p, q, r = chosen[i, 0], chosen[i, 1], chosen[i, 2]
        half = 0.5 * energies[i]
        u, v, w = half - correlations[p, i], half - correlations[q, i], half - correlations[r, i]
        a, b, c = gram[p, p] + 2 * u, gram[q, q] + 2 * v, gram[r, r] + 2 * w
        ab, ac, bc = gram[p, q] + u + v, gram[p, r] + u + w, gram[q, r] + v + w
        ridge = RIDGE * abs(a + b + c) + 1e-5
        a, b, c = a + ridge, b + ridge, c + ridge
        xy, xz, yz = ac * bc - ab * c, ab * bc - ac * b, ab * ac - a * bc
        x, y, z = b * c - bc * bc + xy + xz, a * c - ac * ac + xy + yz, a * b - ab * ab + xz + yz
        total = x + y + z
        x, y, z = x / total, y / total, z / total
        weights[i, 0], weights[i, 1], weights[i, 2] = x, y, z
        errors[i] = max(0.0, a * x + ab * y + ac * z - ridge * (x * x + y * y + z * z))
