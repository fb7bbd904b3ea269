"""SCM (Zhong et al. 2012): a holistic classifier by sparse coding, times a histogram of local codes."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, work
from keepsight.settings import within
from keepsight.sparse import samplers, solvers
from keepsight.sparse.features import energy, flat, likeness, local_patches, unit
from keepsight.sparse.particle_filter import Candidates, ParticleTracker, PrunedConfig, Verdict, Winner

_SIDE, _STRIDE = 6, 2
_POSITIVES, _NEGATIVES = 50, 200
_WORDS = 50
_KMEANS_ROUNDS = 30
_SELECTION_PENALTY = 0.001
_OCCLUSION_CREDIT = 3e-5
_MOST_OCCLUDED = 0.8
_BATCH = 32


@dataclass(frozen=True, kw_only=True)
class SCMConfig(PrunedConfig):
    penalty: float = within(0.01, 0, 1)
    residual_limit: float = within(0.04, 0, 1)
    contrast_scale: float = within(0.4, 0.01, 100)
    learning_rate: float = within(0.05, 0, 1)
    update_interval: int = within(5, 1, 100)


class SCM(ParticleTracker[SCMConfig]):
    config = SCMConfig(shortlist=12)

    def begin(self, frame: native.Frame) -> None:
        patches = self.cut(frame, samplers.jittered(self.state, self.random, _POSITIVES))
        self.positives = unit(flat(patches))
        self._select_pixels(frame, gap=0.25)
        raw = sliding_window_view(patches[0], (_SIDE, _SIDE))[::_STRIDE, ::_STRIDE].reshape(-1, _SIDE * _SIDE)
        centres = self.random.choice(raw, _WORDS, replace=False)
        native.kmeans(raw, centres, _KMEANS_ROUNDS, work())
        self.words = unit(centres)
        self.first_patch = patches[:1].copy()
        self.first = self.reference = self._histograms(patches[:1])[0][0]

    def screen(self, patches: Floats) -> Floats:
        return likeness(patches, self.first_patch, _SIDE, 2 * _STRIDE)

    def judge(self, candidates: Candidates) -> Verdict:
        patches = candidates.patches
        matches = [self._match(patches[start : start + _BATCH]) for start in range(0, len(patches), _BATCH)]
        return Verdict(self._contrast(patches) + np.log(np.concatenate(matches) + solvers.TINY), patches)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        histograms, visible = self._histograms(winner.patch[None])
        self.occlusion = 1 - float(visible.mean())
        if self.age % self.config.update_interval == 0:
            self._select_pixels(frame, gap=0.2)
            rate = self.config.learning_rate if self.occlusion <= _MOST_OCCLUDED else 0
            self.reference = self.first + rate * (histograms[0] - self.first)

    def _select_pixels(self, frame: native.Frame, gap: float) -> None:
        """Draw new negatives, and keep the pixels that a Lasso needs to tell them from the positives."""
        negatives = self.cut(frame, samplers.background(self.state, self.random, _NEGATIVES, gap))
        examples = np.vstack([self.positives, unit(flat(negatives))])
        labels = np.repeat(np.array([1, -1], np.float32), [_POSITIVES, _NEGATIVES])
        self.pixels = np.flatnonzero(solvers.lasso(examples.T @ examples, labels @ examples, _SELECTION_PENALTY))
        self.examples = examples[:, self.pixels]
        self.gram = self.examples @ self.examples.T

    def _contrast(self, patches: Floats) -> Floats:
        """How much better the positives rebuild each patch than the negatives do."""
        samples = unit(flat(patches))[:, self.pixels]
        codes = solvers.lasso(self.gram, samples @ self.examples.T, self.config.penalty)
        positive, negative = (
            energy(solvers.residuals(samples, self.examples[group], codes[:, group]))
            for group in (slice(_POSITIVES), slice(_POSITIVES, None))
        )
        return (negative - positive) / self.config.contrast_scale

    def _histograms(self, patches: Floats) -> tuple[Floats, Floats]:
        """Absolute codes as [patch, part, word], and 1 for each part that its code rebuilds well."""
        parts = local_patches(patches, _SIDE, _STRIDE).reshape(-1, _SIDE * _SIDE)
        codes = solvers.lasso(self.words @ self.words.T, parts @ self.words.T, self.config.penalty)
        visible = energy(solvers.residuals(parts, self.words, codes)) < self.config.residual_limit
        return abs(codes).reshape(len(patches), -1, _WORDS), visible.reshape(len(patches), -1, 1).astype(np.float32)

    def _match(self, patches: Floats) -> Floats:
        """The intersection of each histogram with the reference, over the parts that are visible."""
        histograms, visible = self._histograms(patches)
        pair = flat(histograms * visible), flat(self.reference * visible)
        own, reference = (counts / (counts.sum(axis=1, keepdims=True) + solvers.TINY) for counts in pair)
        match: Floats = np.minimum(own, reference).sum(axis=1) + _OCCLUSION_CREDIT * flat(1 - visible).sum(axis=1)
        return match
