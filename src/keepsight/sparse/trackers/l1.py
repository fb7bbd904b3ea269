"""L1 (Mei and Ling 2009): a Lasso over templates and trivial templates, eq. 1."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from keepsight.sparse import solvers
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, PrunedConfig, Verdict


@dataclass(frozen=True, kw_only=True)
class L1Config(TemplateConfig, PrunedConfig):
    pass


class L1(TemplateTracker[L1Config]):
    config = L1Config(iterations=15, scale_noise=0.005)
    shape = 15, 12

    def judge(self, candidates: Candidates) -> Verdict:
        config, samples = self.config, self.describe(candidates.patches)
        fit = partial(solvers.lasso, self.templates.gram, penalty=config.penalty)
        shrink = partial(solvers.soft, threshold=config.penalty)
        codes, _ = solvers.with_trivial_templates(samples, self.templates.atoms, fit, shrink, config.iterations)
        return Verdict(-config.sharpness * np.sqrt(self.errors(samples, codes)), codes)
