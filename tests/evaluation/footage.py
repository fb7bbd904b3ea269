"""Tiny sequences, and trackers whose every answer is known."""

import os
import time
from pathlib import Path

import cv2
import numpy as np

SIZE = (128, 96)
_TEXTURE = np.random.default_rng(0).integers(90, 255, (6, 6, 3), np.uint8).repeat(4, 0).repeat(4, 1)


def true_box(index):
    """Goes right a pixel a frame, and turns back every 80."""
    return (10 + min(index % 160, 160 - index % 160), 30, 24, 24)


def picture(index):
    """Its first two pixels spell its index."""
    frame = np.full((*SIZE[::-1], 3), 30, np.uint8)
    x, y, width, height = true_box(index)
    frame[y : y + height, x : x + width] = _TEXTURE
    frame[0, 0], frame[0, 1] = divmod(index, 256)
    return frame


def index_of(frame):
    return 256 * int(frame[0, 0, 0]) + int(frame[0, 1, 0])


def rows(indices):
    return [f"{x + 1},{y + 1},{width},{height}" for x, y, width, height in map(true_box, indices)]


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_images(folder, count, digits=4):
    """PNG, so that the index survives; decoders go by the content, and the data sets' names end in .jpg."""
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        (folder / f"{index + 1:0{digits}}.jpg").write_bytes(cv2.imencode(".png", picture(index))[1])


def write_video(path, count):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, SIZE)
    for index in range(count):
        writer.write(picture(index))
    writer.release()


def write_sequence(folder, count=30, changes=None):
    """In OTB's layout. `changes` replaces rows of the truth, by index."""
    write_images(folder / "img", count)
    lines = [(changes or {}).get(index, row) for index, row in enumerate(rows(range(count)))]
    write_lines(folder / "groundtruth_rect.txt", lines)
    return folder


class Oracle:
    """Gives the truth moved right by `shift`, except on the frames in `answers`."""

    version = 1

    def __init__(self, shift=0, answers=None):
        self.shift, self.answers, self.starts = shift, answers or {}, []

    def init(self, frame, box):
        self.starts.append((index_of(frame), box))

    def update(self, frame):
        x, y, width, height = true_box(index_of(frame))
        return self.answers.get(index_of(frame), (True, (x + self.shift, y, width, height)))


class Still:
    """Never moves, and has no lost flag."""

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        return self.box


class Raises(Still):
    def update(self, frame):
        if index_of(frame) == 35:
            raise KeyError("out of luck")
        return self.box


class Crashes(Still):
    def update(self, frame):
        if index_of(frame) == 35:
            os._exit(3)
        return self.box


class Stalls(Oracle):
    """Stops at frame 35 for as long as a file exists, and says so with another."""

    def update(self, frame):
        gate = Path(os.environ["GATE"])
        while index_of(frame) == 35 and gate.exists():
            gate.with_suffix(".reached").touch()
            time.sleep(0.05)
        return super().update(frame)


class CountsThreads(Still):
    """Its box's width is the most threads that any library would use."""

    def update(self, frame):
        import threadpoolctl

        return 0, 0, max(cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())), 1
