"""L1APG (Bao et al. 2012): eq. 2 by a few APG steps, with an error bound and an occlusion test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import one_of, within
from keepsight.sparse import solvers
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, Verdict, Winner

_BATCH = 48
_OUTLIER = 0.03
_OCCLUDED = 0.25
_PAUSE = 5


@dataclass(frozen=True, kw_only=True)
class L1APGConfig(TemplateConfig):
    prune: bool = one_of(True, False)
    error_penalty: float = within(0.001, 0, 100)
    error_ridge: float = within(1.0, 0, 100)


class L1APG(TemplateTracker[L1APGConfig]):
    config = L1APGConfig(iterations=5, sharpness=50, update_angle=30, scale_noise=0.005)

    def begin(self, frame: native.Frame) -> None:
        super().begin(frame)
        self.paused = 0

    def solve(self, samples: Floats) -> tuple[Floats, Floats]:
        config = self.config
        penalties = config.penalty, config.error_penalty, 0.0 if self.paused else config.error_ridge
        return solvers.bounded_error_lasso(samples, self.templates.atoms, *penalties, config.iterations)

    def judge(self, candidates: Candidates) -> Verdict:
        """Visit candidates by descending bound, until none that is left could earn a copy in resampling."""
        samples, sharpness = self.describe(candidates.patches), self.config.sharpness
        bounds = -sharpness * solvers.least_squared_error(samples, self.templates.atoms)
        scores, codes = np.full(len(samples), -np.inf), np.zeros((len(samples), self.config.templates), np.float32)
        order = np.argsort(-bounds, kind="stable")
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            if self.config.prune and bounds[batch[0]] < np.logaddexp.reduce(scores) - np.log(2 * len(order) - 1):
                break
            codes[batch] = self.solve(samples[batch])[0]
            scores[batch] = -sharpness * self.errors(samples[batch], codes[batch])
        return Verdict(scores, codes)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        sample = self.describe(winner.patch[None])
        self.paused = max(0, self.paused - 1)
        if self.paused:
            return
        self.occlusion = 0.0
        if self.templates.differ_from(sample[0], winner.code, self.config.update_angle):
            self.occlusion = _largest_region(abs(self.solve(sample)[1].reshape(self.shape)) > _OUTLIER)
            if self.occlusion < _OCCLUDED:
                self.templates = self.templates.replacing(1 + int(winner.code[1:].argmin()), sample[0])
            else:
                self.paused = _PAUSE


def _largest_region(mask: NDArray[np.bool_]) -> float:
    """The share of the mask that its largest connected region covers, once small gaps are closed."""
    labels, _ = ndimage.label(mask | ndimage.binary_closing(mask))
    return float(np.bincount(labels.ravel())[1:].max(initial=0) / mask.size)
