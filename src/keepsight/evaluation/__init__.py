"""Run trackers over annotated footage, score them as the benchmarks do, and report. See docs/evaluation.md."""

from keepsight.evaluation.entries import Entry
from keepsight.evaluation.metrics import center_error, overlap
from keepsight.evaluation.results import Evaluation, Problem
from keepsight.evaluation.runner import evaluate

__all__ = ["Entry", "Evaluation", "Problem", "center_error", "evaluate", "overlap"]
