"""Sparse models that are solved by an active set or by proximal gradients.

Samples X, atoms D and codes Z are rows, so X ≈ ZD. `gram` is DDᵀ and `correlations` is XDᵀ.
"""

import math
from collections.abc import Callable

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.sparse.features import energy
from keepsight.sparse.jit import compiled

Map = Callable[[Floats], Floats]

TINY = 1e-12


def soft(values: Floats, threshold: float) -> Floats:
    """The proximal map of threshold·‖·‖₁."""
    shrunk = np.empty(values.shape, np.float32)
    _soft(values.ravel(), np.float32(threshold), shrunk.ravel())
    return shrunk


@compiled
def _soft(values: Floats, threshold: np.float32, out: Floats) -> None:
    for i in range(len(values)):
        out[i] = values[i] - min(max(values[i], -threshold), threshold)


def shrink_groups(values: Floats, threshold: float) -> Floats:
    """The proximal map of threshold·Σⱼ‖values[..., j]‖₂, which drops an atom for all samples at once."""
    rows = values.reshape(-1, values.shape[-1])
    lengths = np.sqrt(np.einsum("ij,ij->j", rows, rows))
    shrunk: Floats = values * (1 - threshold / np.maximum(lengths, threshold + TINY))
    return shrunk


def accelerate(step: Map, start: Floats, iterations: int, tolerance: float = 0.0) -> Floats:
    """APG: repeat a proximal gradient step with Nesterov's momentum, until no value moves by `tolerance`."""
    current, ahead, t = start, start, 1.0
    for _ in range(iterations):
        previous, current = current, step(ahead)
        change, following = current - previous, (1 + math.sqrt(1 + 4 * t * t)) / 2
        if tolerance and abs(change).max() < tolerance:
            break
        ahead, t = current + (t - 1) / following * change, following
    return current


def steepness(gram: Floats) -> float:
    """A bound on the largest eigenvalue, tight when the atoms are alike. Its inverse is a safe step."""
    return float(abs(gram).sum(axis=-1).max()) + TINY


def lasso(gram: Floats, correlations: Floats, penalty: float, *, positive: bool = False, ridge: float = 0.0) -> Floats:
    """Minimise ½‖x − zD‖² + penalty·‖z‖₁ + ½·ridge·‖z‖² for each sample: exact, up to 96 atoms in use."""
    rows = np.ascontiguousarray(correlations, np.float32).reshape(-1, len(gram))
    codes, explained = np.empty_like(rows), np.empty(len(rows), np.float32)
    native.lasso(np.ascontiguousarray(gram, np.float32), rows, codes, explained, penalty, positive, ridge)
    return codes.reshape(correlations.shape)


def joint_lasso(grams: Floats, correlations: Floats, penalty: float, iterations: int) -> Floats:
    """Minimise ½Σₖ‖Xₖ − ZₖDₖ‖² + penalty·Σⱼ‖Z[..., j]‖₂, over any leading axis k, by APG.

    The penalty does not change when samples are rotated into each other. So the problem is solved for as many
    mixtures of the samples as there are atoms, however many samples there are.
    """
    precise = correlations.astype(np.float64)
    powers, axes = np.linalg.eigh(precise.swapaxes(-1, -2) @ precise)
    lengths = np.sqrt(np.maximum(powers, TINY))[..., None, :]
    mixtures = (precise @ (axes / lengths)).astype(np.float32)
    rate = 1 / steepness(grams)
    pull = (rate * axes * lengths).swapaxes(-1, -2).astype(np.float32, order="C")
    keep = np.eye(grams.shape[-1], dtype=np.float32) - rate * grams
    mixed = accelerate(lambda z: shrink_groups(z @ keep + pull, rate * penalty), np.zeros_like(pull), iterations)
    codes: Floats = mixtures @ mixed
    return codes


def with_trivial_templates(
    samples: Floats, atoms: Floats, fit: Map, shrink: Map, rounds: int, tolerance: float = 1e-3
) -> tuple[Floats, Floats]:
    """Codes Z and errors E that minimise ½‖X − ZD − E‖² + f(Z) + g(E), without forming the dictionary [D; I].

    `fit` solves for Z given the correlations of X − E, and `shrink` is the proximal map of g. Taking them in turn is
    a proximal gradient step on Z in the metric of DDᵀ, so it takes momentum.
    """
    correlations = samples @ atoms.T

    def errors(codes: Floats) -> Floats:
        return shrink(residuals(samples, atoms, codes))

    codes = accelerate(lambda z: fit(correlations - errors(z) @ atoms.T), fit(correlations), rounds, tolerance)
    return codes, errors(codes)


def bounded_error_lasso(
    samples: Floats, atoms: Floats, penalty: float, error_penalty: float, error_ridge: float, iterations: int
) -> tuple[Floats, Floats]:
    """Eq. 2 by APG: minimise ½‖x − zD − e‖² + penalty·‖z‖₁ + error_penalty·‖e‖₁ + ½·error_ridge·‖e‖², z ≥ 0."""
    count, length = len(samples), len(atoms)
    rate = 1 / (steepness(atoms @ atoms.T) + 1 + error_ridge)

    def split(both: Floats) -> tuple[Floats, Floats]:
        return both[: count * length].reshape(count, length), both[count * length :].reshape(samples.shape)

    def step(both: Floats) -> Floats:
        codes, errors = split(both)
        slope = residuals(samples, atoms, codes)
        slope -= errors
        codes = np.maximum(codes + rate * (slope @ atoms.T - penalty), 0)
        errors = soft((1 - rate * error_ridge) * errors + rate * slope, rate * error_penalty)
        return np.concatenate([codes.ravel(), errors.ravel()])

    return split(accelerate(step, np.zeros(count * length + samples.size, np.float32), iterations))


def graph_lasso(
    gram: Floats, correlations: Floats, links: Floats, penalty: float, smoothness: float, iterations: int
) -> Floats:
    """Minimise ½‖X − ZD‖² + penalty·ΣZ + smoothness·tr(ZLZᵀ), Z ≥ 0, L the Laplacian of `links` between atoms."""
    hessian = gram - 2 * smoothness * links
    hessian[np.diag_indices(len(gram))] += 2 * smoothness * links.sum(axis=1)
    rate = 1 / steepness(hessian)
    pull = correlations - penalty
    return accelerate(lambda z: np.maximum(z + rate * (pull - z @ hessian), 0), np.zeros_like(pull), iterations)


def residuals(samples: Floats, atoms: Floats, codes: Floats) -> Floats:
    """X − ZD."""
    rebuilt = codes @ atoms
    np.subtract(samples, rebuilt, out=rebuilt)
    return rebuilt


def squared_error(samples: Floats, gram: Floats, correlations: Floats, codes: Floats) -> Floats:
    """‖x − zD‖² for each sample, without rebuilding it."""
    errors: Floats = energy(samples) + np.einsum("...i,...i->...", codes, codes @ gram - 2 * correlations)
    return np.maximum(errors, 0)


def least_squared_error(samples: Floats, atoms: Floats) -> Floats:
    """The least ‖x − zD‖² of any code: a lower bound on the error of a sparse one."""
    precise = atoms.astype(np.float64)
    powers, axes = np.linalg.eigh(precise @ precise.swapaxes(-1, -2))
    basis = precise.swapaxes(-1, -2) @ (axes / np.sqrt(np.maximum(powers, 1e-8))[..., None, :])
    errors: Floats = np.maximum(energy(samples) - energy(samples @ basis.astype(np.float32)), 0)
    return errors
