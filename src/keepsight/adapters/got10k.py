"""A tracker for the got10k toolkit's experiments: `experiment.run(Got10kTracker("fast"))`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import keepsight
from keepsight.extras import require

_ToolkitTracker: Any = require("got10k.trackers", "got10k").Tracker


class Got10kTracker(_ToolkitTracker):  # type: ignore[misc]
    """`tracker` and `overrides` go to `keepsight.create`. `name` is the toolkit's folder for the results."""

    def __init__(self, tracker: str = "default", *, name: str | None = None, **overrides: Any) -> None:
        # The toolkit skips a run whose name already has results, so other settings need another name.
        settings = [f"{key}={value}" for key, value in sorted(overrides.items())]
        super().__init__(name or "-".join(["keepsight", tracker, *settings]), is_deterministic=True)
        self._tracker = keepsight.create(tracker, color="rgb", **overrides)

    def init(self, image: Any, box: Any) -> None:
        self._tracker.init(image, box)

    def update(self, image: Any) -> NDArray[np.float64]:
        """The best guess, even while the target is lost: the toolkit has no way to say so."""
        return np.array(self._tracker.update(image).box)
