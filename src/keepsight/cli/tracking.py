"""What `keepsight track` does with its arguments."""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path

import keepsight
from keepsight.cli.inputs import open_footage
from keepsight.cli.outputs import check_outputs
from keepsight.cli.pipeline import Recorder, Step, follow
from keepsight.io.background import DEPTH, batch_scheduling, keep_freed_frames, read_ahead
from keepsight.io.frames import Frame, Source
from keepsight.io.rows import FORMATS, Format
from keepsight.io.video_writer import CODECS, codec_for
from keepsight.io.window import Window, check_window
from keepsight.result import Box

Numbered = tuple[int, Frame]

_FORMAT_OF_SUFFIX = {f".{name}": name for name in FORMATS} | {".json": "jsonl", ".ndjson": "jsonl"}


def track(args: argparse.Namespace) -> None:
    if args.end is not None and args.end < args.start:
        raise ValueError(f"--end {args.end} is before --start {args.start}")
    if args.video:
        codec_for(args.video)
    out = None if args.out in (None, "-", "/dev/stdout") else Path(args.out)
    tracker = keepsight.MultiTracker(args.tracker)
    footage = open_footage(args, spare_a_core=bool(args.video))
    with footage.source as source, ExitStack() as stack:
        check_outputs(filter(None, [out, args.video]), footage.files(), args.overwrite)
        form = _text_format(args, out)
        boxes = args.box or footage.true_boxes(args.start)
        if args.show or not boxes:
            check_window("--show needs a window" if boxes else "give --box X,Y,W,H. Drawing one needs a window")

        keep_freed_frames()
        if args.video and not source.live:
            stack.enter_context(batch_scheduling())
        # A longer queue evens out a decoder's bursts, but it would delay a camera, and an encoder has its own.
        depth = DEPTH if source.live or args.video else 2 * DEPTH
        frames = stack.enter_context(closing(read_ahead(_chosen_frames(source, args.start, args.end), depth)))
        first = next(frames)
        window = stack.enter_context(Window(first[1].shape)) if args.show or not boxes else None
        if window and not boxes:
            first, boxes = _choose_boxes(window, first, frames if source.live else iter(()))
            if not (args.show or source.live):  # a camera has no end, so it keeps the window to be stopped from
                window.close()
                window = None
        if form is FORMATS["otb"] and len(boxes) > 1:
            raise ValueError(f"the otb format holds one target, not {len(boxes)}; use csv, jsonl or mot")

        recorder = Recorder(args.fps or source.fps, form, out, args.video, window, source.live, args.quiet)
        _record(recorder, follow(tracker, chain([first], frames), boxes), _total(source, first[0], args.end))


def _text_format(args: argparse.Namespace, out: Path | None) -> Format | None:
    suffix = out.suffix.lower() if out else ""
    if suffix in CODECS:
        raise ValueError(f"--out is for the boxes, as text; for a video, use --video {out}")
    unasked = args.out is None and args.format is None
    if unasked and (args.video or args.show) and sys.stdout.isatty():
        return None
    return FORMATS[args.format or _FORMAT_OF_SUFFIX.get(suffix, "csv")]


def _chosen_frames(source: Source, start: int, end: int | None) -> Iterator[Numbered]:
    number = None
    for number, frame in islice(enumerate(source.frames(start), start), None if end is None else end + 1 - start):
        yield number, frame
    if number is None:
        raise ValueError(f"{source.name}: " + (f"ends before --start {start}" if start else "has no frames"))


def _choose_boxes(window: Window, first: Numbered, later: Iterator[Numbered]) -> tuple[Numbered, list[Box]]:
    shown = first

    def frames() -> Iterator[Frame]:
        nonlocal shown
        for shown in chain([first], later):
            yield shown[1]

    boxes = window.choose_boxes(frames())
    if not boxes:
        raise ValueError("no box was chosen")
    return shown, boxes


def _total(source: Source, start: int, end: int | None) -> int | None:
    stops = [stop for stop in (source.frame_count, None if end is None else end + 1) if stop]
    return max(min(stops) - start, 1) if stops else None


def _record(recorder: Recorder, steps: Iterator[Step], total: int | None) -> None:
    started = time.perf_counter()
    try:
        recorder.record(steps, total)
    except BaseException:
        if recorder.frames and recorder.out:
            print(f"Stopped early. {recorder.out} has the first {recorder.frames} frames.", file=sys.stderr)
        raise
    if not recorder.quiet:
        seconds = time.perf_counter() - started
        files = " and ".join(str(path) for path in (recorder.out, recorder.video) if path)
        summary = f"Tracked {recorder.frames} frames in {seconds:.1f} s ({recorder.frames / seconds:.0f} a second)."
        print(summary + (f" Wrote {files}." if files else ""), file=sys.stderr)
