"""Models of the target and their updates. Each update returns a new model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from keepsight.kernels.workspace import Floats

_HEAVIEST = 0.3
_LIGHTEST = 1e-9


class Templates(NamedTuple):
    """Unit templates with a weight for how much each has been used. The first is never replaced."""

    atoms: Floats
    gram: Floats
    weights: Floats

    @classmethod
    def of(cls, atoms: Floats) -> "Templates":
        return cls(atoms, atoms @ atoms.T, np.full(len(atoms), 1 / len(atoms), np.float32))

    def differ_from(self, sample: Floats, code: Floats, degrees: float) -> bool:
        """Whether the sample is that far from the template with the largest coefficient."""
        return float(self.atoms[code.argmax()] @ sample) < math.cos(math.radians(degrees))

    def replacing(self, index: int, sample: Floats) -> "Templates":
        atoms, weights = self.atoms.copy(), self.weights.copy()
        atoms[index], weights[index] = sample, np.median(weights)
        return Templates(atoms, atoms @ atoms.T, weights)

    def updated(self, sample: Floats, code: Floats, degrees: float) -> "Templates":
        """Mei and Ling's weighted replacement: a sample that differs enough replaces the lightest template."""
        weights = self.weights * np.exp(code - code.max())
        weighted = self._replace(weights=(weights / weights.sum()).clip(_LIGHTEST, _HEAVIEST))
        if self.differ_from(sample, code, degrees):
            return weighted.replacing(1 + int(weighted.weights[1:].argmin()), sample)
        return weighted


class Subspace(NamedTuple):
    """Incremental principal components (Ross et al. 2008), without forgetting."""

    mean: Floats
    basis: Floats
    spreads: Floats
    seen: int

    @classmethod
    def at(cls, sample: Floats) -> "Subspace":
        """No components yet, and a mean that the first batch replaces."""
        return cls(sample, np.empty((0, len(sample)), np.float32), np.empty(0, np.float32), 0)

    def updated(self, batch: Floats, components: int) -> "Subspace":
        centre, seen = batch.mean(axis=0), self.seen + len(batch)
        drift = math.sqrt(self.seen * len(batch) / seen) * (self.mean - centre)
        rows = np.vstack([self.spreads[:, None] * self.basis, batch - centre, drift], dtype=np.float64)
        powers, axes = np.linalg.eigh(rows @ rows.T)
        kept = np.flatnonzero(powers > 1e-9 * (1 + powers[-1]))[::-1][:components]
        spreads = np.sqrt(powers[kept])
        basis = (axes[:, kept] / spreads).T @ rows
        mean = self.mean + len(batch) / seen * (centre - self.mean)
        return Subspace(mean, basis.astype(np.float32), spreads.astype(np.float32), seen)


class Classifier(NamedTuple):
    """Logistic regression."""

    weights: Floats
    bias: float

    @classmethod
    def trained(cls, positives: Floats, negatives: Floats, ridge: float, steps: int = 6) -> "Classifier":
        """Minimise the log loss + ½·ridge·(‖weights‖² + bias²) by Newton's method, in the span of the samples."""
        samples = np.concatenate([positives, negatives])
        labels = np.arange(len(samples)) < len(positives)
        kernel = (samples @ samples.T).astype(np.float64) + 1
        duals: NDArray[np.float64] = np.zeros(len(samples))
        for _ in range(steps):
            chances = expit(kernel @ duals)
            hessian = (chances * (1 - chances))[:, None] * kernel + ridge * np.eye(len(samples))
            duals = duals - np.linalg.solve(hessian, chances - labels + ridge * duals)
        return cls(duals.astype(np.float32) @ samples, float(duals.sum()))

    def margins(self, samples: Floats) -> Floats:
        return samples @ self.weights + self.bias
