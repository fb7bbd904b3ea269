"""Milliseconds a frame for each of the survey's trackers, on one thread, beside its limit.

    python bench/sparse_speed.py [ROOT] [--sequences NAME...] [--frames N]

ROOT is as for `keepsight eval`. Times are by the wall clock, without decoding: run it on an idle machine.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
from tabulate import tabulate
from threadpoolctl import threadpool_limits

import keepsight
from keepsight.io.datasets import find_sequences, select
from keepsight.io.frames import open_source

SURVEY_MS = {
    "asla": 241, "scm": 7846, "cst": 454, "sst": 450, "lrt": 3152, "lsk": 382, "mtt": 2279,
    "dssm": 586, "ct": 12, "l1apg": 79, "l1": 397, "dlsr": 23030, "srpca": 249,
}  # fmt: skip
REAL_TIME_MS = 50


def load(sequence, count):
    with open_source(sequence.source()) as source:
        return list(itertools.islice(source, count)), sequence.first_box()


def milliseconds(name, frames, box):
    tracker = keepsight.create(name)
    tracker.init(frames[0], box)
    started = time.perf_counter()
    for frame in frames[1:]:
        tracker.update(frame)
    return 1000 * (time.perf_counter() - started) / (len(frames) - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared/sequences")
    parser.add_argument("--sequences", nargs="+", default=["CarDark", "David", "Singer1", "MotorRolling"])
    parser.add_argument("--frames", type=int, default=120)
    options = parser.parse_args()
    clips = [load(sequence, options.frames) for sequence in select(find_sequences(options.root), options.sequences)]
    rows = []
    for name, survey in SURVEY_MS.items():
        milliseconds(name, clips[0][0][:25], clips[0][1])  # compiles the loops and loads the libraries
        with threadpool_limits(1):
            times = [milliseconds(name, *clip) for clip in clips]
        rows.append([name.upper(), np.mean(times), max(times), min(REAL_TIME_MS, survey / 10), survey])
    headers = ["Tracker", "Mean", "Slowest sequence", "Limit", "Survey's Table 4"]
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
