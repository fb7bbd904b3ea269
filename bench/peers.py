"""Measure our presets beside OpenCV's trackers and dlib's in one run, and write the docs' tables and plot.

    python bench/peers.py

Everything runs in one process on one thread, and the trackers take turns on each sequence, so that a machine's drift
hits all alike. Nothing is reused from an earlier run. It needs the `eval` extra, opencv-contrib-python-headless and
dlib, and the footage, models and published scores that --shared names.
"""

import argparse
import csv
import os
import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

from keepsight.evaluation import Evaluation, evaluate, plots
from keepsight.evaluation.results import format_cell

PROJECT = Path(__file__).resolve().parents[1]
PRESETS = ["default", "fast", "paper"]
PEERS = {
    "cv-nano": "OpenCV Nano",
    "cv-vit": "OpenCV Vit",
    "cv-csrt": "OpenCV CSRT",
    "cv-kcf": "OpenCV KCF",
    "cv-mosse": "OpenCV MOSSE",
    "dlib": "dlib",
}
# Wang et al. compare with the first six in Fig. 7, the next three in Fig. 5 and the last three in Fig. 6.
RIVALS = ["HDT", "SAMF", "Staple", "KCF", "MEEM", "SCM", "LCT", "ASLA", "Struck", "DSST", "TLD", "L1APG"]
FIG_7_ATTRIBUTES = ["OCC", "SV", "IV", "BC"]

Published = dict[str, dict[str, tuple[float, float]]]


def display_name(tracker: str) -> str:
    return PEERS.get(tracker, f"keepsight {tracker}")


def markdown(rows: list[list[str]], headers: list[str]) -> str:
    return tabulate(rows, headers, "pipe", disable_numparse=True, colalign=["left"] + ["right"] * (len(headers) - 1))


def peers_table(evaluation: Evaluation) -> str:
    otb = [name for name in evaluation.common if evaluation.clips[name].sequence.is_otb]
    other = [name for name in evaluation.common if name not in otb]
    parts = {
        f"{label} ({len(names)})": {row["tracker"]: row for row in evaluation.summary(sequences=names)}
        for label, names in (("OTB", otb), ("other", other))
        if names
    }
    overall = {"wrong_ok": "Ok while off target", "ms_mean": "Mean ms", "ms_p99": "p99 ms", "ms_worst": "Worst ms"}
    rows = [
        [
            display_name(row["tracker"]),
            *(format_cell(key, part[row["tracker"]][key]) for part in parts.values() for key in ("auc", "precision")),
            *(f"{row[key]:.1%}" if key == "wrong_ok" else format_cell(key, row[key]) for key in overall),
            f"{row['fps']:,.0f}",
        ]
        for row in evaluation.ranking()
    ]
    accuracy = [f"{measure}, {part}" for part in parts for measure in ("AUC", "Precision")]
    return markdown(rows, ["Tracker", *accuracy, *overall.values(), "Frames a second"])


def read_published(path: Path) -> Published:
    published: Published = {}
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            published.setdefault(row["tracker"], {})[row["sequence"]] = float(row["auc"]), float(row["p20"])
    return published


def rivals_tables(evaluation: Evaluation, published: Published) -> list[str]:
    """A table for each set of sequences that some rival was published on, with every rival that covers it."""
    scores = {rival: published[rival] for rival in RIVALS if rival in published}
    coverage = {tuple(name for name in evaluation.common if name in own) for own in scores.values()}
    for row in evaluation.by_sequence():
        if row["tracker"] in ("paper", "default"):
            label = f"**{display_name(row['tracker'])}**"
            scores.setdefault(label, {})[row["sequence"]] = row["auc"], row["precision"]
    tables = []
    for names in sorted(filter(None, coverage), key=len, reverse=True):
        having = {a: [n for n in names if a in evaluation.clips[n].sequence.attributes] for a in FIG_7_ATTRIBUTES}
        groups = {label: group for label, group in {"Overall": names, **having}.items() if group}
        means = {
            tracker: [np.mean([own[name] for name in group], axis=0) for group in groups.values()]
            for tracker, own in scores.items()
            if all(name in own for name in names)
        }
        rows = [
            [tracker, *(f"{auc:.3f} / {precision:.3f}" for auc, precision in means[tracker])]
            for tracker in sorted(means, key=lambda tracker: -means[tracker][0][0])
        ]
        table = markdown(rows, ["Tracker", *(f"{label} ({len(group)})" for label, group in groups.items())])
        tables.append(f"AUC / precision on {len(names)} OTB sequences; the rivals' are published runs.\n\n{table}")
    return tables


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=PROJECT.parent / "shared", help="has sequences/ and peers/")
    parser.add_argument("--trackers", nargs="+", default=[*PRESETS, *PEERS])
    parser.add_argument("--sequences", nargs="+", default=[], help="only these, for a quick look")
    parser.add_argument("--out", type=Path, default=PROJECT / "build" / "peers", help="for tables.md and the CSV files")
    parser.add_argument("--plot", type=Path, help="default: docs/img/accuracy-speed.png, or in --out for a partial run")
    args = parser.parse_args(argv)
    partial = args.sequences or args.trackers != parser.get_default("trackers")
    plot = args.plot or (args.out if partial else PROJECT / "docs" / "img") / "accuracy-speed.png"

    published = read_published(args.shared / "peers" / "published.tsv")
    evaluation = evaluate(
        args.shared / "sequences",
        args.trackers,
        sequences=args.sequences,
        models=args.shared / "peers" / "models",
        out=args.out,
        report=False,
        resume=False,
        progress=True,
    )
    for problem in evaluation.problems:
        print(problem, file=sys.stderr)
    if not evaluation.scores:
        return 1
    summary = [row | {"tracker": display_name(row["tracker"])} for row in evaluation.summary()]
    extent = f"{summary[0]['sequences']} sequences, {summary[0]['frames']:,} frames"
    method = f"{extent}; " + ", ".join(f"{key} {value}" for key, value in evaluation.environment.items()) + "."
    text = "\n\n".join([method, peers_table(evaluation), *rivals_tables(evaluation, published)]) + "\n"
    (args.out / "tables.md").write_text(text, encoding="utf-8")
    plot.parent.mkdir(parents=True, exist_ok=True)
    with plots.house_style():
        plot.write_bytes(plots.speed_plot(summary, map(display_name, PRESETS), f"Accuracy against speed ({extent})"))
    print(f"{text}\nWrote {args.out / 'tables.md'} and {plot}.")
    return 1 if evaluation.problems else 0


if __name__ == "__main__":
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")  # Nano and Vit warn each time that they are made
    try:
        sys.exit(main())
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"peers.py: {error}")
