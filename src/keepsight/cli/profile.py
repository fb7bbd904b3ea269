"""`keepsight profile`."""

import argparse
import time
from contextlib import suppress
from itertools import islice
from typing import Any

from keepsight.cli import arguments
from keepsight.cli.eval import parse_setting
from keepsight.result import Box

LIVE_FRAMES = 300


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "profile",
        help="show where a frame's time goes",
        description="Time a tracker by stage. Without --box or a truth file, it follows the middle of the first frame.",
        epilog="example: keepsight profile clip.mp4 --box 39,198,61,103 --tracker fast",
    )
    arguments.add_footage(parser)
    arguments.add_tracker(parser)
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=parse_setting,
        nargs="+",
        action="extend",
        default=[],
        help="change a setting",
    )
    parser.add_argument(
        "--frames", metavar="N", type=int, help=f"how many to time; default: all, or {LIVE_FRAMES} of a live source"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from keepsight import kernels, profiling
    from keepsight.base import BaseTracker
    from keepsight.cli.inputs import open_footage
    from keepsight.evaluation.entries import make_entries
    from keepsight.evaluation.environment import cpu_name
    from keepsight.kernels import fft

    if args.frames is not None and args.frames < 1:
        raise ValueError(f"--frames must be at least 1, not {args.frames}")
    entry, *others = make_entries(args.tracker, dict(args.set), None)
    if others or len(args.box or []) > 1:
        raise ValueError("profile takes one tracker, one box and one value for each setting; eval compares several")
    if not isinstance(spare := entry.create(), BaseTracker):
        raise ValueError(f"{entry.name} is not one of keepsight's trackers, so has no stages; eval can time it")
    footage = open_footage(args)
    with footage.source as source:
        frames = iter(source)
        if (frame := next(frames, None)) is None:
            raise ValueError(f"{source.name}: has no frames")
        height, width = frame.shape[:2]
        given = args.box or footage.true_boxes(0)
        box: Box = given[0] if given else (0.4 * width, 0.4 * height, 0.2 * width, 0.2 * height)
        profiling.warm_up(spare, frame, box)
        tracker, began = entry.create(), time.perf_counter()
        tracker.init(frame, box)
        init_ms, lost = 1e3 * (time.perf_counter() - began), 0
        with profiling.profile(tracker) as profile, suppress(KeyboardInterrupt):  # Ctrl-C reports what there is
            for frame in islice(frames, args.frames or (LIVE_FRAMES if source.live else None)):
                lost += not tracker.update(frame)[0]
    if not profile.frames:
        raise ValueError(f"{source.name}: no frame came after the first, so there is nothing to time")
    memory = profiling.memory(tracker, frame)
    whole = f"; whole process {memory.process_peak / 1e6:.0f} MB at its peak" if memory.process_peak else ""
    place = ",".join(f"{value:g}" for value in box) + ("" if given else " (the middle; choose one with --box)")
    print(
        f"{entry.label} on {source.name}, {width}x{height}, box {place}\n\n{profile}\n\n"
        f"Speed        {profile.total.fps:.0f} frames a second, without decoding; init {init_ms:.2f} ms\n"
        f"Lost         {lost} of {profile.frames} frames\n"
        f"Memory       tracker {memory.held / 1e6:.2f} MB, {memory.peak / 1e6:.2f} MB during an update{whole}\n"
        f"SIMD build   {kernels.SIMD}\n"
        f"FFT library  {fft.library()}\n"
        f"CPU          {cpu_name()}"
    )
    return 0
