"""Getting every tracker through every sequence: from the cache, in this process, or on an executor."""

import copy
import pickle
import sys
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from keepsight.evaluation import cache
from keepsight.evaluation.entries import Entry, Existing
from keepsight.evaluation.playback import Outcome, Task, play
from keepsight.evaluation.pool import WorkerPool
from keepsight.evaluation.protocols import Start
from keepsight.evaluation.results import Evaluation, Problem

MAX_SHARING = 5  # trackers that share one decoding, and whose work on it an interruption loses
TASKS_PER_WORKER = 4  # with fewer, one long task leaves the other workers idle


class Schedule:
    def __init__(
        self, evaluation: Evaluation, starts: dict[str, list[Start]], folder: Path | None, resume: bool
    ) -> None:
        """Takes what it can from the cache in `folder`."""
        self._evaluation, self._starts = evaluation, starts
        self._paths: dict[tuple[str, str], Path] = {}
        self._pending: dict[str, list[Entry]] = {}
        store = folder and cache.Cache(folder, evaluation.rules.protocol, evaluation.environment)
        for name, clip in evaluation.clips.items():
            data = cache.clip_digest(clip) if store else ""
            for entry in evaluation.entries:
                runs = None
                if store and entry.identity:
                    path = self._paths[entry.label, name] = store.path(entry.identity, data, starts[name])
                    runs = cache.load(path) if resume else None
                if runs:
                    evaluation.runs[entry.label][name] = runs
                    evaluation.resumed += 1
                else:
                    self._pending.setdefault(name, []).append(entry)

    def run(self, executor: Executor | None, jobs: int, progress: bool) -> None:
        share = executor is None and (jobs == 1 or len(self._pending) >= TASKS_PER_WORKER * jobs)
        tasks = self._tasks(MAX_SHARING if share else 1)
        total, interval = sum(task.frames for task in tasks), 0.2 if sys.stderr.isatty() else 10
        with tqdm(total=total, unit="frame", mininterval=interval, disable=not (progress and tasks)) as bar:
            if executor is not None:
                self._run_on(executor, tasks, bar)
            elif jobs > 1 and len(tasks) > 1:
                _check_picklable(self._evaluation.entries)
                with WorkerPool(min(jobs, len(tasks))) as pool:
                    self._run_on(pool, tasks, bar)
            else:
                self._run_here(tasks, bar)

    def _tasks(self, sharing: int) -> list[Task]:
        tasks = []
        for name, entries in self._pending.items():
            built_in = [entry for entry in entries if entry.built_in]
            groups = [built_in[first : first + sharing] for first in range(0, len(built_in), sharing)]
            groups += [[entry] for entry in entries if not entry.built_in]
            clip, resets = self._evaluation.clips[name], self._evaluation.rules.resets
            tasks += [Task(clip, group, self._starts[name], resets) for group in groups]
        return tasks

    def _run_here(self, tasks: list[Task], bar: Any) -> None:
        for task in tasks:
            bar.set_description_str(task.clip.name, refresh=False)
            done = bar.n + task.frames
            try:
                outcome: Outcome | Exception = play(task, bar.update)
            except Exception as error:
                outcome = error
            self._record(task, outcome)
            bar.update(done - bar.n)

    def _run_on(self, executor: Executor, tasks: list[Task], bar: Any) -> None:
        longest_first = sorted(tasks, key=lambda task: -task.frames)
        with closing(_outcomes(executor, [_with_own_tracker(task) for task in longest_first])) as outcomes:
            for task, outcome in outcomes:
                self._record(task, outcome)
                bar.set_description_str(task.clip.name, refresh=False)
                bar.update(task.frames)

    def _record(self, task: Task, outcome: Outcome | Exception) -> None:
        evaluation, name = self._evaluation, task.clip.name
        if isinstance(outcome, Exception):
            unreadable = isinstance(outcome, ValueError | OSError)
            message = str(outcome) if unreadable else f"{type(outcome).__name__}: {outcome}"
            evaluation.problems += [Problem(name, message, "" if unreadable else e.label) for e in task.entries]
            return
        own, other = evaluation.environment, outcome.environment
        differences = ", ".join(key for key in own | other if own.get(key) != other.get(key))
        if differences:
            evaluation.notes.append(f"A worker differs from this process ({differences}), so its runs are not kept.")
        for entry, runs in zip(task.entries, outcome.runs, strict=True):
            if isinstance(runs, str):
                evaluation.problems.append(Problem(name, runs, entry.label))
                continue
            evaluation.runs[entry.label][name] = runs
            if (path := self._paths.get((entry.label, name))) and not differences:
                cache.save(path, runs)


def _outcomes(executor: Executor, tasks: list[Task]) -> Generator[tuple[Task, Outcome | Exception], None, None]:
    waiting = {}
    try:
        for task in tasks:
            waiting[executor.submit(play, task)] = task
        while waiting:
            # Without a timeout, Windows would not deliver Ctrl-C.
            for future in wait(waiting, timeout=0.5, return_when=FIRST_COMPLETED).done:
                task = waiting.pop(future)
                try:
                    outcome: Outcome | Exception = future.result()
                except Exception as error:
                    outcome = error
                if isinstance(outcome, RuntimeError) and len(task.entries) > 1:  # a crash: find out whose
                    singles = [replace(task, entries=[entry]) for entry in task.entries]
                    waiting |= {executor.submit(play, single): single for single in singles}
                else:
                    yield task, outcome
    finally:
        for future in waiting:
            future.cancel()


def _check_picklable(entries: list[Entry]) -> None:
    for entry in entries:
        try:
            pickle.dumps(entry)
        except Exception as error:
            raise TypeError(f"{entry.label} cannot be sent to a worker process ({error}); use jobs=1") from error


def _with_own_tracker(task: Task) -> Task:
    """Tasks run at the same time, so they cannot share the caller's object."""
    entry = task.entries[0]
    if not isinstance(entry.make, Existing):
        return task
    try:
        return replace(task, entries=[replace(entry, make=copy.deepcopy(entry.make))])
    except Exception as error:
        raise TypeError(f"{entry.label} cannot be copied for the workers ({error}); pass what makes it") from error
