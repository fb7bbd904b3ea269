"""Many targets in one video, spread over the CPU's cores."""

import copy
import os
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

from keepsight import inputs
from keepsight.base import BaseTracker, Exclusive
from keepsight.config import Config
from keepsight.registry import create
from keepsight.result import Result
from keepsight.tracker import Tracker

_TARGETS_PER_WORKER = 2  # with fewer, waking a thread costs about what it saves


class MultiTracker:
    """A tracker for each target, all of one kind. `workers` threads share them; the default is one for each core."""

    def __init__(
        self,
        name_or_config: str | Config = "default",
        *,
        color: str = "bgr",
        workers: int | None = None,
        **overrides: Any,
    ) -> None:
        if workers is not None and (not isinstance(workers, int) or workers < 1):
            raise ValueError(f"workers must be a whole number of at least 1, not {workers!r}")
        self._exclusive = Exclusive()
        self.workers = (
            workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1
        )
        self._kind, self._options = name_or_config, {"color": color, **overrides}
        self._rgb = self._make().color == "rgb"
        self._trackers: dict[int, BaseTracker] = {}
        self._last_id = 0
        self._frame_shape: tuple[int, ...] = ()
        self._pool: tuple[int, ThreadPoolExecutor] | None = None

    def __len__(self) -> int:
        return len(self._trackers)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None}

    def add(self, frame: Any, box: Any) -> int:
        """Start on another target, and return its id. Ids count from 1 and are never reused."""
        with self._exclusive:
            tracker, array = self._make(), self._checked(frame)
            tracker.init(array, box)
            self._last_id, self._frame_shape = self._last_id + 1, array.shape[:2]
            self._trackers[self._last_id] = tracker
            return self._last_id

    def remove(self, target_id: int) -> None:
        with self._exclusive:
            self._find(target_id)
            del self._trackers[target_id]

    def correct(self, target_id: int, frame: Any, box: Any) -> None:
        """Move one target to a box that something else has found."""
        with self._exclusive:
            self._find(target_id).correct(frame, box)

    def update(self, frame: Any) -> dict[int, Result]:
        """A result for each target. If this raises, every target is as it was."""
        with self._exclusive:
            array, trackers = self._checked(frame), self._trackers
            if len(trackers) > 1 and array.dtype.kind == "f" and not np.isfinite(array).all():
                trackers = copy.deepcopy(trackers)  # one of them may read a NaN after the others have moved on
            results = self._update_all(trackers, array)
            self._trackers = trackers
            return results

    def _make(self) -> BaseTracker:
        return (
            Tracker(self._kind, **self._options)
            if isinstance(self._kind, Config)
            else create(self._kind, **self._options)
        )

    def _find(self, target_id: int) -> BaseTracker:
        if target_id not in self._trackers:
            raise ValueError(f"there is no target with the id {target_id!r}")
        return self._trackers[target_id]

    def _checked(self, frame: Any) -> Any:
        """The frame as an array in the trackers' channel order, so that it is converted only once."""
        array, rgb = inputs.as_array(frame, self._rgb)
        if self._trackers:
            inputs.check_size(array, self._frame_shape)
        return array[..., 2::-1] if rgb != self._rgb and array.ndim == 3 else array

    def _update_all(self, trackers: dict[int, BaseTracker], frame: Any) -> dict[int, Result]:
        waiting, results = list(trackers.items()), dict.fromkeys(trackers)

        def drain() -> None:
            while True:
                try:
                    target_id, tracker = waiting.pop()
                except IndexError:
                    return
                results[target_id] = tracker.update(frame)

        helpers = [
            self._threads().submit(drain) for _ in range(min(self.workers, len(waiting) // _TARGETS_PER_WORKER) - 1)
        ]
        try:
            drain()
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()
        return results  # type: ignore[return-value]

    def _threads(self) -> ThreadPoolExecutor:
        if self._pool is None or self._pool[0] != os.getpid():  # threads do not survive a fork
            self._pool = os.getpid(), ThreadPoolExecutor(self.workers - 1, "keepsight")
        return self._pool[1]
