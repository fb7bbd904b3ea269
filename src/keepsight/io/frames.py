"""Reading frames from a video, images, a camera or a stream."""

import errno
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keepsight.io.images import is_image, list_images, match_images
from keepsight.io.opencv import load_cv2

Frame = NDArray[Any]

DEFAULT_FPS = 30.0


class Source(ABC):
    """Frames in order, grey or BGR, each in an array of its own. Iterate once, inside a `with`."""

    name: str
    """Safe to print."""
    fps: float = DEFAULT_FPS
    frame_count: int | None = None
    """None if unknown. A video's is what its header claims."""

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    @abstractmethod
    def frames(self, skip: int = 0) -> Iterator[Frame]: ...

    @abstractmethod
    def close(self) -> None: ...


class Images(Source):
    def __init__(self, paths: Sequence[Path], name: str) -> None:
        if not paths:
            raise ValueError(f"{name}: no images found")
        self.name, self.files, self.frame_count = name, paths, len(paths)

    def frames(self, skip: int = 0) -> Iterator[Frame]:
        return map(read_image, self.files[skip:])

    def close(self) -> None:
        pass


class Video(Source):
    def __init__(self, source: str | int) -> None:
        cv2 = load_cv2()
        self.name = re.sub(r"//.*@", "//***@", str(source))
        self._capture = cv2.VideoCapture(source)
        if not self._capture.isOpened():
            raise ValueError(f"{self.name}: cannot be read as a video")
        self.fps = self._capture.get(cv2.CAP_PROP_FPS) or DEFAULT_FPS
        count = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self.frame_count = count if count > 0 else None

    def frames(self, skip: int = 0) -> Iterator[Frame]:
        for _ in range(skip):
            self._capture.grab()
        while (frame := self._capture.read()[1]) is not None:
            yield frame

    def close(self) -> None:
        self._capture.release()


def open_source(source: str | int | os.PathLike[str] | Sequence[Path]) -> Source:
    """Open a video, a folder, pattern or list of images, a camera index or a stream URL."""
    if isinstance(source, int):
        return Video(source)
    if not isinstance(source, str | os.PathLike):
        return Images(source, "the list of images")
    text, path = os.fspath(source), Path(source)
    if "://" in text:
        return Video(text)
    if path.is_dir():
        return Images(list_images(path), text)
    if path.exists():
        return Images([path], text) if is_image(path) else Video(text)
    if text.isdecimal():
        return Video(int(text))
    if re.search(r"[*?[%]", text):
        return Images(match_images(text), text)
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), text)


def read_image(path: str | os.PathLike[str]) -> Frame:
    """A grey or BGR image at the depth that the file has."""
    cv2 = load_cv2()
    data = np.fromfile(path, np.uint8)  # imread cannot open non-Latin paths on Windows
    image: Frame | None = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR) if data.size else None
    if image is None:
        raise ValueError(f"{os.fspath(path)}: cannot be read as an image")
    return image
