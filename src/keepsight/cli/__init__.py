"""The `keepsight` command. Each subcommand is a module with `register(subparsers)` and `run(args) -> int`."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

import keepsight
from keepsight.cli import demo, eval, info, profile, track
from keepsight.extras import MissingExtraError
from keepsight.io.urls import without_secrets

COMMANDS = [demo, track, eval, profile, info]
INTERRUPTED, PIPE_CLOSED = 130, 141  # as shells report SIGINT and SIGPIPE

_OPENCV_SETTINGS = {
    # These logs repeat our messages and print stream URLs, passwords included.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # By default a read gives up after 4,096 packets of sound in a row, and drops a whole video's last frames.
    "OPENCV_FFMPEG_READ_ATTEMPTS": "1000000",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(re.sub(r"[^\s']+://[^\s']+", lambda url: without_secrets(url[0]), message))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="keepsight", description=keepsight.__doc__)
    parser.add_argument("--version", action="version", version=f"keepsight {keepsight.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.register(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and turn the failures that a user can cause into a plain message and a status."""
    for name, value in _OPENCV_SETTINGS.items():
        os.environ.setdefault(name, value)
    try:
        args = build_parser().parse_args(_attach_negative_boxes(sys.argv[1:] if argv is None else argv))
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("keepsight: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`, which has all that it wanted
        return PIPE_CLOSED
    except (ValueError, OSError, MissingExtraError) as error:
        print(f"keepsight: {_describe(error)}", file=sys.stderr)
        return 1
    finally:
        _drop_unwritable_output()


def _attach_negative_boxes(argv: Sequence[str]) -> list[str]:
    """argparse would take the value in `--box -5,20,40,40` for an option."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--box"] and re.match(r"-[\d.]", word):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def _drop_unwritable_output() -> None:
    """Or Python would try again as it exits, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
