"""The sparse trackers that Huang et al. 2018 compare, and the parts that they are composed of.

Equation numbers in this package are that survey's.
"""

import importlib
from typing import Any

from keepsight.registry import SURVEY_TRACKERS
from keepsight.sparse.base import SparseConfig, SparseTracker
from keepsight.sparse.dictionaries import Classifier, Subspace, Templates
from keepsight.sparse.particle_filter import Candidates, ParticleConfig, ParticleTracker, PrunedConfig, Verdict, Winner

__all__ = [
    "Candidates",
    "Classifier",
    "ParticleConfig",
    "ParticleTracker",
    "PrunedConfig",
    "SparseConfig",
    "SparseTracker",
    "Subspace",
    "Templates",
    "Verdict",
    "Winner",
    "create",
]


def create(name: str, *, color: str = "bgr", **overrides: Any) -> SparseTracker[Any]:
    """One of the survey's trackers by its lower-case name, with some of its config values overridden."""
    if name not in SURVEY_TRACKERS:
        raise ValueError(f"there is no sparse tracker {name!r}; choose from {', '.join(SURVEY_TRACKERS)}")
    kind: type[SparseTracker[Any]] = getattr(importlib.import_module(f"{__name__}.trackers.{name}"), name.upper())
    return kind(color=color, **overrides)
