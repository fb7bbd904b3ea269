"""Where a run's results go: text, an annotated video and a window."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path

from keepsight.io.background import write_behind
from keepsight.io.frames import Frame
from keepsight.io.rows import Format, whole_lines
from keepsight.io.video_writer import VideoWriter
from keepsight.result import Result

Results = Mapping[int, Result]


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse, before anything is written, outputs that would fail or destroy something."""
    kept = list(inputs)
    taken: list[Path] = []
    for path in outputs:
        if path.is_dir():
            raise ValueError(f"{path}: is a folder; name a file in it")
        if not path.parent.is_dir():
            raise ValueError(f"{path}: there is no folder {path.parent}")
        if any(_same_file(path, other) for other in taken):
            raise ValueError(f"{path}: is named for two outputs")
        if path.exists() and any(_same_file(path, other) for other in kept):
            raise ValueError(f"{path}: is an input, and is never replaced")
        if path.is_file() and not overwrite:
            raise ValueError(f"{path}: already exists; add --overwrite to replace it")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        taken.append(path)


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


@contextmanager
def text_output(path: Path | None, form: Format) -> Iterator[Callable[[int, Results], None]]:
    """Give a function that writes a frame's rows at once, to `path` or else to standard output."""
    with whole_lines(path) if path else nullcontext(_print_now) as write:
        write(form.header)
        yield lambda frame, results: write(form.rows(frame, results))


def _print_now(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


@contextmanager
def video_output(path: Path, fps: float, shape: tuple[int, ...]) -> Iterator[Callable[[Frame], None]]:
    """Give a function that has a picture encoded on another thread."""
    with VideoWriter(path, fps, shape) as video, write_behind(video.write) as submit:
        yield submit
