"""The model that the L1 tracker's descendants share: a few templates, kept fresh by weighted replacement."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import samplers, solvers
from keepsight.sparse.dictionaries import Templates
from keepsight.sparse.features import flat, whiten
from keepsight.sparse.particle_filter import ParticleConfig, ParticleTracker, Winner


@dataclass(frozen=True, kw_only=True)
class TemplateConfig(ParticleConfig):
    templates: int = within(11, 2, 64)
    penalty: float = within(0.01, 0, 100)
    iterations: int = within(20, 1, 1000)
    sharpness: float = within(30.0, 0.01, 1000)
    update_angle: float = within(40.0, 0, 180)


ConfigT = TypeVar("ConfigT", bound=TemplateConfig)


class TemplateTracker(ParticleTracker[ConfigT]):
    """A subclass gives `config`, and a `judge` whose codes have a coefficient for each template."""

    survivors = samplers.resample

    def describe(self, patches: Floats) -> Floats:
        """A unit vector for each patch."""
        return whiten(flat(patches))

    def begin(self, frame: native.Frame) -> None:
        where = samplers.corner_shifted(self.state, self.random, self.config.templates)
        self.templates = Templates.of(self.describe(self.cut(frame, where)))

    def screen(self, patches: Floats) -> Floats:
        return -solvers.least_squared_error(self.describe(patches), self.templates.atoms)

    def learn(self, frame: native.Frame, winner: Winner) -> None:
        sample = self.describe(winner.patch[None])[0]
        self.templates = self.templates.updated(sample, winner.code, self.config.update_angle)

    def errors(self, samples: Floats, codes: Floats) -> Floats:
        """‖x − zT‖², by the templates alone. An inverted image is not the target, so it counts as unexplained."""
        errors = solvers.squared_error(samples, self.templates.gram, samples @ self.templates.atoms.T, codes)
        return np.where(codes.sum(axis=1) > 0, errors, np.maximum(errors, 1))
