"""The figures, as PNG. They are drawn without pyplot, so no window opens and the caller's own figures are safe."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from keepsight.evaluation.entries import Entry
from keepsight.evaluation.metrics import ERROR_THRESHOLDS, OVERLAP_THRESHOLDS, PRECISION_INDEX
from keepsight.evaluation.results import Evaluation, Row
from keepsight.evaluation.runs import Mark

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")  # Okabe and Ito's
_DASHES = ("-", "--", ":", "-.")
_ROUND_STEPS = [1, 2, 2.5, 5, 10]
_SWEEP_PANELS = {"center_error": "Mean centre error (px)", "fps": "Frames a second", "auc": "AUC"}
_ERROR_PANELS = {"center_error": "Centre error (px)", "overlap": "Overlap", "area_error": "Area error (px²)"}


@contextmanager
def house_style() -> Iterator[None]:
    settings: Any = {
        "text.parse_math": False,  # a $ in a name is a $
        "text.usetex": False,
        "font.size": 9,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def to_png(figure: Figure, dpi: int = 110) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=dpi)
    return stream.getvalue()


def _line_style(number: int) -> dict[str, Any]:
    return {"color": _COLOURS[number % len(_COLOURS)], "linestyle": _DASHES[number // len(_COLOURS) % len(_DASHES)]}


def _legend_size(labels: Iterable[str]) -> tuple[float, float]:
    """In inches, with a score after each label."""
    lengths = [len(label) for label in labels]
    return 1.2 + 0.072 * max(lengths), 0.19 * len(lengths)


def curve_plot(evaluation: Evaluation, kinds: Iterable[str], attribute: str | None = None) -> bytes:
    """A "success" plot, a "precision" plot or both, with the trackers ranked in the legend."""
    kinds, (width, height) = list(kinds), _legend_size(evaluation.scores)
    figure = Figure(((4.4 + width) * len(kinds), max(3.8, height + 0.8)), layout="constrained")
    curves = {tracker: evaluation.curves(tracker, attribute) for tracker in evaluation.scores}
    count = evaluation.summary(attribute)[0]["sequences"]
    for kind, axes in zip(kinds, figure.subplots(1, len(kinds), squeeze=False)[0], strict=True):
        success = kind == "success"
        lines = []
        for number, (tracker, both) in enumerate(curves.items()):
            curve = both[0 if success else 1]
            (line,) = axes.plot(OVERLAP_THRESHOLDS if success else ERROR_THRESHOLDS, curve, **_line_style(number))
            lines.append((curve.mean() if success else curve[PRECISION_INDEX], tracker, line))
        lines.sort(key=lambda item: -np.nan_to_num(item[0]))
        labels = [f"[{value:.3f}] {tracker}" for value, tracker, _ in lines]
        heading = "AUC" if success else "At 20 px"
        _side_legend(axes, [line for *_, line in lines], labels, heading)
        scope = f"{attribute + ', ' if attribute else ''}{count} sequence{'s' * (count != 1)}"
        axes.set(
            title=f"{kind.capitalize()}, {evaluation.rules.protocol.upper()} ({scope})",
            xlabel="Overlap threshold" if success else "Centre error threshold (px)",
            ylabel="Success rate" if success else "Precision",
            xlim=(0, 1 if success else 50),
            ylim=(0, 1.01),
        )
    return to_png(figure)


def _side_legend(axes: Axes, lines: list[Line2D], labels: list[str], title: str) -> None:
    axes.legend(lines, labels, title=title, loc="upper left", bbox_to_anchor=(1.01, 1), alignment="left")


def error_plots(evaluation: Evaluation) -> Iterator[tuple[str, bytes]]:
    """Each sequence's errors against the frame, for the first run. One figure is refilled, which is much quicker."""
    legend_width, legend_height = _legend_size(evaluation.scores)
    width = 7 + legend_width
    figure = Figure((width, max(5.2, legend_height + 0.8)))
    margins = {"left": 0.9 / width, "right": 7 / width, "top": 0.94, "bottom": 0.09, "hspace": 0.12}
    panels = dict(zip(_ERROR_PANELS, figure.subplots(3, sharex=True, gridspec_kw=margins), strict=True))
    lines = {
        (tracker, measure): axes.plot([], [], linewidth=1, **_line_style(number))[0]
        for number, tracker in enumerate(evaluation.scores)
        for measure, axes in panels.items()
    }
    for measure, axes in panels.items():
        axes.set_ylabel(_ERROR_PANELS[measure])
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=_ROUND_STEPS))
        axes.yaxis.set_label_coords(-0.11, 0.5)
    panels["area_error"].set_xlabel("Frame")
    panels["area_error"].xaxis.set_major_locator(MaxNLocator(7, steps=_ROUND_STEPS, integer=True))
    panels["overlap"].set_ylim(-0.03, 1.03)
    top = panels["center_error"]
    _side_legend(top, [lines[tracker, "overlap"] for tracker in evaluation.scores], list(evaluation.scores), "")
    for name, clip in evaluation.clips.items():
        if clip.first_box_only or not any(name in own for own in evaluation.scores.values()):
            continue
        for (tracker, measure), line in lines.items():
            line.set_data([], [])
            if name in evaluation.scores[tracker]:
                scores, run = evaluation.scores[tracker][name][0], evaluation.runs[tracker][name][0]
                values = np.where(run.marks == Mark.SKIPPED, np.nan, getattr(scores, measure))
                line.set_data(scores.frame + clip.skip + 1, values)
        for axes in panels.values():
            axes.relim()
            axes.autoscale_view()
        top.set_title(name, y=1)
        yield name, to_png(figure, dpi=90)


