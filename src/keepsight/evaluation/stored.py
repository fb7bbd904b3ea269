"""Folders of box files, in the layouts of the got10k, OTB and VOT toolkits."""

import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import savemat

from keepsight.evaluation.protocols import Rules, Start
from keepsight.evaluation.runs import Mark, Run
from keepsight.io.boxes import otb_row, read_box_file, to_one_based
from keepsight.io.datasets import Clip, Sequence

_SUFFIXES = (".txt", ".csv", ".tsv")


def file_name(label: str) -> str:
    """Safe on every system, and never a way out of its folder."""
    return re.sub(r"[^\w.,=+-]|^\.|\.$", "_", label)


class StoredResults:
    """`NAME.txt` for each sequence, or `NAME/NAME_001.txt` and so on for each run. Case does not matter."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, Path(os.path.abspath(folder)).name  # noqa: PTH100 (a link keeps its name)
        self._contents = {path.name.lower(): path for path in folder.iterdir()}
        if "baseline" in self._contents:  # VOT's experiment
            self._contents |= {path.name.lower(): path for path in self._contents["baseline"].glob("*")}

    def expected_file(self, sequence: Sequence, rules: Rules) -> str:
        name = sequence.name
        return f"{name}.txt" if rules.protocol == "ope" else f"{name}/{name}_001.txt"

    def files(self, sequence: Sequence, rules: Rules) -> list[Path]:
        names = [name.lower() for name in (sequence.name, *sequence.aliases)]
        if rules.protocol in ("ope", "reset"):
            for candidate in (name + suffix for name in names for suffix in _SUFFIXES):
                if candidate in self._contents:
                    return [self._contents[candidate]]
        folders = [self._contents[name] for name in names if name in self._contents]
        return sorted(folders[0].glob("[!.]*_[0-9][0-9][0-9].txt")) if folders else []

    def read(self, clip: Clip, starts: list[Start], rules: Rules) -> list[Run]:
        """Empty if the sequence has no files here."""
        paths = self.files(clip.sequence, rules)
        if paths and len(paths) != len(starts):
            raise ValueError(f"{paths[0].parent}: has {len(paths)} runs, but {rules.protocol} makes {len(starts)}")
        return [_read_run(path, clip, start.frame, rules) for path, start in zip(paths, starts, strict=False)]


def _read_run(path: Path, clip: Clip, start: int, rules: Rules) -> Run:
    file, frames = read_box_file(path, allow_marks=True), len(clip) - start
    # A file begins at the run's start or, unless the run is one of TRE's, at the sequence's first frame.
    lengths = [frames] if rules.protocol == "tre" else [len(clip) + clip.skip, len(clip), frames]
    file = file.for_frames(next(filter(file.fits, lengths), lengths[0]))
    boxes, marks, lines = file.boxes[-frames:].copy(), file.marks[-frames:].copy(), file.lines[-frames:]
    if rules.resets and marks[0] != Mark.STARTED:
        raise ValueError(f"{path}, line {lines[0]}: a run with resets begins with VOT's mark 1, not with a box")
    if not rules.resets:
        if (failures := marks == Mark.FAILED).any():
            raise ValueError(f"{path}, line {lines[failures][0]}: marks a failure, so needs the reset protocol")
        marks[:], marks[0] = Mark.TRACKED, Mark.STARTED
    started = marks == Mark.STARTED
    boxes[started] = clip.truth[start:][started]
    return Run(start, boxes, np.full(frames, np.nan), _read_times(path, len(file))[-frames:], marks)


def _time_file(boxes: Path) -> Path:
    if boxes.stem == f"{boxes.parent.name}_001":
        return boxes.with_name(f"{boxes.parent.name}_time.txt")
    return boxes.parent / "times" / f"{boxes.stem}_time.txt"


def _read_times(boxes: Path, rows: int) -> NDArray[np.float64]:
    path = _time_file(boxes)
    if not path.exists():
        return np.full(rows, np.nan)
    try:
        seconds = np.loadtxt(path, delimiter=",", usecols=0, ndmin=1, encoding="utf-8-sig")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if len(seconds) != rows:
        raise ValueError(f"{path}: has {len(seconds)} times for {rows} boxes")
    return np.where(seconds > 0, seconds, np.nan)


def box_files(tracker: str, clip: Clip, runs: list[Run], rules: Rules) -> Iterator[tuple[Path, bytes]]:
    """The files that hold one tracker's runs on one sequence, relative to the tracker's folder."""
    # got10k looks for its own spelling of a name, such as Jogging.1.
    for name in (clip.name, *clip.sequence.aliases[:1]):
        for number, run in enumerate(runs, 1):
            if rules.protocol == "ope" and clip.sequence.dataset != "GOT-10k":
                path = Path(f"{name}.txt")
            else:
                path = Path("baseline" if rules.resets else "", name, f"{name}_{number:03}.txt")
            lead_in = 0 if rules.protocol == "tre" else clip.skip + run.start
            yield path, _lines(_rows(run, lead_in, rules))
            if len(runs) == 1:
                seconds = np.pad(np.nan_to_num(run.seconds), (lead_in, 0))
                yield _time_file(path), _lines([f"{value:.8f}" for value in seconds.tolist()])
    if not rules.resets:
        yield Path("otb", f"{clip.name}_{file_name(tracker)}.mat"), _matlab_results(clip, runs, rules)


def _rows(run: Run, lead_in: int, rules: Rules) -> list[str]:
    rows = [otb_row(box) for box in run.held_boxes()]
    if not rules.resets:
        return rows[:1] * lead_in + rows
    marked = [row if mark == Mark.TRACKED else str(mark) for row, mark in zip(rows, run.marks.tolist(), strict=True)]
    return [str(Mark.SKIPPED.value)] * lead_in + marked


def _lines(rows: list[str]) -> bytes:
    return "".join(f"{row}\n" for row in rows).encode()


def _matlab_results(clip: Clip, runs: list[Run], rules: Rules) -> bytes:
    """The cell array of structs that the OTB toolkit's own runner saves."""
    first_image = (clip.sequence.image_range or (1,))[0] + clip.skip
    results = np.empty((1, len(runs)), object)
    for number, (run, start) in enumerate(zip(runs, rules.starts(clip), strict=True)):
        results[0, number] = {
            "res": to_one_based(run.held_boxes()),
            "type": "rect",
            "len": float(len(run.boxes)),
            "annoBegin": float(first_image),
            "startFrame": float(first_image + run.start),
            "fps": len(run.boxes) / run.seconds.sum(),
        } | ({"shiftType": start.perturbation} if start.perturbation else {})
    stream: Any = io.BytesIO()
    savemat(stream, {"results": results})
    return bytes(stream.getvalue())
