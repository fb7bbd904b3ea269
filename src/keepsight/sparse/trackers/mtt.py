"""MTT (Zhang et al. 2012): all particles share a few templates and trivial templates, eq. 10 without the graph."""

from functools import partial

import numpy as np

from keepsight.sparse import solvers
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, Verdict

_ROUNDS = 3


class MTT(TemplateTracker[TemplateConfig]):
    config = TemplateConfig(particles=400, penalty=1.0, iterations=40, scale_noise=0.005)

    def judge(self, candidates: Candidates) -> Verdict:
        config, samples = self.config, self.describe(candidates.patches)
        fit = partial(solvers.joint_lasso, self.templates.gram, penalty=config.penalty, iterations=config.iterations)
        shrink = partial(solvers.shrink_groups, threshold=config.penalty)
        codes, _ = solvers.with_trivial_templates(samples, self.templates.atoms, fit, shrink, _ROUNDS)
        return Verdict(-config.sharpness * np.sqrt(self.errors(samples, codes)), codes)