def sweep_plots(evaluation: Evaluation) -> Iterator[tuple[str, bytes]]:
    """Error, speed and AUC against each swept setting, as in Fig. 3 of Wang et al. 2018."""
    rows = {row["tracker"]: row for row in evaluation.summary()}
    entries = [entry for entry in evaluation.entries if entry.label in rows]
    for key in dict.fromkeys(key for entry in entries for key in entry.settings):
        series: dict[str, list[tuple[Any, Row]]] = {}
        for entry in entries:
            if key in entry.settings:
                rest = {other: value for other, value in entry.settings.items() if other != key}
                label = Entry(entry.name, entry.make, settings=rest).label
                series.setdefault(label, []).append((entry.settings[key], rows[entry.label]))
        if any(len(points) > 1 for points in series.values()):
            yield key, _sweep_plot(key, series)


def _sweep_plot(key: str, series: dict[str, list[tuple[Any, Row]]]) -> bytes:
    width, height = _legend_size(series)
    figure = Figure((9 + width, max(3.2, height + 0.8)), layout="constrained")
    numeric = all(type(value) in (int, float) for points in series.values() for value, _ in points)
    for (column, title), axes in zip(_SWEEP_PANELS.items(), figure.subplots(1, 3), strict=True):
        lines = []
        for number, points in enumerate(series.values()):
            ordered = sorted(points, key=lambda point: point[0]) if numeric else points
            values = [value if numeric else str(value) for value, _ in ordered]
            lines += axes.plot(values, [row[column] for _, row in ordered], marker="o", **_line_style(number))
        axes.set(xlabel=key, ylabel=title)
    _side_legend(axes, lines, list(series), "")
    return to_png(figure)


def speed_plot(rows: list[Row], ours: Iterable[str] = (), title: str = "Accuracy against speed") -> bytes:
    """AUC against frames a second for rows of a summary, with `ours` picked out."""
    figure, ours = Figure((7, 4.4), layout="constrained"), set(ours)
    axes = figure.subplots()
    axes.set(xscale="log", xlabel="Frames a second on one thread", ylabel="AUC", title=title)
    rates = [row["fps"] for row in rows]
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(rates) < 300 * min(rates) else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    for row in rows:
        picked = row["tracker"] in ours
        axes.plot(row["fps"], row["auc"], "D" if picked else "o", color=_COLOURS[picked], markersize=7)
    axes.set_xlim(min(rates) / 1.8, max(rates) * 2.5)
    axes.margins(y=0.12)
    _name_points(figure, axes, rows)
    return to_png(figure, dpi=130)


def _name_points(figure: Figure, axes: Axes, rows: list[Row]) -> None:
    """Puts each name on the first side of its point where it fits, and covers no other name or point."""
    figure.draw_without_rendering()
    taken = [line.get_window_extent() for line in axes.lines]
    sides = [((8, 0), "left"), ((-8, 0), "right"), ((0, 12), "center"), ((0, -12), "center")]
    for row in rows:
        name = axes.annotate(row["tracker"], (row["fps"], row["auc"]), (0, 0), textcoords="offset points", va="center")
        name.set_in_layout(False)
        for offset, align in [*sides, sides[0]]:
            name.set(position=offset, ha=align)
            extent = name.get_window_extent()
            if not extent.count_overlaps(taken) and extent.x0 > axes.bbox.x0 and extent.x1 < axes.bbox.x1:
                break
        taken.append(name.get_window_extent())
