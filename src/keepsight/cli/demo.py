"""`keepsight demo`: its arguments. The work is in `demonstration`, which is slower to import."""

import argparse
from pathlib import Path
from typing import Any

from keepsight.cli import arguments


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "demo",
        help="track a generated scene and write the video",
        description="Generate a scene in which a target changes size and passes behind a pillar, and track it.",
    )
    parser.add_argument("--video", "--out", metavar="FILE", type=Path, help="default: keepsight-demo.mp4")
    arguments.add_tracker(parser)
    arguments.add_show(parser)
    arguments.add_overwrite(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from keepsight.cli.demonstration import demonstrate

    demonstrate(args)
    return 0
