"""SST (Zhang et al. 2015): all parts of all particles share a few templates."""

import numpy as np

from keepsight.kernels.workspace import Floats
from keepsight.sparse import solvers
from keepsight.sparse.features import flat, local_patches, unit
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, Verdict

_SIDES = 24, 12, 8
_PARTS = 14


class SST(TemplateTracker[TemplateConfig]):
    config = TemplateConfig(
        particles=400, templates=20, penalty=0.5, iterations=30, sharpness=5, update_angle=50, scale_noise=0.005
    )
    shape = 24, 24

    def describe(self, patches: Floats) -> Floats:
        return unit(np.hstack([flat(parts) for parts in _grids(patches)]))

    def judge(self, candidates: Candidates) -> Verdict:
        count = self.config.templates
        stored = np.hsplit(self.templates.atoms * _PARTS**0.5, len(_SIDES))
        atoms = [grid.reshape(count, -1, side * side).swapaxes(0, 1) for grid, side in zip(stored, _SIDES, strict=True)]
        samples = [grid.swapaxes(0, 1) for grid in _grids(candidates.patches)]
        grams = np.concatenate([grid @ grid.swapaxes(1, 2) for grid in atoms])
        correlations = np.concatenate([x @ grid.swapaxes(1, 2) for x, grid in zip(samples, atoms, strict=True)])
        codes = solvers.joint_lasso(grams, correlations, self.config.penalty, self.config.iterations)
        # A flat part is the zero vector; taking every part as unit counts it as unexplained.
        errors = solvers.squared_error(np.ones(1, np.float32), grams, correlations, codes)
        return Verdict(-self.config.sharpness * np.sqrt(errors).sum(axis=0), codes.mean(axis=0))


def _grids(patches: Floats) -> list[Floats]:
    """The whole patch, its 2×2 parts and its 3×3 parts, each whitened."""
    return [local_patches(patches, side, side, centred=True) for side in _SIDES]
