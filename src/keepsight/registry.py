"""Every tracker, by name."""

import importlib
from typing import Any

from keepsight.base import BaseTracker
from keepsight.config import PRESETS
from keepsight.tracker import Tracker

SURVEY_TRACKERS = ("l1", "l1apg", "mtt", "lrt", "sst", "cst", "dssm", "asla", "scm", "srpca", "dlsr", "lsk", "ct")


def names() -> list[str]:
    """What `create` accepts: the presets, then the survey's sparse trackers."""
    return [*PRESETS, *SURVEY_TRACKERS]


def create(name: str = "default", *, color: str = "bgr", **overrides: Any) -> BaseTracker:
    """A preset or survey tracker, with some of its config values overridden."""
    if not isinstance(name, str):
        raise TypeError(f"a tracker's name must be a string, not {name!r}")
    if name.lower() in PRESETS:
        return Tracker(name, color=color, **overrides)
    if name.lower() not in SURVEY_TRACKERS:
        raise ValueError(f"there is no tracker {name!r}; choose from {', '.join(names())}")
    # Imported only now, because it loads Numba.
    tracker: BaseTracker = importlib.import_module("keepsight.sparse").create(name.lower(), color=color, **overrides)
    return tracker
