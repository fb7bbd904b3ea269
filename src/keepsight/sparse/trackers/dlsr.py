"""DLSR (Wang et al. 2012): elastic-net codes of local parts (eq. 15), under an adaptive and a fixed classifier."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import log_expit

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import samplers, solvers
from keepsight.sparse.dictionaries import Classifier
from keepsight.sparse.features import local_patches
from keepsight.sparse.particle_filter import Candidates, ParticleTracker, PrunedConfig, Verdict, Winner

_SIDE, _STRIDE = 16, 8
_POSITIVES, _NEGATIVES = 30, 100
_REFINING_SHARE = 6


@dataclass(frozen=True, kw_only=True)
class DLSRConfig(PrunedConfig):
    penalty: float = within(0.01, 0, 1)
    ridge: float = within(0.01, 1e-4, 100)
    iterations: int = within(3, 1, 1000)
    classifier_ridge: float = within(0.1, 0.001, 100)
    refining_spread: float = within(0.25, 0, 1)
    update_interval: int = within(5, 1, 100)


class DLSR(ParticleTracker[DLSRConfig]):
    config = DLSRConfig(shortlist=20, scale_noise=0.004)

    def begin(self, frame: native.Frame) -> None:
        self.atoms = self._parts(self.cut(frame, self.state))
        self.first_positives, negatives = self._examples(frame)
        self.fixed = self.adaptive = Classifier.trained(self.first_positives, negatives, self.config.classifier_ridge)

    def search(self, frame: native.Frame) -> Winner:
        """The adaptive classifier finds the target; the first frame's then corrects its drift, close by."""
        self.classifier = self.adaptive
        super().search(frame)
        self.classifier = self.fixed
        where = self.propose(frame, self.config.refining_spread)
        return self.choose(self.observe(frame, where[: 1 + len(where) // _REFINING_SHARE]))

    def screen(self, patches: Floats) -> Floats:
        """The margin of codes without the ℓ1 terms, which is linear in the parts."""
        count = len(self.atoms)
        on_codes, on_errors = np.hsplit(self.classifier.weights.reshape(count, -1), [count])
        coder = np.linalg.solve(self.atoms @ self.atoms.T + self.config.ridge * np.eye(count), self.atoms)
        filters = on_errors + (on_codes - on_errors @ self.atoms.T) @ coder.astype(np.float32)
        margins: Floats = self._parts(patches).reshape(len(patches), -1) @ filters.ravel()
        return margins

    def judge(self, candidates: Candidates) -> Verdict:
        codes = self._codes(candidates.patches)
        return Verdict(log_expit(self.classifier.margins(codes).astype(np.float64)), codes)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        if self.age % self.config.update_interval == 0:
            positives, negatives = self._examples(frame)
            positives = np.vstack([self.first_positives, positives])
            self.adaptive = Classifier.trained(positives, negatives, self.config.classifier_ridge)

    def _examples(self, frame: native.Frame) -> tuple[Floats, Floats]:
        near = samplers.jittered(self.state, self.random, _POSITIVES)
        far = samplers.background(self.state, self.random, _NEGATIVES)
        codes = self._codes(self.cut(frame, np.vstack([near, far])))
        return codes[:_POSITIVES], codes[_POSITIVES:]

    def _parts(self, patches: Floats) -> Floats:
        return local_patches(patches, _SIDE, _STRIDE, centred=True).reshape(-1, _SIDE * _SIDE)

    def _codes(self, patches: Floats) -> Floats:
        """Every part's coefficients on the first frame's parts and on the trivial templates, end to end."""
        config = self.config
        fit = partial(solvers.lasso, self.atoms @ self.atoms.T, penalty=config.penalty, ridge=config.ridge)

        def shrink(residuals: Floats) -> Floats:
            return solvers.soft(residuals, config.penalty) / (1 + config.ridge)

        both = solvers.with_trivial_templates(self._parts(patches), self.atoms, fit, shrink, config.iterations)
        return np.hstack(both).reshape(len(patches), -1)
