"""The occlusion test (§2.2, eqs. 4 and 5): how many of the target's patches its dictionary cannot reconstruct."""

import functools

import numpy as np
from numpy.typing import NDArray

from keepsight.config import Config
from keepsight.kernels import native
from keepsight.kernels.workspace import Floats, scratch, work
from keepsight.parts import Lesson
from keepsight.parts.geometry import Target
from keepsight.parts.template import SIDE, Template

_PATCH = 6
_FIRST_ROUNDS = 10


@functools.cache
def _regions(positions: int, side: int, reach: int) -> NDArray[np.int32]:
    """The patches of each side × side block of positions, and those within `reach` steps of it."""
    starts = range(0, positions, side)
    spans = [np.clip(np.arange(start - reach, start + side + reach), 0, positions - 1) for start in starts]
    return np.array([np.add.outer(rows * positions, columns).ravel() for rows in spans for columns in spans], np.int32)


class OcclusionTest:
    """With one region and no `patch_flatness` this is the test as printed."""

    def __init__(self, config: Config, frame: native.Frame, target: Target) -> None:
        self.config, self.template = config, Template.fitted(frame, target)
        positions = (SIDE - _PATCH) // config.patch_stride + 1
        side = min(config.region_side, positions)
        self.patch_count = positions**2
        self.coded = _regions(positions, side, 0)
        self.clustered = _regions(positions, side, 1 if side < positions else 0)
        patches = self.patches(self.template.read(frame, target))
        seeds = np.linspace(0, self.clustered.shape[1] - 1, config.atoms).round().astype(int)
        self.atoms = np.ascontiguousarray(patches[self.clustered[:, seeds]].transpose(0, 2, 1))
        self.grams = np.empty((len(self.atoms), config.atoms, config.atoms), np.float32)
        native.cluster_patches(patches, self.clustered, self.atoms, self.grams, 0.0, _FIRST_ROUNDS, work())

    def patches(self, picture: Floats) -> Floats:
        patches = scratch("patches", (self.patch_count, _PATCH**2 + 1))
        native.cut_patches(picture, _PATCH, self.config.patch_stride, self.config.patch_flatness, patches)
        return patches

    def measure(self, frame: native.Frame, target: Target) -> float:
        """O, as a share of the patches."""
        patches, residuals = self.patches(self.template.read(frame, target)), scratch("residuals", (self.patch_count,))
        penalty = self.config.sparsity / 2  # eq. 4 has no ½ on its squared error
        limit = self.config.residual_limit
        failed = native.patch_residuals(patches, self.coded, self.atoms, self.grams, penalty, limit, work(), residuals)
        return failed / self.patch_count

    def study(self, frame: native.Frame, target: Target) -> Lesson:
        template = self.template.refitted(frame, target)
        patches, inertia = self.patches(template.read(frame, target)), self.config.atom_inertia

        def learn() -> None:
            self.template = template
            native.cluster_patches(patches, self.clustered, self.atoms, self.grams, inertia, 1, work())

        return learn
