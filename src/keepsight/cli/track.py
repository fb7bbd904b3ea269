"""`keepsight track`: its arguments. The work is in `tracking`, which is slower to import."""

import argparse
from pathlib import Path
from typing import Any

from keepsight.cli import arguments


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "track",
        help="follow targets through a video, images, a camera or a stream",
        description="Follow targets through footage. Without --box or a truth file, draw them with the mouse.",
        epilog="example: keepsight track clip.mp4 --box 39,198,61,103 --out boxes.csv --video tracked.mp4",
    )
    arguments.add_footage(parser)
    arguments.add_tracker(parser)
    frame = {"metavar": "N", "type": arguments.frame_number}
    parser.add_argument("--start", default=0, help="the frame that the boxes are on, counting from 0", **frame)
    parser.add_argument("--end", help="the last frame to track (it is included)", **frame)
    parser.add_argument("--out", metavar="FILE", help="write the boxes here; the default, -, is standard output")
    parser.add_argument(
        "--format", choices=["csv", "jsonl", "otb", "mot"], help="default: what --out's name ends in, or else csv"
    )
    parser.add_argument("--video", metavar="FILE", type=Path, help="write a video with the boxes drawn on it")
    parser.add_argument(
        "--fps", type=arguments.frame_rate, help="for --video and --show; default: the source's, or 30 for images"
    )
    arguments.add_show(parser)
    arguments.add_overwrite(parser)
    parser.add_argument("--quiet", "-q", action="store_true", help="no progress bar and no summary")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from keepsight.cli.tracking import track

    track(args)
    return 0
