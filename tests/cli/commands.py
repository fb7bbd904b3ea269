"""Running `keepsight track` in this process or in another, and reading what it wrote."""

import csv
import os
import subprocess
import sys

import pytest

from keepsight.cli import main
from tests.footage import true_box


def track(*words):
    return main(["track", *map(str, words)])


def start_track(*words, environment=None, **options):
    # No proxy, so streams stay on this machine; no log levels, which main() must set for itself.
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy") and "OPENCV_" not in k}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    command = [sys.executable, "-m", "keepsight", "track", *map(str, words)]
    return subprocess.Popen(command, env=inherited | (environment or {}), **options)


def rows(text):
    return [{name: float(value) for name, value in row.items()} for row in csv.DictReader(text.splitlines())]


def box(row):
    return tuple(row[name] for name in "xywh")


def assert_on_target(table):
    assert table
    for row in table:
        assert box(row) == pytest.approx(true_box(int(row["frame"]), int(row["id"]) - 1), abs=5), row
