"""Finding the worst failures, and picturing them."""

import itertools
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from keepsight.evaluation.metrics import Scores
from keepsight.evaluation.results import Evaluation
from keepsight.evaluation.runs import Run
from keepsight.io.boxes import Boxes
from keepsight.io.datasets import Clip
from keepsight.io.drawing import Colour, to_picture
from keepsight.io.frames import Frame
from keepsight.io.opencv import load_cv2

FRAMES_AROUND = 10
PICTURE_SIZE = 480
TRUTH_COLOUR, TRACKER_COLOUR = (60, 230, 60), (60, 60, 255)  # BGR


@dataclass(frozen=True, eq=False)
class Failure:
    """A tracker's longest time off target in a sequence or, if it never was, its worst frame."""

    tracker: str
    clip: Clip
    run: Run
    scores: Scores
    row: int
    """Where it begins, within the run."""
    frames_off: int

    @property
    def severity(self) -> tuple[int, float]:
        return self.frames_off, -self.scores.overlap[self.row]

    def pictures(self) -> list[tuple[str, bytes]]:
        """Captions and JPEGs of the frame where it begins, one before and one after."""
        rows = sorted({max(0, self.row - FRAMES_AROUND), self.row, min(len(self.run.ok) - 1, self.row + FRAMES_AROUND)})
        with closing(self.clip.frames(self.run.start + rows[0])) as frames:
            span = zip(range(rows[0], rows[-1] + 1), frames, strict=False)
            return [(self._caption(row), self._picture(row, frame)) for row, frame in span if row in rows]

    def _caption(self, row: int) -> str:
        overlap = self.scores.overlap[row]
        state = "target absent" if np.isnan(overlap) else f"overlap {overlap:.2f}"
        said = {0.0: ", reported lost", 1.0: ", reported ok"}.get(self.run.ok[row], "")
        return f"Frame {self.clip.skip + self.run.start + row + 1}: {state}{said}"

    def _picture(self, row: int, frame: Frame) -> bytes:
        cv2, zoom = load_cv2(), PICTURE_SIZE / max(frame.shape[:2])
        size = (max(1, round(frame.shape[1] * zoom)), max(1, round(frame.shape[0] * zoom)))
        picture = cv2.resize(to_picture(frame), size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        _draw(picture, self.clip.truth[self.run.start + row] * zoom, TRUTH_COLOUR)
        _draw(picture, self.run.held_boxes()[row] * zoom, TRACKER_COLOUR)
        return bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1])


def _draw(picture: Frame, box: Boxes, colour: Colour) -> None:
    if not np.isnan(box[0]):
        x, y, width, height = map(round, box.clip(-1e6, 1e6).tolist())  # OpenCV's points are 32-bit
        for ink, thickness in (((0, 0, 0), 3), (colour, 2)):  # the dark edge shows on any background
            load_cv2().rectangle(picture, (x, y), (x + width, y + height), ink, thickness)


def worst_failures(evaluation: Evaluation, count: int) -> list[Failure]:
    """Worst first. They are picked from each tracker in turn, so that every tracker has at least one."""
    queues = []
    for tracker, sequences in evaluation.scores.items():
        worst = []
        for name, scored in sequences.items():
            pairs = zip(evaluation.runs[tracker][name], scored, strict=True)
            found = [_longest(tracker, evaluation.clips[name], run, scores) for run, scores in pairs]
            worst += sorted(filter(None, found), key=lambda failure: failure.severity)[-1:]
        queues.append(sorted(worst, key=lambda failure: failure.severity, reverse=True))
    in_turn = filter(None, itertools.chain(*itertools.zip_longest(*queues)))
    chosen = itertools.islice(in_turn, max(count, len(queues)))
    return sorted(chosen, key=lambda failure: failure.severity, reverse=True)


def _longest(tracker: str, clip: Clip, run: Run, scores: Scores) -> Failure | None:
    rows = np.flatnonzero(scores.measured | scores.failed)
    if not rows.size:
        return None
    edges = np.flatnonzero(np.diff(scores.off_target[rows].astype(int), prepend=0, append=0))
    if not edges.size:
        return Failure(tracker, clip, run, scores, int(rows[scores.overlap[rows].argmin()]), 0)
    lengths = edges[1::2] - edges[::2]
    return Failure(tracker, clip, run, scores, int(rows[edges[2 * lengths.argmax()]]), int(lengths.max()))
