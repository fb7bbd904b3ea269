"""The sources that OpenCV's VideoCapture reads: video files, streams and cameras."""

import threading
import time
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keepsight.io.containers import is_truncated
from keepsight.io.opencv import ffmpeg_path, load_cv2
from keepsight.io.source import Frame, Source
from keepsight.io.urls import without_secrets

STREAM_TIMEOUT_MS = 10_000
_MAX_FPS = 10_000  # streams without a rate report their 90 kHz clock
_GREY16 = int.from_bytes(b"Y1\0\x10", "little")
_TEXT = int.from_bytes(b"ansi", "little")  # FFmpeg plays a text file as a video of a terminal
_READS_PAST_DAMAGE = 300
_COUNT_ROUNDING = 2
_MOST_THREADS = 16  # FFmpeg advises against more


class _Capture(Source):
    def __init__(self, capture: Any, failure: str) -> None:
        cv2 = load_cv2()
        if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == _TEXT:
            raise ValueError(f"{self.name}: {failure}")
        self._capture = capture
        self._in_use = threading.Lock()
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # as players show it; the default differs between versions
        if capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == _GREY16:  # 8 bits would flatten a thermal video
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        if 0 < (fps := capture.get(cv2.CAP_PROP_FPS)) <= _MAX_FPS:
            self.fps = fps
        if (count := capture.get(cv2.CAP_PROP_FRAME_COUNT)) >= 1:
            self.frame_count = int(count)

    def frames(self, skip: int = 0) -> Iterator[Frame]:
        count = 0
        while count < skip and self._grab():  # seeking is not exact to the frame
            count += 1
        while count >= skip and (frame := self._read()) is not None:
            count += 1
            yield frame
        self._check_end(count)

    def close(self) -> None:
        # Releasing under another thread's read would crash, and a stalled stream must not hold up Ctrl-C.
        if self._in_use.acquire(timeout=0.5):
            self._capture.release()
            self._in_use.release()

    def _grab(self) -> bool:
        with self._in_use:
            return bool(self._capture.grab())

    def _read(self) -> Frame | None:
        with self._in_use:
            frame: Frame | None = self._capture.read()[1]
        return frame

    def _progress(self, count: int) -> str:
        return f"{count} of {self.frame_count} frames" if count < (self.frame_count or 0) else f"{count} frames"

    @abstractmethod
    def _check_end(self, count: int) -> None:
        """Raise unless it is right that the frames ended after `count`."""


class VideoFile(_Capture):
    def __init__(self, path: Path, spare_a_core: bool = False) -> None:
        cv2 = load_cv2()
        self.name, self.files = str(path), [path]
        self._truncated = is_truncated(path)
        failure = "the video is truncated, and cannot be opened" if self._truncated else "cannot be read as a video"
        # With only one thread a core, as OpenCV would choose, a core idles whenever the tracker holds one up.
        threads = cv2.getNumberOfCPUs() + (-1 if spare_a_core else 2)
        options = [cv2.CAP_PROP_N_THREADS, min(max(threads, 1), _MOST_THREADS)]
        super().__init__(cv2.VideoCapture(ffmpeg_path(path), cv2.CAP_FFMPEG, options), failure)

    def _check_end(self, count: int) -> None:
        if self._truncated:
            raise ValueError(f"{self.name}: the video is truncated after {self._progress(count)}")
        # A frame that does not decode looks like the end, except that more follow.
        if any(self._grab() for _ in range(_READS_PAST_DAMAGE)):
            raise ValueError(f"{self.name}: the video is damaged after {self._progress(count)}")


class Stream(_Capture):
    def __init__(self, url: str) -> None:
        cv2 = load_cv2()
        self.name = without_secrets(url)
        timeouts = [
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            STREAM_TIMEOUT_MS,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            STREAM_TIMEOUT_MS,
        ]
        failure = "cannot open the stream; check the address and the password"
        super().__init__(cv2.VideoCapture(url, cv2.CAP_FFMPEG, timeouts), failure)
        self.live = self.frame_count is None

    def _read(self) -> Frame | None:
        """A live stream carries on past frames that the network has damaged."""
        deadline = time.monotonic() + STREAM_TIMEOUT_MS / 1000
        for _ in range(_READS_PAST_DAMAGE if self.live else 1):
            if (frame := super()._read()) is not None or time.monotonic() >= deadline:
                break
        return frame

    def _check_end(self, count: int) -> None:
        if self.frame_count is None or count < self.frame_count - _COUNT_ROUNDING:
            raise ConnectionError(f"{self.name}: the stream stopped after {self._progress(count)}")


class Camera(_Capture):
    live = True

    def __init__(self, device: int | str) -> None:
        self.name = f"camera {device}"
        failure = "cannot be opened; check that it is plugged in and that no other program is using it"
        super().__init__(load_cv2().VideoCapture(device), failure)
        self.frame_count = None

    def _check_end(self, count: int) -> None:
        raise OSError(f"{self.name} stopped after {self._progress(count)}")
