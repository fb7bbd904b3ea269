"""Where a frame's time and memory go. Trackers hold no timing code: it is put on one object for one `with`."""

import copy
import math
import sys
import time
import tracemalloc
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from keepsight.result import Box

WARM_UP_FRAMES = 12  # enough to reach the stages that run only every few frames
OTHER = "other"


@dataclass(frozen=True)
class Timing:
    """Time a frame. All are NaN if there were no frames."""

    mean_ms: float
    p99_ms: float
    worst_ms: float

    @classmethod
    def of(cls, seconds: ArrayLike) -> "Timing":
        ms = 1e3 * np.asarray(seconds, np.float64)
        if not ms.size:
            return cls(math.nan, math.nan, math.nan)
        return cls(float(ms.mean()), float(np.percentile(ms, 99)), float(ms.max()))

    @property
    def fps(self) -> float:
        """Frames over total time, which does not flatter an uneven tracker as a mean of rates does."""
        return 1e3 / self.mean_ms if self.mean_ms else math.nan


class Profile:
    """The times of every `update` that has returned so far."""

    def __init__(self, stages: list[str]) -> None:
        self._columns = [*stages, OTHER]
        self._rows = array("d")

    @property
    def seconds(self) -> dict[str, np.ndarray[Any, Any]]:
        """By stage, a value for each frame: 0 where the stage did not run. "other" is the rest of `update`."""
        return dict(zip(self._columns, np.array(self._rows).reshape(-1, len(self._columns)).T, strict=True))

    @property
    def frames(self) -> int:
        return len(self._rows) // len(self._columns)

    @property
    def stages(self) -> dict[str, Timing]:
        return {stage: Timing.of(seconds) for stage, seconds in self.seconds.items()}

    @property
    def total(self) -> Timing:
        return Timing.of(sum(self.seconds.values()))

    def __str__(self) -> str:
        from tabulate import tabulate

        if not self.frames:
            return "No frame was timed."
        total, seconds = self.total, self.seconds
        ran = {stage: np.count_nonzero(values) for stage, values in seconds.items()} | {"total": self.frames}
        rows = [
            (stage, t.mean_ms, t.p99_ms, t.worst_ms, t.mean_ms / total.mean_ms, ran[stage])
            for stage, t in (self.stages | {"total": total}).items()
        ]
        headers = ["stage", "mean ms", "p99 ms", "worst ms", "share", "frames"]
        return tabulate(rows, headers, floatfmt=["", ".3f", ".3f", ".3f", ".0%", ""])


@contextmanager
def profile(tracker: Any) -> Iterator[Profile]:
    """Time each `tracker.update` inside the block, split by the methods that `tracker.stages` names."""
    stages = list(getattr(tracker, "stages", ()))
    result = Profile([stage.strip("_").replace("_", " ") for stage in stages])
    spent = [0.0] * len(stages)

    def timed_stage(number: int, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            began = time.perf_counter()
            answer = method(*args, **kwargs)
            spent[number] += time.perf_counter() - began
            return answer

        return call

    update = tracker.update

    def timed_update(*args: Any, **kwargs: Any) -> Any:
        spent[:] = [0.0] * len(stages)
        began = time.perf_counter()
        answer = update(*args, **kwargs)
        elapsed = time.perf_counter() - began
        result._rows.extend([*spent, elapsed - sum(spent)])
        return answer

    wrappers = {stage: timed_stage(number, getattr(tracker, stage)) for number, stage in enumerate(stages)}
    with ExitStack() as undo:
        for name, wrapper in (wrappers | {"update": timed_update}).items():
            if name in vars(tracker):
                undo.callback(setattr, tracker, name, vars(tracker)[name])
            else:
                undo.callback(delattr, tracker, name)
            setattr(tracker, name, wrapper)
        yield result


def warm_up(tracker: Any, frame: Any, box: Box) -> None:
    """Pay a process's one-off costs (imports, FFT plans, Numba) on a spare tracker, before timing another."""
    tracker.init(frame, box)
    for _ in range(WARM_UP_FRAMES):
        tracker.update(frame)


@dataclass(frozen=True)
class Memory:
    """In bytes."""

    held: int
    """What the tracker keeps between frames."""
    peak: int
    """The same, with the temporary arrays of an update."""
    process_peak: int | None
    """The most that the whole process has had resident, decoder and libraries included. Unknown on Windows."""


def memory(tracker: Any, frame: Any) -> Memory:
    """Measured on a copy of a started tracker, since tracing allocations would slow the original."""
    already_tracing = tracemalloc.is_tracing()
    process_peak = _process_peak()
    if not already_tracing:
        tracemalloc.start()
    try:
        before = tracemalloc.get_traced_memory()[0]
        twin = copy.deepcopy(tracker)
        tracemalloc.reset_peak()
        for _ in range(WARM_UP_FRAMES):
            twin.update(frame)
        held, peak = tracemalloc.get_traced_memory()
    finally:
        if not already_tracing:
            tracemalloc.stop()
    return Memory(held - before, peak - before, process_peak)


def _process_peak() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
