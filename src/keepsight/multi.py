"""Many targets in one video, spread over the CPU's cores."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from keepsight.base import BaseTracker, Exclusive
from keepsight.config import Config
from keepsight.registry import create
from keepsight.result import Result
from keepsight.tracker import Tracker


class MultiTracker:
    def __init__(
        self,
        name_or_config: str | Config = "default",
        *,
        color: str = "bgr",
        workers: int | None = None,
        **overrides: Any,
    ) -> None:
        self._exclusive = Exclusive()
        self._recipe = name_or_config, {"color": color, **overrides}
        self._make()
        self.workers = workers or os.cpu_count() or 1
        self._trackers: dict[int, BaseTracker] = {}
        self._last_id = 0

    def _make(self) -> BaseTracker:
        kind, options = self._recipe
        return Tracker(kind, **options) if isinstance(kind, Config) else create(kind, **options)

    def add(self, frame: Any, box: Any) -> int:
        with self._exclusive:
            tracker = self._make()
            tracker.init(frame, box)
            self._last_id += 1
            self._trackers[self._last_id] = tracker
            return self._last_id

    def remove(self, target_id: int) -> None:
        with self._exclusive:
            if self._trackers.pop(target_id, None) is None:
                raise ValueError(f"there is no target with the id {target_id!r}")

    def update(self, frame: Any) -> dict[int, Result]:
        with self._exclusive, ThreadPoolExecutor(self.workers) as pool:
            results = pool.map(lambda tracker: tracker.update(frame), self._trackers.values())
            return dict(zip(self._trackers, results, strict=True))
