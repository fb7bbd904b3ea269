"""DSSM (Zhuang et al. 2014): the templates are coded over the candidates, which a graph ties together."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import samplers, solvers
from keepsight.sparse.features import energy, flat, local_patches, squared_distances, unit
from keepsight.sparse.particle_filter import Candidates, ParticleConfig, ParticleTracker, Verdict, Winner

_BLOCK = 8
_POSITIVES, _NEGATIVES = 10, 150
_NEIGHBOURS = 10
_LINK_SCALE = 8
_STRONGEST = 5


@dataclass(frozen=True, kw_only=True)
class DSSMConfig(ParticleConfig):
    penalty: float = within(0.04, 0, 10)
    smoothness: float = within(0.8, 0, 100)
    iterations: int = within(6, 1, 1000)
    update_distance: float = within(0.4, 0, 2)


class DSSM(ParticleTracker[DSSMConfig]):
    config = DSSMConfig()

    def begin(self, frame: native.Frame) -> None:
        where = samplers.jittered(self.state, self.random, _POSITIVES - 1)
        self.positives = self.cut(frame, np.vstack([self.state, where]))
        self._sample_background(frame, gap=0.25)

    def judge(self, candidates: Candidates) -> Verdict:
        config, atoms = self.config, _describe(candidates.patches)
        templates = np.vstack([_describe(self.positives), self.negatives])
        gram, correlations = atoms @ atoms.T, templates @ atoms.T
        offsets = (candidates.states - self.state).astype(np.float32)
        links = _links(atoms, gram, offsets)
        codes = solvers.graph_lasso(gram, correlations, links, config.penalty, config.smoothness, config.iterations)
        similarity = codes * np.exp(-squared_distances(templates, atoms, correlations))
        positive, negative = (
            np.sort(part.T, axis=1)[:, -_STRONGEST:].sum(axis=1) for part in np.vsplit(similarity, [_POSITIVES])
        )
        # A template's coefficients sum to about 1 over all the candidates.
        return Verdict(log_expit(len(atoms) * (positive - negative).astype(np.float64)), similarity.T)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        distances = np.sqrt(energy(unit(flat(self.positives[1:])) - unit(winner.patch.ravel())))
        if distances.min() < self.config.update_distance:
            self.positives = self.positives.copy()
            self.positives[1 + distances.argmin()] = winner.patch
        self._sample_background(frame, gap=0.2)

    def _sample_background(self, frame: native.Frame, gap: float) -> None:
        self.negatives = _describe(self.cut(frame, samplers.background(self.state, self.random, _NEGATIVES, gap)))


def _describe(patches: Floats) -> Floats:
    return flat(local_patches(patches, _BLOCK, _BLOCK))


def _links(atoms: Floats, gram: Floats, offsets: Floats) -> Floats:
    """Weights between candidates that are among each other's nearest, both in looks and in state."""
    looks, places = squared_distances(atoms, atoms, gram), squared_distances(offsets, offsets, offsets @ offsets.T)
    linked = ~np.eye(len(atoms), dtype=bool)
    rank = min(_NEIGHBOURS, len(atoms) - 1)
    for distances in (looks, places):
        reach = np.partition(distances, rank, axis=1)[:, rank].copy()
        linked &= (distances <= reach) | (distances <= reach[:, None])
    pairs, links = np.flatnonzero(linked), np.zeros_like(gram)
    links.flat[pairs] = np.exp(-(looks.flat[pairs] + places.flat[pairs]) / _LINK_SCALE)
    return links
