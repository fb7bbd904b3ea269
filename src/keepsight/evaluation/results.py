"""The outcome of an evaluation, and its tables."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from tabulate import tabulate

from keepsight.evaluation.entries import Entry
from keepsight.evaluation.metrics import Floats, Scores, curves, score, summarise
from keepsight.evaluation.protocols import Rules
from keepsight.evaluation.runs import Run
from keepsight.io.datasets import Clip

Row = dict[str, Any]

HEADLINE = ("auc", "precision", "success_rate", "overlap_mean", "overlap_std", "center_error", "failures", "wrong_ok")
SPEED = ("ms_mean", "ms_p99", "ms_worst")


@dataclass(frozen=True)
class Problem:
    sequence: str
    message: str
    tracker: str = ""
    """Empty if the sequence itself is broken."""

    def __str__(self) -> str:
        return f"{self.tracker + ' on ' if self.tracker else ''}{self.sequence}: {self.message}"


@dataclass(eq=False)
class Evaluation:
    rules: Rules
    environment: dict[str, str]
    entries: list[Entry]
    """The trackers that were run, as opposed to read from files."""
    runs: dict[str, dict[str, list[Run]]]
    """By tracker, then by sequence."""
    clips: dict[str, Clip] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What a reader must know to understand the figures."""
    resumed: int = 0
    """How many pairs of tracker and sequence came from an earlier call."""

    @functools.cached_property
    def scores(self) -> dict[str, dict[str, list[Scores]]]:
        """Per-frame errors by tracker, sequence and run. A tracker that finished no sequence is left out."""
        return {
            tracker: {
                name: [score(run, clip, self.rules) for run in runs[name]]
                for name, clip in self.clips.items()
                if name in runs
            }
            for tracker, runs in self.runs.items()
            if runs
        }

    @functools.cached_property
    def common(self) -> list[str]:
        """The sequences that every tracker finished, which are the ones that they can be compared on."""
        return [name for name in self.clips if self.scores and all(name in own for own in self.scores.values())]

    @functools.cached_property
    def attributes(self) -> list[str]:
        clips = [self.clips[name] for name in self.common]
        return sorted({attribute for clip in clips for attribute in (*clip.sequence.attributes, *clip.tags)})

    def summary(self, attribute: str | None = None, sequences: Iterable[str] | None = None) -> list[Row]:
        """A row for each tracker, over all the common sequences or some. These are the rows of summary.csv."""
        names = None if sequences is None else set(sequences)
        settings = {entry.label: entry.settings for entry in self.entries}
        return [
            {"tracker": tracker, **summarise(chosen)}
            | {f"set:{key}": value for key, value in settings.get(tracker, {}).items()}
            for tracker in self.scores
            if (chosen := self._chosen(tracker, attribute, names))
        ]

    def ranking(self) -> list[Row]:
        """The summary, best first: by AUC or, since resets flatter a tracker that keeps failing, by failures."""
        rows = sorted(self.summary(), key=lambda row: -np.nan_to_num(row["auc"], nan=-1))
        return sorted(rows, key=lambda row: row["failures"]) if self.rules.resets else rows

    def by_sequence(self) -> list[Row]:
        return [
            {"tracker": tracker, "sequence": name, **summarise([Scores.join(runs)])}
            for tracker, sequences in self.scores.items()
            for name, runs in sequences.items()
        ]

    def by_attribute(self) -> list[Row]:
        return [{"attribute": attribute, **row} for attribute in self.attributes for row in self.summary(attribute)]

    def curves(self, tracker: str, attribute: str | None = None) -> tuple[Floats, Floats]:
        """Success at overlaps 0, 0.05, ... 1, and precision at 0, 1, ... 50 pixels."""
        return curves(self._chosen(tracker, attribute, None))

    def _chosen(self, tracker: str, attribute: str | None, names: set[str] | None) -> list[Scores]:
        chosen = []
        for name in self.common or self.scores[tracker]:
            if names is not None and name not in names:
                continue
            clip, scores = self.clips[name], Scores.join(self.scores[tracker][name])
            if attribute is None or attribute in clip.sequence.attributes:
                chosen.append(scores)
            elif attribute in clip.tags:
                chosen.append(scores.where(clip.tags[attribute][scores.frame]))
        return chosen

    def __str__(self) -> str:
        rows = self.ranking()
        columns = known_columns(rows, ["tracker", "sequences", *HEADLINE, *SPEED])
        cells = [[format_cell(column, row[column]) for column in columns] for row in rows]
        headers = [column.replace("_", "\n") for column in columns]  # or the table would not fit a terminal
        return tabulate(cells, headers, disable_numparse=True, colalign=["left"] + ["right"] * (len(columns) - 1))


def known_columns(rows: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> list[str]:
    filled = {column for row in rows for column, value in row.items() if not is_unknown(value)}
    return [column for column in columns if column in filled]


def is_unknown(value: Any) -> bool:
    return isinstance(value, float) and bool(np.isnan(value))


def format_cell(column: str, value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    decimals = 2 if "ms" in column else 1 if "error" in column or column == "fps" else 3
    return "-" if is_unknown(value) else f"{value:.{decimals}f}"
