"""The loop behind `track` and `demo`: frames in, results out to text, a video and a window."""

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

import keepsight
from keepsight.cli.outputs import Results, text_output, video_output
from keepsight.io.drawing import annotate
from keepsight.io.frames import Frame
from keepsight.io.rows import Format
from keepsight.io.window import Window
from keepsight.result import Box, Result

Step = tuple[int, Frame, Results]


def follow(
    tracker: keepsight.MultiTracker, frames: Iterator[tuple[int, Frame]], boxes: Sequence[Box]
) -> Iterator[Step]:
    """Each numbered frame with its results, the first included."""
    number, frame = next(frames)
    yield number, frame, {tracker.add(frame, box): Result(True, box, 1.0) for box in boxes}
    for number, frame in frames:
        try:
            results = tracker.update(frame)
        except ValueError as error:
            raise ValueError(f"frame {number}: {error}") from error
        yield number, frame, results


@dataclass
class Recorder:
    """Sends steps to the chosen outputs, which are left complete however the run ends."""

    fps: float
    form: Format | None = None
    """No text is written without one."""
    out: Path | None = None
    """None is standard output."""
    video: Path | None = None
    window: Window | None = None
    live: bool = False
    quiet: bool = False
    frames: int = 0
    """How many have been recorded."""

    def record(self, steps: Iterator[Step], total: int | None) -> None:
        first = next(steps)  # before any file is opened, so that a bad box replaces nothing
        with _interrupt_once(), ExitStack() as stack:
            encode = self.video and stack.enter_context(video_output(self.video, self.fps, first[1].shape))
            write = self.form and stack.enter_context(text_output(self.out, self.form))
            progress = stack.enter_context(self._progress_bar(total))
            for number, frame, results in chain([first], steps):
                # Drawn here, because the encoder is the slowest stage.
                picture = annotate(frame, results) if encode or self.window else frame
                if encode:
                    encode(picture)
                if write:
                    write(number, results)
                self.frames += 1
                progress.update()
                if self.window and not self.window.play(picture, 0 if self.live else 1 / self.fps):
                    break

    def _progress_bar(self, total: int | None) -> "tqdm[NoReturn]":
        rows_on_screen = self.form and not self.out and sys.stdout.isatty()
        # None leaves it to tqdm, which draws only on a terminal.
        return tqdm(total=total, unit=" frames", leave=False, disable=True if self.quiet or rows_on_screen else None)


@contextmanager
def _interrupt_once() -> Iterator[None]:
    """Treat every request to stop as Ctrl-C, and ignore repeats, which would cut short the video's index."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    previous = {number: handler for number in numbers if (handler := signal.getsignal(number)) != signal.SIG_IGN}

    def interrupt(*_: object) -> None:
        for number in previous:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in previous:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
