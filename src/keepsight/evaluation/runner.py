"""`evaluate`: from a folder of sequences to scores and a report."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from keepsight.evaluation import environment
from keepsight.evaluation.entries import make_entries
from keepsight.evaluation.output import check_report_libraries, write_output
from keepsight.evaluation.protocols import Rules, Start
from keepsight.evaluation.results import Evaluation, Problem
from keepsight.evaluation.schedule import Schedule
from keepsight.evaluation.stored import StoredResults, file_name
from keepsight.extras import require
from keepsight.io.datasets import Sequence, find_sequences, select
from keepsight.io.opencv import load_cv2

PathLike = str | os.PathLike[str]
_NAMES_SHOWN = 8


def evaluate(
    root: PathLike | Iterable[Sequence],
    trackers: Any = None,
    *,
    results: PathLike | Iterable[PathLike] = (),
    protocol: str = "ope",
    settings: Mapping[str, Any] | None = None,
    sequences: str | Iterable[str] = (),
    datasets: str | Iterable[str] = (),
    conventions: str = "auto",
    models: PathLike | None = None,
    out: PathLike | None = None,
    report: bool = True,
    resume: bool = True,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
) -> Evaluation:
    """Run `trackers` on the sequences under `root`, and score them beside the stored `results`.

    A tracker is a name, a `Config`, an `Entry`, an object with `init` and `update`, or a class or function that makes
    one. `trackers` is one of these, a list, or a dict by label; without it and `results`, it is "default".
    `settings` are passed to the trackers; a list of values is a sweep, and a key `NAME:KEY` is for one tracker.
    With `out`, the files are written there, and runs that it already holds are not repeated.
    Work goes to `executor`, or else to `jobs` processes. Bad arguments raise before any tracker runs; a sequence or
    tracker that breaks is listed in the result's `problems`.
    """
    rules, folder = Rules(protocol, conventions), None if out is None else Path(out)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError("executor must be a concurrent.futures.Executor; for Dask, pass client.get_executor()")
    if jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    chosen = select(
        find_sequences(root) if isinstance(root, str | os.PathLike) else root, _listed(sequences), _listed(datasets)
    )
    stored = [StoredResults(Path(path)) for path in _listed(results)]
    if trackers is None:
        trackers = [] if stored else "default"
    entries = make_entries(trackers, settings or {}, None if models is None else Path(models))
    sources = _label_stored(stored, [entry.label for entry in entries])
    if entries:
        require("threadpoolctl", "eval")
        load_cv2()
    if folder:
        if report:
            check_report_libraries()
        folder.mkdir(parents=True, exist_ok=True)

    labels = [*(entry.label for entry in entries), *sources]
    evaluation = Evaluation(rules, environment.describe(), entries, {label: {} for label in labels})
    starts = _load(evaluation, _with_boxes(evaluation, chosen, sources))
    _read_stored(evaluation, sources, starts)
    if entries:
        Schedule(evaluation, starts, folder and folder / "cache", resume).run(executor, jobs, progress)
    _explain(evaluation)
    if folder:
        write_output(evaluation, folder, report)
    return evaluation


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _label_stored(stored: list[StoredResults], taken: list[str]) -> dict[str, StoredResults]:
    """Each goes by its folder's name, or by the whole path if another tracker has that name."""
    names = Counter([*taken, *(source.name for source in stored)])
    labels = [source.name if names[source.name] == 1 else f"{source.folder}/" for source in stored]
    if not taken and not labels:
        raise ValueError("there are no trackers to evaluate")
    for label, count in Counter([*(file_name(label).lower() for label in taken), *labels]).items():
        if count > 1:
            raise ValueError(f"two trackers are called {label}; give each once, or label them in a dict")
    return dict(zip(labels, stored, strict=True))


def _with_boxes(evaluation: Evaluation, chosen: list[Sequence], sources: dict[str, StoredResults]) -> list[Sequence]:
    """Stored results narrow the evaluation to the sequences that they cover."""
    covered = set()
    for label, source in sources.items():
        missing = [sequence.name for sequence in chosen if not source.files(sequence, evaluation.rules)]
        if len(missing) == len(chosen):
            example = source.expected_file(chosen[0], evaluation.rules)
            raise ValueError(f"{source.folder}: has no boxes for any of the sequences; expected files like {example}")
        if missing:
            evaluation.notes.append(f"{label} has no boxes for {_some(missing)}.")
        covered |= {sequence.name for sequence in chosen} - set(missing)
    return [sequence for sequence in chosen if not sources or sequence.name in covered]


def _load(evaluation: Evaluation, sequences: list[Sequence]) -> dict[str, list[Start]]:
    starts = {}
    for sequence in sequences:
        try:
            clip = sequence.load()
            starts[clip.name] = evaluation.rules.starts(clip)
            evaluation.clips[clip.name] = clip
        except (ValueError, OSError) as error:
            evaluation.problems.append(Problem(sequence.name, str(error)))
    return starts


def _read_stored(evaluation: Evaluation, sources: dict[str, StoredResults], starts: dict[str, list[Start]]) -> None:
    for label, source in sources.items():
        for name, clip in evaluation.clips.items():
            try:
                if runs := source.read(clip, starts[name], evaluation.rules):
                    evaluation.runs[label][name] = runs
            except (ValueError, OSError) as error:
                evaluation.problems.append(Problem(name, str(error), label))


def _explain(evaluation: Evaluation) -> None:
    """Note every choice that the figures depend on."""
    rules, notes = evaluation.rules, evaluation.notes
    finished = [clip for clip in evaluation.clips.values() if any(clip.name in own for own in evaluation.runs.values())]
    scored = [clip for clip in finished if not clip.first_box_only]
    gaps = [clip for clip in scored if not rules.usable(clip).all()]
    remarks = {
        "Only the first box is known, so boxes are written but not scored, in {}.": [
            clip for clip in finished if clip.first_box_only
        ],
        "As in OTB's toolkit, truth rows with a value of 0 or less count as success misses and precision hits in {}.": [
            clip for clip in gaps if rules.follow_otb(clip)
        ],
        "Frames where the target is absent are left out of accuracy in {}.": [
            clip for clip in gaps if not rules.follow_otb(clip)
        ],
        "As in OTB's toolkit, the first five frames are left out of {}.": [clip for clip in scored if clip.skip],
        "Not every tracker has a result for {}, which the summary leaves out for all.": [
            clip for clip in finished if evaluation.common and clip.name not in evaluation.common
        ],
    }
    notes += [remark.format(_some([clip.name for clip in clips])) for remark, clips in remarks.items() if clips]
    if rules.resets:
        notes.append("Ranked by failures. Accuracy covers only the frames on which a tracker held the target.")
    if finished and not evaluation.common:
        notes.append("The trackers share no sequence, so each is scored on its own and they cannot be compared.")
    evaluation.notes = list(dict.fromkeys(notes))
    evaluation.problems = sorted(set(evaluation.problems), key=lambda problem: (problem.sequence, problem.tracker))


def _some(names: list[str]) -> str:
    if len(names) <= _NAMES_SHOWN:
        return ", ".join(names)
    return f"{len(names)} sequences ({', '.join(names[:_NAMES_SHOWN])}, ...)"
