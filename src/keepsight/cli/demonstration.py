"""What `keepsight demo` does with its arguments."""

import argparse
import filecmp
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, count
from pathlib import Path

import numpy as np

import keepsight
from keepsight import scenes
from keepsight.cli.outputs import check_outputs
from keepsight.cli.pipeline import Recorder, Step, follow
from keepsight.evaluation.metrics import overlap
from keepsight.io.frames import Frame
from keepsight.io.opencv import load_cv2
from keepsight.io.source import DEFAULT_FPS
from keepsight.io.video_writer import codec_for
from keepsight.io.window import Window, check_window
from keepsight.result import Box, Result


def demonstrate(args: argparse.Namespace) -> None:
    load_cv2("gui" if args.show else "video")
    video, earlier = (args.video, []) if args.video else _unused_name()
    codec_for(video)
    check_outputs([video], [], args.overwrite)
    if args.show:
        check_window("--show needs a window")
    trial = _Trial(keepsight.MultiTracker(args.tracker))
    steps = trial.steps()
    first = next(steps)
    with Window(first[1].shape) if args.show else nullcontext() as window:
        Recorder(DEFAULT_FPS, video=video, window=window).record(chain([first], steps), total=None)
    if twin := next((path for path in earlier if filecmp.cmp(path, video, shallow=False)), None):
        video.unlink()  # so that running it again leaves no litter
        video = twin
    print(trial.summary())
    print(f"The video is {video.absolute()}")


def _unused_name() -> tuple[Path, list[Path]]:
    """The first free name for the video, and the files under the names before it."""
    numbers, taken = count(2), []
    path = Path("keepsight-demo.mp4")
    while path.exists() or path.is_symlink():
        taken.append(path)
        path = Path(f"keepsight-demo-{next(numbers)}.mp4")
    return path, taken


class _Trial:
    """Tracks the scene, and keeps score."""

    def __init__(self, tracker: keepsight.MultiTracker) -> None:
        self._tracker = tracker
        self._truth: list[Box] = []
        self._results: list[Result] = []
        self._seconds: list[float] = []
        self._frame_ready = 0.0

    def steps(self) -> Iterator[Step]:
        frames = self._frames()
        first = next(frames)
        for step in follow(self._tracker, chain([first], frames), self._truth[:1]):
            self._seconds.append(time.perf_counter() - self._frame_ready)
            self._results.extend(step[2].values())
            yield step

    def summary(self) -> str:
        overlaps = overlap([result.box for result in self._results], self._truth)
        held = np.array([result.ok for result in self._results])
        return (
            f"Tracked {len(held)} frames, at {1000 * np.mean(self._seconds[1:] or self._seconds):.1f} ms each.\n"
            f"It reported the target hidden or lost in {np.sum(~held)} of them.\n"
            f"Overlap with the true box (IoU): {overlaps[held].mean():.2f} on average over the others, "
            f"and {overlaps[-1]:.2f} in the last frame."
        )

    def _frames(self) -> Iterator[tuple[int, Frame]]:
        for number, (frame, box) in enumerate(scenes.demo()):
            self._truth.append(box)
            self._frame_ready = time.perf_counter()
            yield number, frame
