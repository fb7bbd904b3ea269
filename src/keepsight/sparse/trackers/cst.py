"""CST (Zhang et al. 2016): coding over every circular shift of the templates moves each particle onto the target."""

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.sparse import admm, samplers, solvers, states
from keepsight.sparse.features import flat, hog, unit
from keepsight.sparse.holistic import TemplateConfig, TemplateTracker
from keepsight.sparse.particle_filter import Candidates, Verdict, Winner
from keepsight.sparse.states import State

_CELLS = 16
_CONTEXT = 2.0
_HANN = np.hanning(_CELLS + 2)[1:-1].astype(np.float32)
_WINDOW = np.outer(_HANN, _HANN)


class CST(TemplateTracker[TemplateConfig]):
    config = TemplateConfig(particles=20, templates=5, iterations=10, update_angle=35, scale_noise=0.015)
    shape = 4 * _CELLS, 4 * _CELLS
    survivors = samplers.keep_winner

    def cut(self, frame: native.Frame, where: State) -> Floats:
        return states.cut(frame, where, self.shape, _CONTEXT)

    def describe(self, patches: Floats) -> Floats:
        return unit(flat(hog(patches) * _WINDOW))

    def begin(self, frame: native.Frame) -> None:
        super().begin(frame)
        self.shifts = admm.Circulant(_maps(self.templates.atoms))

    def observe(self, frame: native.Frame, where: State) -> Candidates:
        samples = _maps(self.describe(self.cut(frame, where)))
        codes = self.shifts.code(samples, self.config.penalty, self.config.iterations)
        moved = where.copy()
        moved[:, states.CENTRE] += _peaks(codes.sum(axis=1)) * where[:, states.SIZE] * _CONTEXT / _CELLS
        return super().observe(frame, states.confine(moved, self.state, frame))

    def judge(self, candidates: Candidates) -> Verdict:
        samples = self.describe(candidates.patches)
        codes = solvers.lasso(self.templates.gram, samples @ self.templates.atoms.T, self.config.penalty)
        return Verdict(-self.config.sharpness * self.errors(samples, codes), codes)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        atoms = self.templates.atoms
        super().learn(frame, winner)
        if self.templates.atoms is not atoms:
            self.shifts = admm.Circulant(_maps(self.templates.atoms))


def _maps(vectors: Floats) -> Floats:
    return vectors.reshape(len(vectors), -1, _CELLS, _CELLS)


def _peaks(maps: Floats) -> State:
    """Each map's largest value as a circular shift (x, y) in cells, refined by the centroid of its neighbours."""
    rows, columns = np.divmod(flat(maps).argmax(axis=1), _CELLS)
    near = np.arange(-1, 2)
    down, across = (rows[:, None] + near) % _CELLS, (columns[:, None] + near) % _CELLS
    mass = np.maximum(maps[np.arange(len(maps))[:, None, None], down[:, :, None], across[:, None, :]], solvers.TINY)
    fractions = np.stack([mass.sum(axis=1) @ near, mass.sum(axis=2) @ near]) / mass.sum(axis=(1, 2))
    shifts: State = (np.stack([columns, rows]) + _CELLS // 2) % _CELLS - _CELLS // 2 + fractions
    return shifts.T
