"""LRT (Zhang et al. 2012): the particles' codes over target and background are sparse and of low rank, eq. 17."""

from dataclasses import dataclass

import numpy as np

from keepsight.kernels import native
from keepsight.settings import within
from keepsight.sparse import admm, samplers
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, PrunedConfig, Verdict, Winner


@dataclass(frozen=True, kw_only=True)
class LRTConfig(TemplateConfig, PrunedConfig):
    negatives: int = within(20, 1, 200)
    rank_penalty: float = within(5.0, 0, 100)
    error_penalty: float = within(0.5, 0, 100)


class LRT(TemplateTracker[LRTConfig]):
    config = LRTConfig(particles=400, shortlist=25, templates=10, penalty=0.1, iterations=15, scale_noise=0.005)
    shape = 24, 24

    def begin(self, frame: native.Frame) -> None:
        super().begin(frame)
        self._sample_background(frame)

    def judge(self, candidates: Candidates) -> Verdict:
        config, atoms = self.config, np.vstack([self.templates.atoms, self.negatives])
        penalties = config.rank_penalty, config.penalty, config.error_penalty
        codes = admm.low_rank_sparse(self.describe(candidates.patches), atoms, *penalties, config.iterations)
        target, background = np.hsplit(codes, [config.templates])
        contrast = target.sum(axis=1) - abs(background).sum(axis=1)
        return Verdict(config.sharpness * (contrast - 1), target)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        super().learn(frame, winner)
        self._sample_background(frame)

    def _sample_background(self, frame: native.Frame) -> None:
        where = samplers.background(self.state, self.random, self.config.negatives)
        self.negatives = self.describe(self.cut(frame, where))
