"""SRPCA (Wang et al. 2013): principal components and trivial templates, eq. 3."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import solvers
from keepsight.sparse.dictionaries import Subspace
from keepsight.sparse.features import energy, flat
from keepsight.sparse.jit import compiled
from keepsight.sparse.particle_filter import Candidates, ParticleTracker, PrunedConfig, Verdict, Winner

_PER_LEVEL = np.float32(1 / 256)
_BATCH = 5
_CLEAN, _HIDDEN = 0.1, 0.6


@dataclass(frozen=True, kw_only=True)
class SRPCAConfig(PrunedConfig):
    penalty: float = within(0.05, 0.001, 1)
    components: int = within(16, 1, 64)
    iterations: int = within(10, 1, 1000)


class SRPCA(ParticleTracker[SRPCAConfig]):
    config = SRPCAConfig()

    def begin(self, frame: native.Frame) -> None:
        self.recent: Floats = flat(self.cut(frame, self.state)) * _PER_LEVEL
        self.subspace = Subspace.at(self.recent[0])

    def screen(self, patches: Floats) -> Floats:
        """The score before any alternation."""
        samples, basis = self._centred(patches), self.subspace.basis
        return -self._costs(solvers.residuals(samples, basis, samples @ basis.T))

    def judge(self, candidates: Candidates) -> Verdict:
        samples, basis = self._centred(candidates.patches), self.subspace.basis
        shrink = partial(solvers.soft, threshold=self.config.penalty)
        rounds = self.config.iterations if self._is_complete() else 0
        codes, _ = solvers.with_trivial_templates(samples, basis, lambda z: z, shrink, rounds)
        residuals = solvers.residuals(samples, basis, codes)
        return Verdict(-self._costs(residuals) / (_CLEAN * samples.shape[1] * self.config.penalty), residuals)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        sample, outliers = winner.patch.ravel() * _PER_LEVEL, abs(winner.code) >= 2 * self.config.penalty
        self.occlusion = float(outliers.mean())
        if self._is_complete() and self.occlusion > _HIDDEN:
            return
        if self._is_complete() and self.occlusion >= _CLEAN:
            sample = np.where(outliers, self.subspace.mean, sample)
        self.recent = np.vstack([self.recent, sample])
        if len(self.recent) == _BATCH:
            self.subspace, self.recent = self.subspace.updated(self.recent, self.config.components), self.recent[:0]

    def _is_complete(self) -> bool:
        return len(self.subspace.basis) == self.config.components

    def _centred(self, patches: Floats) -> Floats:
        samples = flat(patches) * _PER_LEVEL
        samples -= self.subspace.mean
        return samples

    def _costs(self, residuals: Floats) -> Floats:
        if not self._is_complete():
            return energy(residuals)
        return _masked_costs(residuals, np.float32(self.config.penalty))


@compiled
def _masked_costs(residuals: Floats, penalty: np.float32) -> Floats:
    """The squares that the trivial templates leave, but the whole penalty for each outlier."""
    costs = np.empty(len(residuals), np.float32)
    for i in range(len(residuals)):
        cost = np.float32(0)
        for j in range(residuals.shape[1]):
            size = abs(residuals[i, j])
            cost += penalty if size >= penalty + penalty else min(size * size, penalty * penalty)
        costs[i] = cost
    return costs
