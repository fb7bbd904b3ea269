"""Arguments that several commands take."""

import argparse
import re

from keepsight.result import Box


def add_footage(parser: argparse.ArgumentParser) -> None:
    """SOURCE and --box. `inputs.open_footage` opens them."""
    parser.add_argument(
        "source",
        metavar="SOURCE",
        nargs="+",
        help="a video, a folder or pattern of images, a data-set folder, a camera's index or a stream's URL",
    )
    parser.add_argument(
        "--box",
        metavar="X,Y,W,H",
        type=parse_box,
        action="append",
        help="a target's top left corner (zero-based) and size in pixels; repeat it for several. "
        "A data-set folder's truth gives the default",
    )


def add_tracker(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tracker", metavar="NAME", default="default", help="default, fast, paper or one of the survey's trackers"
    )


def add_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--show", action="store_true", help="watch in a window; Space pauses, and Q or Esc stops")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", "--force", action="store_true", help="replace output files that exist")


def parse_box(text: str) -> Box:
    try:
        x, y, width, height = map(float, re.split(r"\s*[,;]\s*|\s+", text.strip("()[] \t\r\n")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected four numbers, as in 39,198,61,103, not {text!r}") from None
    if 0 < width < 1 and 0 < height < 1:
        raise argparse.ArgumentTypeError(f"expected pixels, not fractions of the frame as in {text!r}")
    return x, y, width, height


def frame_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError(f"expected a frame's number, counting from 0, not {text!r}")
    return int(text)


def frame_rate(text: str) -> float:
    if not 0.01 <= (rate := float(text)) <= 10_000:
        raise argparse.ArgumentTypeError(f"expected from 0.01 to 10000 frames a second, not {text!r}")
    return rate
