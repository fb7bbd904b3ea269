"""Writing a video that stays playable however the run ends."""

import errno
import os
import shutil
import sys
import threading
from pathlib import Path

from keepsight.io.containers import is_truncated
from keepsight.io.opencv import ffmpeg_path, load_cv2
from keepsight.io.source import Frame

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}
"""What OpenCV's wheels can encode on every platform."""

_FFMPEG_BUFFER = 256 * 1024
_INDEX_BYTES_PER_FRAME = 32
_MAX_TICKS_PER_SECOND = 65_535  # MPEG-4's limit


def codec_for(path: Path) -> str:
    if path.suffix.lower() not in CODECS:
        raise ValueError(f"{path}: a video's name must end in one of {', '.join(CODECS)}")
    return CODECS[path.suffix.lower()]


class VideoWriter:
    """Takes 8-bit BGR pictures of one size. Use it in a `with`."""

    def __init__(self, path: Path, fps: float, shape: tuple[int, ...]) -> None:
        cv2 = load_cv2()
        self._path, self._folder, self._count = path, path.resolve().parent, 0
        self._in_use = threading.Lock()  # Ctrl-C can close it while another thread writes
        height, width = shape[:2]
        self._padding = (0, height % 2, 0, width % 2)  # OpenCV would crop an odd size
        self._largest_frame = height * width
        fourcc, size = cv2.VideoWriter.fourcc(*codec_for(path)), (width + width % 2, height + height % 2)
        name = ffmpeg_path(path)
        if path.exists() and not path.is_file():
            raise ValueError(f"{path}: a video cannot be written to a pipe or a device")
        path.open("ab").close()  # fails with the system's reason, which OpenCV would not pass on
        self._writer = cv2.VideoWriter(name, cv2.CAP_FFMPEG, fourcc, _encodable(fps), size)
        if not self._writer.isOpened():
            self._check_room()
            raise OSError(f"{path}: OpenCV cannot write a {width}x{height} video at {fps:g} frames a second here")

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._in_use:
            self._writer.release()
        # OpenCV reports no error from writing out its buffer and the index, so look at the file.
        if error_type is None and not self._is_whole():
            raise OSError(f"{self._path}: the video could not be finished; is the disk full?")

    def write(self, picture: Frame) -> None:
        cv2 = load_cv2()
        self._check_room()
        if any(self._padding):
            picture = cv2.copyMakeBorder(picture, *self._padding, cv2.BORDER_REPLICATE)
        with self._in_use:
            written = self._writer.write(picture)
        if written is False:  # OpenCV 4 returns None either way
            raise OSError(f"{self._path}: the video could not be written; is the disk full?")
        self._count += 1

    def _check_room(self) -> None:
        """Stop while there is still room for the index, without which none of an MP4 plays."""
        needed = _FFMPEG_BUFFER + self._largest_frame + _INDEX_BYTES_PER_FRAME * self._count
        if shutil.disk_usage(self._folder).free < needed:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._path))
        if self._count and self._path.stat().st_size + needed > _file_size_limit():
            raise OSError(errno.EFBIG, os.strerror(errno.EFBIG), str(self._path))

    def _is_whole(self) -> bool:
        cv2 = load_cv2()
        return not is_truncated(self._path) and cv2.VideoCapture(ffmpeg_path(self._path), cv2.CAP_FFMPEG).isOpened()


def _encodable(fps: float) -> float:
    """OpenCV writes the rate as a decimal fraction, whose numerator the codec limits."""
    digits = next((digits for digits in (3, 2, 1) if fps * 10**digits < _MAX_TICKS_PER_SECOND), 0)
    return round(fps, digits)


def _file_size_limit() -> float:
    """What `ulimit -f` allows."""
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return limit
    return float("inf")
