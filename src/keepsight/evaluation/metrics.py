"""From boxes to per-frame errors, and from those to the benchmarks' curves and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from keepsight.evaluation.protocols import RESET_BURN_IN, Rules
from keepsight.evaluation.runs import Mark, Run
from keepsight.io.datasets import Clip
from keepsight.profiling import Timing

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
ERROR_THRESHOLDS = np.arange(51.0)
SUCCESS_INDEX = 10  # an overlap of 0.5
PRECISION_INDEX = 20  # 20 pixels
OFF_TARGET = 0.1
ON_TARGET = 0.5


def overlap(first: ArrayLike, second: ArrayLike) -> Floats:
    """Intersection over union of x, y, w, h boxes, one or N×4; NaN where either is missing."""
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    common = sides.clip(0).prod(-1)
    union = _area(a) + _area(b) - common
    return np.asarray(np.minimum(common / np.maximum(union, np.finfo(float).tiny), 1))


def center_error(first: ArrayLike, second: ArrayLike) -> Floats:
    """Pixels between the centres of x, y, w, h boxes, one or N×4; NaN where either is missing."""
    difference = np.asarray(first, np.float64) - np.asarray(second, np.float64)
    return np.asarray(np.linalg.norm(difference[..., :2] + difference[..., 2:] / 2, axis=-1))


def _area(boxes: Floats) -> Floats:
    return boxes[..., 2] * boxes[..., 3]


@dataclass(frozen=True, eq=False)
class Scores:
    """One value for each frame of a run, or of several runs end to end."""

    frame: NDArray[np.int64]
    overlap: Floats
    """NaN where the target is absent, as are the two errors."""
    center_error: Floats
    area_error: Floats
    """The tracker's area less the true one, in square pixels."""
    measured: Flags
    """The frame counts towards accuracy."""
    excused: Flags
    """The frame has no usable truth, but OTB counts it: a miss for success and a hit for precision."""
    failed: Flags
    ok: Floats
    update_seconds: Floats
    init_seconds: Floats

    @classmethod
    def join(cls, parts: Sequence["Scores"]) -> "Scores":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def where(self, chosen: Flags) -> "Scores":
        return Scores(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def off_target(self) -> Flags:
        return ~(self.overlap >= OFF_TARGET)  # absent, too

    @property
    def counted(self) -> int:
        return int(self.measured.sum() + self.excused.sum())


def score(run: Run, clip: Clip, rules: Rules) -> Scores:
    truth, usable = clip.truth[run.start :], rules.usable(clip)[run.start :]
    started = run.marks == Mark.STARTED
    boxes = np.where(started[:, None], truth, run.held_boxes())
    overlaps = overlap(boxes, truth)
    if rules.resets:
        failed = run.marks == Mark.FAILED
        overlaps[failed] = 0
        settling = np.convolve(started, np.ones(RESET_BURN_IN))[: len(started)] > 0
        measured = usable & (run.marks == Mark.TRACKED) & ~settling
    else:
        failed, measured = np.zeros_like(usable), usable
        failed[usable] = np.diff((overlaps[usable] == 0).astype(int), prepend=0) > 0
    excused = ~usable & rules.follow_otb(clip)
    judged = run.updated
    if clip.first_box_only:
        measured = excused = judged = np.zeros_like(usable)
    return Scores(
        frame=np.arange(run.start, len(clip)),
        overlap=overlaps,
        center_error=center_error(boxes, truth),
        area_error=_area(boxes) - _area(truth),
        measured=measured,
        excused=excused,
        failed=failed,
        ok=np.where(judged, run.ok, np.nan),
        update_seconds=np.where(run.updated, run.seconds, np.nan),
        init_seconds=np.where(started, run.seconds, np.nan),
    )


def curves(sequences: Sequence[Scores]) -> tuple[Floats, Floats]:
    """Success at each of OVERLAP_THRESHOLDS and precision at each of ERROR_THRESHOLDS; sequences weigh the same."""
    success, precision = [], []
    for scores in sequences:
        if scores.counted:
            overlaps, errors = scores.overlap[scores.measured], scores.center_error[scores.measured]
            success.append((overlaps[:, None] > OVERLAP_THRESHOLDS).sum(0) / scores.counted)
            precision.append(((errors[:, None] <= ERROR_THRESHOLDS).sum(0) + scores.excused.sum()) / scores.counted)
    if not success:
        return OVERLAP_THRESHOLDS * np.nan, ERROR_THRESHOLDS * np.nan
    return np.mean(success, 0), np.mean(precision, 0)


def summarise(sequences: Sequence[Scores]) -> dict[str, float]:
    """The columns of summary.csv, NaN where unknown. The curves and wrong_ok weigh sequences; the rest, frames."""
    success, precision = curves(sequences)
    frames = Scores.join(sequences)
    measured = frames.where(frames.measured)
    wrong_ok = np.array([_mean(_known(scores.ok * scores.off_target)) for scores in sequences])
    update, init = _known(frames.update_seconds), _known(frames.init_seconds)
    timing = Timing.of(update)
    return {
        "sequences": len(sequences),
        "frames": len(frames.frame),
        "auc": float(success.mean()),
        "precision": float(precision[PRECISION_INDEX]),
        "success_rate": float(success[SUCCESS_INDEX]),
        "overlap_mean": _mean(measured.overlap),
        "overlap_std": _deviation(measured.overlap),
        "center_error": _mean(measured.center_error),
        "center_error_std": _deviation(measured.center_error),
        "area_error": _mean(np.abs(measured.area_error)),
        "failures": int(frames.failed.sum()) if frames.counted or frames.failed.any() else np.nan,
        "wrong_ok": _mean(_known(wrong_ok)),
        "false_ok": _mean(_known(frames.ok[frames.off_target])),
        "true_ok": _mean(_known(frames.ok[frames.overlap > ON_TARGET])),
        "ms_mean": timing.mean_ms,
        "ms_p99": timing.p99_ms,
        "ms_worst": timing.worst_ms,
        "fps": timing.fps,
        "init_ms": 1e3 * _mean(init),
    }


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _mean(values: Floats) -> float:
    return float(values.mean()) if values.size else np.nan


def _deviation(values: Floats) -> float:
    return float(values.std()) if values.size else np.nan
