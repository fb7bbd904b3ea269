"""Writing an evaluation's folder."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from keepsight.evaluation.environment import digest
from keepsight.evaluation.results import Evaluation, Row, is_unknown
from keepsight.evaluation.stored import box_files, file_name
from keepsight.extras import require

MANIFEST = ".written.json"
MANIFEST_FORMAT = 1


def check_report_libraries() -> None:
    for module in ("matplotlib", "jinja2"):
        require(module, "eval")


def write_output(evaluation: Evaluation, out: Path, report: bool) -> None:
    """Does nothing if there is no result, so that a failed attempt leaves an earlier report in place."""
    if not evaluation.scores:
        return
    rules = evaluation.rules
    for entry in evaluation.entries:
        folder = out / ("boxes" if rules.protocol == "ope" else f"boxes-{rules.protocol}") / file_name(entry.label)
        runs = evaluation.runs[entry.label]
        files = (file for name in runs for file in box_files(entry.label, evaluation.clips[name], runs[name], rules))
        if runs:
            _replace_files(folder, files, entry.identity and digest([entry.identity, evaluation.environment]))
    tables = {
        Path("summary.csv"): evaluation.summary(),
        Path("sequences.csv"): evaluation.by_sequence(),
        Path("attributes.csv"): evaluation.by_attribute(),
    }
    _replace_files(out, [(path, _csv(rows)) for path, rows in tables.items() if rows])
    if report:
        from keepsight.evaluation.report import report_files  # Matplotlib is optional

        _replace_files(out, report_files(evaluation), keep_earlier=True)


def _replace_files(
    folder: Path, files: Iterable[tuple[Path, bytes]], origin: str | None = None, keep_earlier: bool = False
) -> None:
    """Write `files`, and remove those that an earlier call wrote from another `origin`, lest the two be mixed.

    Only files listed in the folder's manifest are ever removed.
    """
    earlier_origin, earlier = _read_manifest(folder)
    written = set()
    for path, content in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
        written.add(path.as_posix())
    if keep_earlier or (origin and origin == earlier_origin):
        written |= earlier
    for name in earlier - written:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    (folder / MANIFEST).write_text(json.dumps({"format": MANIFEST_FORMAT, "origin": origin, "files": sorted(written)}))


def _read_manifest(folder: Path) -> tuple[str | None, set[str]]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return (manifest["origin"], set(manifest["files"])) if manifest["format"] == MANIFEST_FORMAT else (None, set())
    except (OSError, ValueError, KeyError, TypeError):
        return None, set()


def _csv(rows: list[Row]) -> bytes:
    stream = io.StringIO()
    writer = csv.DictWriter(stream, list(dict.fromkeys(column for row in rows for column in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return stream.getvalue().encode(errors="replace")


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if is_unknown(value) else f"{value:.6g}"
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value  # or a spreadsheet would run it
