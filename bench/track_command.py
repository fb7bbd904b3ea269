"""How near `keepsight track` comes to its slowest stage, and whether its memory grows with the video. Linux only.

    python bench/track_command.py [VIDEO --box X,Y,W,H] [--tracker NAME]

Without a video it uses the demo's scene. The clip is also enlarged, so that decoding is the slowest stage.
Every time is the median of several rounds, in which the stages take turns. Run it on an idle machine.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from tabulate import tabulate

import keepsight
from keepsight import scenes
from keepsight.cli.arguments import parse_box
from keepsight.io.frames import open_source
from keepsight.io.video_writer import VideoWriter

# A child's ru_maxrss starts from its parent's, so the child reports its own peak.
COMMAND = """
import re, sys
from keepsight.cli import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write(path, frames):
    first = next(frames)
    with VideoWriter(path, 30, first.shape) as video:
        for frame in itertools.chain([first], frames):
            video.write(frame)
    return path


def decode(video):
    with open_source(video) as source:
        yield from source


def decode_plainly(video):
    """With OpenCV's own number of threads, as a user's loop would."""
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def decoding_seconds(video, decoder=decode):
    started = time.perf_counter()
    for _ in decoder(video):
        pass
    return time.perf_counter() - started


def seconds_in(work, frames):
    """The time in `work` alone. Frames are decoded in batches, so that the decoder's threads are idle meanwhile."""
    total = 0.0
    while batch := list(itertools.islice(frames, 50)):
        started = time.perf_counter()
        for frame in batch:
            work(frame)
        total += time.perf_counter() - started
    return total


def tracking_seconds(video, box, name):
    frames, tracker = decode(video), keepsight.create(name)
    tracker.init(next(frames), box)
    return seconds_in(tracker.update, frames)


def encoding_seconds(video, folder):
    with VideoWriter(folder / "encoded.mp4", 30, next(decode(video)).shape) as writer:
        return seconds_in(writer.write, decode(video))


def run_command(video, box, name, folder, *words):
    """Seconds from start to exit, and peak memory in MB."""
    words = [video, "--box", ",".join(map(str, box)), "--tracker", name, "--out", folder / "boxes.csv", *words]
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", COMMAND, "track", *map(str, words), "--overwrite", "--quiet"])
    return time.perf_counter() - started, int(peak) / 1024


def speed_rows(video, box, name, folder, repeats):
    def command_seconds(*words):
        return run_command(video, box, name, folder, *words)[0]

    def one_round():
        yield from (decoding_seconds(video), decoding_seconds(video, decode_plainly))
        yield from (tracking_seconds(video, box, name), encoding_seconds(video, folder))
        for words in ([], ["--video", folder / "tracked.mp4"]):
            yield from (command_seconds(*words, "--end", 0), command_seconds(*words))

    count = sum(1 for _ in decode(video))
    height, width = next(decode(video)).shape[:2]
    decoding, plain, tracking, encoding, *runs = np.median([[*one_round()] for _ in range(repeats)], axis=0)
    for label, extra, start_up, whole in [("CSV", 0, *runs[:2]), ("CSV and video", encoding, *runs[2:])]:
        running = whole - start_up
        per_frame = [1000 * seconds / count or None for seconds in (decoding, tracking, extra, running)]
        shares = [f"{max(seconds, tracking, extra) / running:.0%}" for seconds in (decoding, plain)]
        yield [f"{width}x{height}", count, label, *per_frame, *shares, start_up]


def memory_rows(video, box, name, folder, lengths):
    clip = list(itertools.islice(decode(video), 100))
    for length in lengths:
        looped = write(folder / "looped.mp4", itertools.islice(itertools.cycle(clip + clip[::-1]), length))
        yield length, run_command(looped, box, name, folder, "--video", folder / "tracked.mp4")[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", nargs="?", type=Path)
    parser.add_argument("--box", type=parse_box)
    parser.add_argument("--tracker", default="default")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--lengths", type=int, nargs="+", default=[200, 10_000], help="frames, for the memory table")
    args = parser.parse_args()
    if bool(args.video) != bool(args.box):
        parser.error("give a video and --box together")

    with tempfile.TemporaryDirectory() as scratch:
        folder, video, box = Path(scratch), args.video, args.box
        if not video:
            clip, boxes = zip(*scenes.demo(), strict=True)
            video, box = write(folder / "demo.mp4", iter((clip + clip[::-1]) * 3)), boxes[0]
        zoom = 1920 / next(decode(video)).shape[1]
        large = write(
            folder / "large.mp4",
            (cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in itertools.islice(decode(video), 400)),
        )

        rows = [*speed_rows(video, box, args.tracker, folder, args.repeats)]
        rows += speed_rows(large, [zoom * value for value in box], args.tracker, folder, args.repeats)
        times = [f"{stage} ms" for stage in ("decode", "track", "encode", "command")]
        print(
            tabulate(
                rows,
                ["size", "frames", "output", *times, "of slowest", "with plain decoding", "start-up s"],
                "github",
                ".2f",
            )
        )
        print()
        rows = list(memory_rows(video, box, args.tracker, folder, args.lengths))
        print(tabulate(rows, ["frames", "peak MB"], "github", ".0f"))


if __name__ == "__main__":
    main()
