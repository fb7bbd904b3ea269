"""Playing one sequence to trackers. This is the part that runs on a worker."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from keepsight.evaluation import environment
from keepsight.evaluation.adapters import adapt, read_answer
from keepsight.evaluation.entries import Entry
from keepsight.evaluation.metrics import overlap
from keepsight.evaluation.protocols import RESET_DELAY, Start, perturb
from keepsight.evaluation.runs import Mark, Run
from keepsight.evaluation.threads import one_thread
from keepsight.io.datasets import Clip
from keepsight.io.frames import Frame
from keepsight.profiling import warm_up
from keepsight.result import Box

BATCH_BYTES = 96 << 20

_warm: set[str] = set()


@dataclass(frozen=True, eq=False)
class Task:
    clip: Clip
    entries: list[Entry]
    starts: list[Start]
    resets: bool

    @property
    def frames_each(self) -> int:
        return sum(len(self.clip) - start.frame for start in self.starts)

    @property
    def frames(self) -> int:
        return self.frames_each * len(self.entries)


@dataclass(frozen=True, eq=False)
class Outcome:
    runs: list[list[Run] | str]
    """For each entry, its runs or what went wrong."""
    environment: dict[str, str]


class TrackerError(Exception):
    """The tracker's fault, not the sequence's."""


def play(task: Task, advance: Callable[[int], object] = lambda frames: None) -> Outcome:
    """Raises if the sequence is broken. Built-in trackers share one decoding; others run one at a time."""
    passes = [[_Pass(entry, task.clip, start, task.resets) for start in task.starts] for entry in task.entries]
    errors: dict[Entry, str] = {}
    everything = list(itertools.chain(*passes))
    with one_thread():
        for entry in task.entries:
            if entry.built_in and entry.label not in _warm:
                _warm_up(entry, task.clip, task.starts[0].frame)
    groups = [everything] if all(entry.built_in for entry in task.entries) else [[one] for one in everything]
    with one_thread():  # again, for what the trackers have loaded
        for group in groups:
            _play_together(group, task.clip, errors, advance)
    runs = [errors.get(entry) or [one.run for one in own] for entry, own in zip(task.entries, passes, strict=True)]
    return Outcome(runs, environment.describe())


def _warm_up(entry: Entry, clip: Clip, start: int) -> None:
    with suppress(Exception), closing(clip.frames(start)) as frames:  # the run itself will report any fault
        tracker, prepare = adapt(entry.create())
        warm_up(tracker, prepare(next(frames)), _true_box(clip, start))
        _warm.add(entry.label)


def _play_together(passes: list["_Pass"], clip: Clip, errors: dict[Entry, str], advance: Callable[[int], Any]) -> None:
    """Each pass takes a whole batch in turn, so that neither the decoder nor the others disturb its caches."""
    first = min(one.run.start for one in passes)
    with closing(clip.frames(first)) as frames:
        for batch in _batches(enumerate(frames, first)):
            if all(one.entry in errors for one in passes):
                return
            for one in passes:
                if one.entry not in errors:
                    try:
                        advance(sum(one.step(index, frame) for index, frame in batch))
                    except TrackerError as error:
                        errors[one.entry] = str(error)


def _batches(frames: Iterator[tuple[int, Frame]]) -> Iterator[list[tuple[int, Frame]]]:
    for first in frames:
        batch = [first, *itertools.islice(frames, BATCH_BYTES // first[1].nbytes)]
        yield batch
        batch.clear()


def _true_box(clip: Clip, index: int) -> Box:
    x, y, width, height = clip.truth[index].tolist()
    return x, y, width, height


class _Pass:
    """One tracker from one start, a frame at a time."""

    def __init__(self, entry: Entry, clip: Clip, start: Start, resets: bool) -> None:
        self.entry, self._clip, self._perturbation, self._resets = entry, clip, start.perturbation, resets
        self.run = Run.empty(start.frame, len(clip) - start.frame)
        self._tracker: Any = None
        self._start_from = start.frame

    def step(self, index: int, frame: Frame) -> bool:
        """Whether the frame belongs to this pass."""
        try:
            if self._tracker is not None:
                self._update(index, frame)
            elif index >= self._start_from and not np.isnan(self._clip.truth[index, 0]):
                self._start(index, frame)
        except Exception as error:
            number = index + self._clip.skip + 1
            raise TrackerError(f"frame {number}: {type(error).__name__}: {str(error).strip()}") from error
        return index >= self.run.start

    def _start(self, index: int, frame: Frame) -> None:
        box = _true_box(self._clip, index)
        if self._perturbation:
            box = perturb(box, self._perturbation, frame.shape[1], frame.shape[0])
        self._tracker, self._prepare = adapt(self.entry.create())
        image, row = self._prepare(frame), index - self.run.start
        began = time.perf_counter()
        self._tracker.init(image, box)
        self.run.seconds[row] = time.perf_counter() - began
        self.run.boxes[row], self.run.marks[row] = box, Mark.STARTED

    def _update(self, index: int, frame: Frame) -> None:
        image, row, truth = self._prepare(frame), index - self.run.start, self._clip.truth[index]
        began = time.perf_counter()
        answer = self._tracker.update(image)
        self.run.seconds[row] = time.perf_counter() - began
        self.run.ok[row], self.run.boxes[row] = read_answer(answer)
        self.run.marks[row] = Mark.TRACKED
        if self._resets and not np.isnan(truth[0]) and not overlap(self.run.boxes[row], truth) > 0:
            self.run.marks[row], self._tracker, self._start_from = Mark.FAILED, None, index + RESET_DELAY
