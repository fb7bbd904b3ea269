"""Reading frames from whatever a user names: a video, images, a camera or a stream."""

import errno
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from keepsight.io.capture import Camera, Stream, VideoFile
from keepsight.io.images import is_image, list_images, match_images
from keepsight.io.opencv import load_cv2
from keepsight.io.source import Frame, Source
from keepsight.io.urls import is_url, without_secrets

__all__ = ["Frame", "Source", "open_source", "read_image"]


class Images(Source):
    def __init__(self, paths: Sequence[Path], name: str) -> None:
        if not paths:
            raise ValueError(f"{name}: no images found")
        self.name, self.files, self.frame_count = name, paths, len(paths)

    def frames(self, skip: int = 0) -> Iterator[Frame]:
        return map(read_image, self.files[skip:])


def open_source(source: str | int | os.PathLike[str] | Sequence[Path], spare_a_core: bool = False) -> Source:
    """Open a video, a folder, pattern or list of images, a camera index or a stream URL.

    With `spare_a_core`, a video file's decoder leaves one to a slower stage, such as an encoder.
    """
    if isinstance(source, int):
        return Camera(source)
    if not isinstance(source, str | os.PathLike):
        return Images(source, str(source[0].parent) if source else "the list")
    text, path = os.fspath(source), Path(source)
    if is_url(text):
        return Stream(text)
    if path.is_dir():
        return Images(list_images(path), text)
    if path.is_char_device() and path.resolve().name.startswith("video"):
        return Camera(text)
    if path.exists():
        return Images([path], text) if is_image(path) else VideoFile(path, spare_a_core)
    if re.fullmatch(r"[0-9]{1,4}", text):
        return Camera(int(text))
    if re.search(r"[*?[]|%\d*d", text):
        return Images(match_images(text), without_secrets(text))
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), without_secrets(text))


def read_image(path: str | os.PathLike[str]) -> Frame:
    """A grey or BGR image at the depth that the file has."""
    cv2 = load_cv2()
    data = np.fromfile(path, np.uint8)  # imread cannot open non-Latin paths on Windows
    image: Frame | None = cv2.imdecode(data, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR) if data.size else None
    if image is None:
        raise ValueError(f"{os.fspath(path)}: cannot be read as an image")
    return image
