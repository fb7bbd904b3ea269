"""Many targets in one video, spread over the CPU's cores."""

import copy
import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keepsight import inputs
from keepsight.base import BaseTracker, Exclusive
from keepsight.config import Config
from keepsight.multi.shard import Shard
from keepsight.registry import create
from keepsight.result import Result
from keepsight.tracker import Tracker

if TYPE_CHECKING:
    from keepsight.multi.worker import SharedFrame, Worker

TARGETS_PER_CORE = 8
"""Another core is used for each this many targets; for fewer, it would not repay its memory and start-up."""


def _usable_cores() -> int:
    if getattr(sys, "frozen", False) or not Path(sys.executable or "").name.lower().startswith("python"):
        return 1  # there is no interpreter to start a worker with
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class MultiTracker:
    """A tracker for each target, all of one kind.

    With 16 targets or more, some move to worker processes, which start during `add` and end with this object.
    `workers` limits the cores used, this process's included; the default is all. Results do not depend on it.
    """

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
        self.workers = workers
        self._kind, self._options = name_or_config, {"color": color, **overrides}
        self._rgb = self._make().color == "rgb"
        self._last_id = 0
        self._frame_shape: tuple[int, ...] = ()
        self._local = Shard()
        self._homes: dict[int, Shard | Worker] = {}
        self._workers: list[Worker] = []
        self._shared: SharedFrame | None = None

    def __len__(self) -> int:
        return len(self._homes)

    def __getstate__(self) -> dict[str, Any]:
        with self._exclusive:
            local = Shard()
            local.trackers = {target_id: home.get(target_id) for target_id, home in self._homes.items()}
        homes = dict.fromkeys(local.trackers, local)
        return {**vars(self), "_local": local, "_homes": homes, "_workers": [], "_shared": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._spread()

    def add(self, frame: Any, box: Any) -> int:
        """Start on another target, and return its id. Ids count from 1 and are never reused."""
        with self._exclusive:
            tracker, array = self._make(), self._checked(frame)
            tracker.init(array, box)
            self._last_id, self._frame_shape = self._last_id + 1, array.shape[:2]
            self._local.put(self._last_id, tracker)
            self._homes[self._last_id] = self._local
            self._spread()
            return self._last_id

    def remove(self, target_id: int) -> None:
        with self._exclusive:
            self._home_of(target_id).drop(target_id)
            del self._homes[target_id]
            self._spread()

    def correct(self, target_id: int, frame: Any, box: Any) -> None:
        """Move one target to a box that something else has found."""
        with self._exclusive:
            home = self._home_of(target_id)
            tracker = home.get(target_id)
            tracker.correct(frame, box)
            home.put(target_id, tracker)

    def update(self, frame: Any) -> dict[int, Result]:
        """A result for each target. If the frame is refused, every target is as it was."""
        with self._exclusive:
            array = self._checked(frame)
            if len(self) > 1 and array.dtype.kind == "f" and not np.isfinite(array).all():
                return self._update_copies(array)
            if self._shared:
                address = self._shared.publish(array)
                for worker in self._workers:
                    worker.begin_update(address)
            results = self._local.update(array)
            for worker in self._workers:
                results |= worker.finish_update()
            return {target_id: results[target_id] for target_id in self._homes}

    def _update_copies(self, frame: NDArray[Any]) -> dict[int, Result]:
        """One target may read a NaN after the others have moved on."""
        trial = Shard()
        trial.trackers = {target_id: copy.deepcopy(home.get(target_id)) for target_id, home in self._homes.items()}
        results = trial.update(frame)
        for target_id, home in self._homes.items():
            home.put(target_id, trial.get(target_id))
        return results

    def _make(self) -> BaseTracker:
        if isinstance(self._kind, Config):
            return Tracker(self._kind, **self._options)
        return create(self._kind, **self._options)

    def _home_of(self, target_id: int) -> "Shard | Worker":
        if target_id not in self._homes:
            raise ValueError(f"there is no target with the id {target_id!r}")
        return self._homes[target_id]

    def _checked(self, frame: Any) -> NDArray[Any]:
        """The frame as an array in the trackers' channel order, so that it is converted only once."""
        array, rgb = inputs.as_array(frame, self._rgb)
        if self._homes:
            inputs.check_size(array, self._frame_shape)
        return array[..., 2::-1] if rgb != self._rgb and array.ndim == 3 else array

    def _spread(self) -> None:
        """Start the workers that the targets call for, and even out their loads."""
        while len(self._workers) + 1 < min(self.workers or _usable_cores(), len(self) // TARGETS_PER_CORE):
            from keepsight.multi.worker import SharedFrame, Worker  # most programs never need it

            self._shared = self._shared or SharedFrame()
            self._workers.append(Worker(self._shared))
        homes: list[Shard | Worker] = [self._local, *self._workers]
        while True:
            loads = Counter(self._homes.values())
            idlest, busiest = min(homes, key=loads.__getitem__), max(homes, key=loads.__getitem__)
            if loads[busiest] - loads[idlest] < 2:
                return
            target_id = max(target_id for target_id, home in self._homes.items() if home is busiest)
            idlest.put(target_id, busiest.get(target_id))
            self._homes[target_id] = idlest
            busiest.drop(target_id)
