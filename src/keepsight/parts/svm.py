"""A linear SVM that learns online from a bounded set of prototypes (eqs. 6, 13 and 14)."""

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, aligned_zeros

_TOLERANCE = 0.05
_MAX_STEPS = 300
_FAR_FROM_MARGIN = 2.0


class BudgetedSvm:
    def __init__(self, length: int, cost: float, budget: int, fewest_positives: int, batch: int) -> None:
        self.cost, self.budget, self.fewest_positives = cost, budget, fewest_positives
        capacity = budget + batch
        self.samples = aligned_zeros((capacity, length))
        self.gram = aligned_zeros((capacity, capacity))
        self.counts = np.zeros(capacity, np.float32)
        """How many support vectors each prototype stands for, with its label's sign."""
        self.duals = np.zeros(capacity, np.float32)
        self.weights = aligned_zeros((length,))
        self.bias = 0.0
        self.size = 0

    def learn(self, samples: Floats, labels: Floats) -> None:
        """Retrain on the prototypes and at most `batch` new samples, then keep the support vectors among those."""
        old, total = self.size, self.size + len(samples)
        pool, counts, duals = self.samples[:total], self.counts[:total], self.duals[:total]
        pool[old:], counts[old:], duals[old:] = samples, labels, 0
        native.extend_gram(pool, old, self.gram)

        scores = np.empty(total, np.float32)
        self.bias = native.train_svm(
            pool, self.gram, counts, self.cost, duals, scores, self.weights, _TOLERANCE, _MAX_STEPS
        )
        native.drop_idle(counts, duals, scores, old, self.budget, _FAR_FROM_MARGIN)
        self.size = native.merge_prototypes(pool, self.gram, counts, duals, self.budget, self.fewest_positives)
