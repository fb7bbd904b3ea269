"""ASLA (Jia et al. 2012): local codes, pooled by whether they use atoms from the part's own position."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import solvers
from keepsight.sparse.dictionaries import Subspace
from keepsight.sparse.features import energy, flat, likeness, local_patches, unit
from keepsight.sparse.particle_filter import Candidates, ParticleTracker, PrunedConfig, Verdict, Winner

_SIDE, _STRIDE, _PARTS = 16, 8, 9
_TEMPLATES = 10
_COMPONENTS = 10
_ROUNDS = 20


@dataclass(frozen=True, kw_only=True)
class ASLAConfig(PrunedConfig):
    penalty: float = within(0.01, 0, 1)
    update_interval: int = within(5, 1, 100)


class ASLA(ParticleTracker[ASLAConfig]):
    config = ASLAConfig()

    def begin(self, frame: native.Frame) -> None:
        self.recent = flat(self.cut(frame, self.state))
        self.subspace = Subspace.at(unit(self.recent[0]))

    def screen(self, patches: Floats) -> Floats:
        if not self.subspace.seen:
            return -energy(flat(patches) - self.recent[-1])
        return likeness(patches, self.templates.reshape(-1, *self.shape), _SIDE, _STRIDE)

    def judge(self, candidates: Candidates) -> Verdict:
        patches = candidates.patches
        if not self.subspace.seen:  # until there are ten templates, the nearest patch wins
            return Verdict(self.screen(patches) / (255 * patches[0].size), patches)
        correlations = local_patches(patches, _SIDE, _STRIDE).reshape(-1, _SIDE * _SIDE) @ self.atoms.T
        codes = solvers.lasso(self.gram, correlations, self.config.penalty, positive=True)
        pooled = codes.reshape(len(patches), _PARTS, _TEMPLATES, _PARTS).sum(axis=2)
        aligned = pooled.diagonal(axis1=1, axis2=2) / (pooled.sum(axis=2) + solvers.TINY)
        return Verdict(np.log(aligned.mean(axis=1) + solvers.TINY), pooled)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        self.recent = np.vstack([self.recent, winner.patch.ravel()])
        started = self.subspace.seen > 0
        if len(self.recent) < (self.config.update_interval if started else _TEMPLATES):
            return
        batch, self.recent = unit(self.recent), self.recent[:0]
        self.subspace = self.subspace.updated(batch, _COMPONENTS)
        self.templates: Floats = self._renewed(batch[-1]) if started else batch
        self.atoms: Floats = local_patches(self.templates.reshape(-1, *self.shape), _SIDE, _STRIDE).reshape(
            -1, _SIDE**2
        )
        self.gram: Floats = self.atoms @ self.atoms.T

    def _renewed(self, sample: Floats) -> Floats:
        """Add the sample as the subspace rebuilds it, without what covers it. Newer templates are likelier to go."""
        mean, basis = self.subspace.mean, self.subspace.basis
        shrink = partial(solvers.soft, threshold=self.config.penalty)
        code, _ = solvers.with_trivial_templates((sample - mean)[None], basis, shrink, shrink, _ROUNDS)
        odds = 2.0 ** np.arange(1, _TEMPLATES)
        leaving = 1 + self.random.choice(len(odds), p=odds / odds.sum())
        return np.vstack([np.delete(self.templates, leaving, axis=0), unit(mean + code @ basis)])
