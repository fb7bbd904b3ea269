"""The plots as files, and one HTML page that holds everything."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from keepsight.evaluation import plots
from keepsight.evaluation.failures import Failure, worst_failures
from keepsight.evaluation.protocols import PROTOCOLS
from keepsight.evaluation.results import HEADLINE, SPEED, Evaluation, Row, format_cell, known_columns
from keepsight.evaluation.stored import file_name

FAILURES_SHOWN = 8
ERROR_PLOTS_SHOWN = 100  # more would make the page too large to open; the rest are in plots/errors

MEANINGS = {
    "sequences": "Sequences in the score",
    "auc": "Area under the success curve; a perfect tracker scores 0.952",
    "precision": "Share of frames whose centre is within 20 px",
    "success_rate": "Share of frames with overlap above 0.5",
    "overlap_mean": "Mean intersection over union",
    "overlap_std": "Its standard deviation",
    "center_error": "Mean distance between centres, in pixels",
    "failures": "Times that the overlap fell to zero",
    "area_error": "Mean difference in area, in square pixels",
    "wrong_ok": "Share of all frames reported ok while off target (overlap under 0.1, or target absent)",
    "false_ok": "Of the frames off target, the share reported ok",
    "true_ok": "Of the frames with overlap above 0.5, the share reported ok",
    "ms_mean": "Mean time of update on one thread, without decoding",
    "ms_p99": "Its 99th percentile",
    "ms_worst": "Its maximum",
    "fps": "Frames over total time",
}


def report_files(evaluation: Evaluation) -> Iterator[tuple[Path, bytes]]:
    summary = evaluation.ranking()
    with plots.house_style():
        overview = _overview(evaluation, summary)
        attributes = {
            name: plots.curve_plot(evaluation, ["precision", "success"], name) for name in evaluation.attributes
        }
        errors = dict(plots.error_plots(evaluation))
    for folder, pictures in (("", overview), ("attributes", attributes), ("errors", errors)):
        for name, picture in pictures.items():
            yield Path("plots", folder, f"{file_name(name)}.png"), picture

    trackers = [row["tracker"] for row in summary]
    by_sequence = _grid(evaluation.by_sequence(), "sequence")
    hardest_first = sorted(by_sequence, key=lambda name: min(row["auc"] for row in by_sequence[name].values()))
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    pages.filters["base64"] = lambda data: base64.b64encode(data).decode()
    page = pages.get_template("report.html").render(
        evaluation=evaluation,
        protocol=PROTOCOLS[evaluation.rules.protocol],
        summary=summary,
        trackers=trackers,
        accuracy=known_columns(summary, ["sequences", *HEADLINE[:-1], "area_error"]),
        conduct=known_columns(summary, ["wrong_ok", "false_ok", "true_ok", *SPEED, "fps"]),
        meanings=MEANINGS,
        cell=format_cell,
        overview=overview,
        by_attribute=_grid(evaluation.by_attribute(), "attribute"),
        attribute_plots=attributes,
        by_sequence={name: by_sequence[name] for name in hardest_first},
        error_plots={name: errors[name] for name in hardest_first[:ERROR_PLOTS_SHOWN] if name in errors},
        failures=[_pictured(failure) for failure in worst_failures(evaluation, FAILURES_SHOWN)],
    )
    yield Path("report.html"), page.encode(errors="replace")


def _overview(evaluation: Evaluation, summary: list[Row]) -> dict[str, bytes]:
    if not known_columns(summary, ["auc"]):
        return {}
    pictures = {kind: plots.curve_plot(evaluation, [kind]) for kind in ("success", "precision")}
    pictures |= {f"sweep-{key}": picture for key, picture in plots.sweep_plots(evaluation)}
    timed = [row for row in summary if len(known_columns([row], ["auc", "fps"])) == 2]
    return pictures | ({"speed": plots.speed_plot(timed)} if len(timed) > 1 else {})


def _grid(rows: list[Row], key: str) -> dict[str, dict[str, Row]]:
    grid: dict[str, dict[str, Row]] = {}
    for row in rows:
        grid.setdefault(row[key], {})[row["tracker"]] = row
    return grid


def _pictured(failure: Failure) -> dict[str, Any]:
    try:
        return {"failure": failure, "pictures": failure.pictures()}
    except (ValueError, OSError, ImportError) as error:  # stored boxes are scored without decoding the frames
        return {"failure": failure, "error": str(error)}
