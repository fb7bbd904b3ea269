"""Writing results as text, a frame at a time."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from keepsight.io.boxes import otb_row
from keepsight.result import Result


def _csv(frame: int, target: int, result: Result) -> str:
    x, y, width, height = result.box
    return f"{frame},{target},{x:.3f},{y:.3f},{width:.3f},{height:.3f},{result.ok:d},{result.confidence:.3f}\n"


def _json(frame: int, target: int, result: Result) -> str:
    row = {
        "frame": frame,
        "id": target,
        **{name: round(value, 3) for name, value in zip("xywh", result.box, strict=True)},
        "ok": result.ok,
        "confidence": round(result.confidence, 3),
        "occlusion": round(result.occlusion, 3),
        "status": result.status,
        "frames_lost": result.frames_lost,
    }
    return json.dumps(row) + "\n"


def _otb(frame: int, target: int, result: Result) -> str:
    return otb_row(result.box) + "\n"


def _mot(frame: int, target: int, result: Result) -> str:
    # A MOT row asserts that the target is there, so a guess gets none.
    return f"{frame + 1},{target},{otb_row(result.box)},{result.confidence:.3f},-1,-1,-1\n" if result.ok else ""


@dataclass(frozen=True)
class Format:
    row: Callable[[int, int, Result], str]
    header: str = ""

    def rows(self, frame: int, results: Mapping[int, Result]) -> str:
        return "".join([self.row(frame, target, result) for target, result in results.items()])


FORMATS = {
    "csv": Format(_csv, header="frame,id,x,y,w,h,ok,confidence\n"),
    "jsonl": Format(_json),
    "otb": Format(_otb),
    "mot": Format(_mot),
}


@contextmanager
def whole_lines(path: Path) -> Iterator[Callable[[str], None]]:
    """Give a function that writes text to `path` at once. A full disk leaves no half of a row to be misread."""
    with path.open("wb", buffering=0) as file:
        size = 0

        def write(text: str) -> None:
            nonlocal size
            rest = data = text.encode()
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError as error:
                with suppress(OSError):  # a pipe or device cannot take anything back
                    file.truncate(size)
                error.filename = str(path)
                raise
            size += len(data)

        yield write
