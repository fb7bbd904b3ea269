"""The `keepsight` command. Each subcommand is a module with `register(subparsers)` and `run(args) -> int`."""

import argparse
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence

import keepsight
from keepsight.extras import MissingExtraError

COMMANDS = ["demo", "track", "eval", "profile", "info"]
INTERRUPTED = 130  # as shells report SIGINT


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="keepsight", description=keepsight.__doc__)
    parser.add_argument("--version", action="version", version=f"keepsight {keepsight.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        if importlib.util.find_spec(f"{__name__}.{command}"):
            importlib.import_module(f"{__name__}.{command}").register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and turn the failures that a user can cause into a plain message and a status."""
    # OpenCV's and FFmpeg's own logs repeat our messages and print stream URLs, passwords included.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        args = build_parser().parse_args(argv)
        return int(args.run(args))
    except KeyboardInterrupt:
        print("keepsight: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (ValueError, OSError, MissingExtraError) as error:
        print(f"keepsight: {_describe(error)}", file=sys.stderr)
        return 1


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
