"""`keepsight eval`."""

import argparse
import ast
import re
import sys
from pathlib import Path
from typing import Any

MAX_DEFAULT_JOBS = 8  # each worker holds a decoder and a batch of frames


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "eval",
        help="score and compare trackers on annotated footage",
        description="Score trackers on annotated footage, and write tables, plots, box files and a report.",
        epilog="example: keepsight eval OTB100 --trackers default fast cv-csrt --out report",
    )
    several = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("root", metavar="ROOT", help="a data set, or any folder of sequences, or one sequence")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="write here, and resume from here")
    parser.add_argument(
        "--trackers",
        metavar="NAME",
        help="presets, the survey's trackers (sparse means all 13), cv-kcf, cv-csrt, cv-mosse, cv-mil, cv-nano, "
        "cv-vit, dlib, or your own as FILE.py:CLASS. Without this or --results: default",
        **several,
    )
    parser.add_argument("--results", metavar="DIR", help="score stored boxes, a file for each sequence", **several)
    parser.add_argument(
        "--protocol",
        choices=["ope", "tre", "sre", "reset"],
        default="ope",
        type=str.lower,
        help="one pass (the default), from 20 frames, from 12 perturbed boxes, or restarted after each failure",
    )
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        type=parse_setting,
        help="change a setting, or sweep it with KEY=A,B,C. NAME:KEY=VALUE is for one tracker",
        **several,
    )
    parser.add_argument(
        "--sequences", metavar="NAME", help="only these; * is a wildcard, and @FILE reads names from a file", **several
    )
    parser.add_argument("--dataset", metavar="NAME", help="only this data set's sequences, such as OTB-2013", **several)
    parser.add_argument(
        "--conventions",
        choices=["auto", "otb", "visible"],
        default="auto",
        help="for frames without a true box: count them as OTB's toolkit does, or score only the visible ones. "
        "auto picks otb for OTB's sequences",
    )
    parser.add_argument("--models", metavar="DIR", help="the folder with cv-nano's and cv-vit's ONNX files")
    parser.add_argument(
        "--jobs", "-j", metavar="N", type=int, help="worker processes; default: one a core, up to 8. 1 times best"
    )
    parser.add_argument("--fresh", action="store_true", help="run everything again instead of resuming")
    parser.add_argument("--no-report", action="store_true", help="tables and box files only: no plots, no HTML")
    parser.add_argument("--quiet", "-q", action="store_true", help="no progress bar")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from keepsight.evaluation import evaluate
    from keepsight.evaluation.environment import core_count

    settings = dict(args.set)
    if len(settings) < len(args.set):
        raise ValueError("--set gives a key twice; to sweep it, write KEY=A,B")
    try:
        evaluation = evaluate(
            args.root,
            _split(args.trackers) or None,
            results=args.results,
            protocol=args.protocol,
            settings=settings,
            sequences=[name for text in args.sequences for name in _sequence_names(text)],
            datasets=_split(args.dataset),
            conventions=args.conventions,
            models=args.models,
            out=args.out,
            report=not args.no_report,
            resume=not args.fresh,
            jobs=min(core_count(), MAX_DEFAULT_JOBS) if args.jobs is None else args.jobs,
            progress=not args.quiet,
        )
    except KeyboardInterrupt:
        print("Run the same command again to resume.", file=sys.stderr)
        raise
    if evaluation.scores:
        print(evaluation, *evaluation.notes, sep="\n")
        if evaluation.resumed:
            print(f"Reused {evaluation.resumed} finished result{'s' * (evaluation.resumed > 1)} from {args.out}.")
        print(f"Wrote {args.out / ('summary.csv' if args.no_report else 'report.html')}.")
    for problem in evaluation.problems:
        print(f"keepsight: {problem}", file=sys.stderr)
    return 1 if evaluation.problems else 0


def parse_setting(text: str) -> tuple[str, list[Any]]:
    key, _, values = (part.strip() for part in text.partition("="))
    parts = [part.strip() for part in re.split(r",(?![^()]*\))", values)]  # not the commas inside a tuple
    if not key or not all(parts):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE or KEY=A,B,C, not {text!r}")
    return key, [_value(part) for part in parts]


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError):
        return float(text) if re.fullmatch(r"[+-]?(inf|nan)", text) else text


def _split(texts: list[str]) -> list[str]:
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _sequence_names(text: str) -> list[str]:
    from keepsight.io.datasets.sequence import read_text

    names = _split(read_text(Path(text[1:])).splitlines() if text.startswith("@") else [text])
    if not names:
        raise ValueError(f"--sequences {text} names no sequence")
    return names
