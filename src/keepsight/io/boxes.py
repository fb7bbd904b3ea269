"""Box files: the one reader, and the one place where their 1-based corners meet our zero-based ones."""

import csv
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Boxes = NDArray[np.float64]
"""N×4: zero-based x, y, width and height, all NaN where there is no box."""

NO_MARK = -1
_ONE_BASED = np.array([1.0, 1.0, 0.0, 0.0])
_ABSENT = [math.nan] * 4
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*|,\d+)?|\.\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9],\d{3}")
_TRACK_CSV = {"frame", "id", "x", "y", "w", "h", "ok", "confidence"}  # what `keepsight track` writes: zero-based
_POLYGON = ["x", "y", "x2", "y2", "x3", "y3", "x4", "y4"]
_COLUMN_NAMES = {
    "x": "x x1 left xmin xtl bbleft bboxx",
    "y": "y y1 top ymin ytl bbtop bboxy",
    "w": "w width bbwidth bboxw bboxwidth",
    "h": "h height bbheight bboxh bboxheight",
    "x2": "x2 right xmax xbr",
    "y2": "y2 bottom ymax ybr",
    "centre": "cx cy xc yc xcenter ycenter centerx centery xcentre ycentre centrex centrey",
    "frame": "frame frameid framenumber index",
}
_COLUMNS = {spelling: column for column, spellings in _COLUMN_NAMES.items() for spelling in spellings.split()}


def to_one_based(boxes: ArrayLike) -> Boxes:
    """One zero-based box, or N×4 of them, as OTB and MOT files have it."""
    shifted: Boxes = np.asarray(boxes, np.float64) + _ONE_BASED
    return shifted


def otb_row(box: ArrayLike) -> str:
    """A zero-based box as a line of an OTB file, without the line ending."""
    return ",".join(f"{value:.3f}".rstrip("0").rstrip(".") for value in to_one_based(box).tolist())


@dataclass(frozen=True)
class BoxFile:
    path: Path
    boxes: Boxes
    lines: NDArray[np.int64]
    """The line that each row is on, from 1."""
    blank: NDArray[np.bool_]
    """Rows of separators alone: pandas' way to write NaN, and a spreadsheet's to write an empty line."""
    marks: NDArray[np.int64]
    """VOT's code for rows that hold one instead of a box, else NO_MARK."""

    def __len__(self) -> int:
        return len(self.boxes)

    def fits(self, frames: int) -> bool:
        return self._rows_for(frames) is not None

    def _rows_for(self, frames: int) -> NDArray[np.bool_] | None:
        """The number of frames settles whether blank rows are absent targets, at the end too, or nothing."""
        filled = ~self.blank
        to_last_filled = np.arange(len(self)) <= np.flatnonzero(filled)[-1]
        return next((rows for rows in (np.ones_like(filled), to_last_filled, filled) if rows.sum() == frames), None)

    def for_frames(self, frames: int) -> "BoxFile":
        """This file with exactly a row for each frame, or a ValueError that says where they part."""
        if (keep := self._rows_for(frames)) is not None:
            return BoxFile(self.path, self.boxes[keep], self.lines[keep], self.blank[keep], self.marks[keep])
        if len(self) > frames:
            line, problem = self.lines[frames], "this row has no frame"
        else:
            line, problem = self.lines[-1], "the file ends here"
        raise ValueError(f"{self.path}, line {line}: {problem} ({len(self)} rows for {frames} frames)")


def read_boxes(path: str | os.PathLike[str], frames: int | None = None) -> Boxes:
    """Zero-based boxes from a 1-based file, checked against the number of `frames` if that is given.

    NaN and empty boxes become rows of NaN, and a polygon becomes the upright box around it.
    """
    file = read_box_file(path)
    return (file if frames is None else file.for_frames(frames)).boxes


def read_box_file(path: str | os.PathLike[str], *, allow_marks: bool = False) -> BoxFile:
    """Like `read_boxes`, keeping where each row came from. `allow_marks` admits the 0, 1 and 2 of VOT's results."""
    path = Path(path)
    reader = _RowReader(allow_marks)
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        try:
            reader.read(number, line)
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    if all(reader.blank):
        raise ValueError(f"{path}: has no boxes")
    if reader.doubtful_comma and not reader.decimal_comma:
        number, field = reader.doubtful_comma
        raise ValueError(f"{path}, line {number}: {field} may be a decimal or thousands; write it without the comma")
    boxes = np.array(reader.boxes)
    boxes[~(boxes[:, 2:] > 0).all(1)] = np.nan
    sizes = boxes[~np.isnan(boxes[:, 0]), 2:]
    if sizes.size and (sizes < 1).all():
        raise ValueError(f"{path}, line {reader.lines[0]}: every box is under a pixel; give pixels, not fractions")
    if not _TRACK_CSV.issubset(reader.header):
        boxes -= _ONE_BASED
    return BoxFile(path, boxes, np.array(reader.lines), np.array(reader.blank), np.array(reader.marks))


class _RowReader:
    def __init__(self, allow_marks: bool) -> None:
        self.allow_marks = allow_marks
        self.header: list[str] = []
        self.boxes: list[list[float]] = []
        self.lines: list[int] = []
        self.blank: list[bool] = []
        self.marks: list[int] = []
        self.last_frame: float | None = None
        self.decimal_comma = False
        self.doubtful_comma: tuple[int, str] | None = None

    def read(self, number: int, line: str) -> None:
        if "\0" in line:
            raise ValueError("this is not UTF-8 text; save the file as UTF-8")
        line = line.replace("\ufeff", "").replace("\N{MINUS SIGN}", "-")
        if not line.strip():
            return
        fields = _split(line, len(self.header))
        if self.allow_marks and fields in (["0"], ["1"], ["2"]):
            self._add(number, _ABSENT, mark=int(fields[0]))
        elif not any(fields):
            if self.boxes:
                self._add(number, _ABSENT, blank=True)
        elif _is_words(fields) and (not self.boxes or line.lstrip().startswith("#")):
            self.header = _header(line) or self.header
        else:
            self._add(number, self._named_box(number, fields) if self.header else self._plain_box(number, fields))

    def _add(self, number: int, box: list[float], *, blank: bool = False, mark: int = NO_MARK) -> None:
        self.boxes.append(box)
        self.lines.append(number)
        self.blank.append(blank)
        self.marks.append(mark)

    def _plain_box(self, number: int, fields: list[str]) -> list[float]:
        while not fields[-1]:
            fields.pop()
        values = self._values(number, fields)
        if len(values) not in (4, 8):
            raise ValueError(f"expected x,y,w,h or a polygon's 8 values, found {len(values)}")
        return values if len(values) == 4 else _around(values)

    def _named_box(self, number: int, fields: list[str]) -> list[float]:
        if any(fields[len(self.header) :]) or len(fields) < len(self.header):
            raise ValueError(f"the header has {len(self.header)} columns, but this row has {len(fields)}")
        row = dict(zip(self.header, fields, strict=False))
        if "frame" in row and _NUMBER.fullmatch(row["frame"]):
            frame = float(row["frame"].replace(",", "."))
            if self.last_frame is not None and frame != self.last_frame + 1:
                raise ValueError(f"frame {frame:g} follows frame {self.last_frame:g}; give one row a frame, in order")
            self.last_frame = frame
        columns = _box_columns(self.header)
        values = self._values(number, [row[column] for column in columns])
        return values if "w" in columns else _around(values)

    def _values(self, number: int, fields: list[str]) -> list[float]:
        values = []
        for field in fields:
            if _NUMBER.fullmatch(field) and math.isfinite(value := float(field.replace(",", "."))):
                values.append(value)
            elif field.lower() in _MISSING:
                values.append(math.nan)
            else:
                raise ValueError(f"cannot read {field[:40]!r} as a number")
            if _MAYBE_THOUSANDS.fullmatch(field):
                self.doubtful_comma = self.doubtful_comma or (number, field)
            elif "," in field:
                self.decimal_comma = True
        if 0 < sum(map(math.isnan, values)) < len(values) and len(values) in (4, 8):
            raise ValueError("some values are missing; give them all, or NaN for all")
        return values


def _split(line: str, columns: int) -> list[str]:
    text = line.strip()
    if '"' in text:
        delimiter = next((mark for mark in ";\t," if mark in text), " ")
        return [field.strip() for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
    for delimiter in ";\t,":  # under a header, other columns may hold words
        if columns and len(fields := line.split(delimiter)) == columns:
            return [field.strip() for field in fields]
    for delimiter in ";\t":
        fields = [field.strip() for field in text.split(delimiter)]
        if len(fields) >= 4 and all(_is_value(field) for field in fields):  # any comma is inside a number
            return fields
    words = text.split()
    if "," in text and len(words) in (4, 8) and all(map(_NUMBER.fullmatch, words)):
        raise ValueError("these commas may be decimal marks or separators; use one separator, and a point for decimals")
    return re.split(r"\s*[,;|]\s*|\s+", text.strip("[]() "))


def _is_value(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field)) or field.lower() in _MISSING


def _is_words(fields: Sequence[str]) -> bool:
    """Tells a title or header from a row of numbers with a slip in it."""
    filled = [field for field in fields if field]
    values = sum(map(_is_value, filled))
    return values < len(filled) and (values < 2 or 2 * values < len(filled) or filled[0] == "#")


def _header(line: str) -> list[str]:
    """The columns that a line names, or none if it is a title."""
    text = re.sub(r"\((px|pixels?)\)|\[(px|pixels?)\]|_px\b", "", line.lower().lstrip("# "))
    fields = re.split(r"[,;|\t]", text) if re.search(r"[,;|\t]", text) else text.split()
    names = [re.sub(r"[\W_]", "", field) for field in fields]
    while names and not names[-1]:
        names.pop()
    header = [_COLUMNS.get(name, name) for name in names]
    known = sum(name in _COLUMNS for name in names)
    if known < 2 or (known < 4 and len(fields) < 4):
        return []
    if header[0] not in _COLUMN_NAMES and re.match(r"[^,;|\t]*:", text):  # "Format: x, y, w, h" describes the rows
        return _header(text.split(":", 1)[1])
    _box_columns(header)
    return header


def _box_columns(header: list[str]) -> list[str]:
    for columns in (_POLYGON, ["x", "y", "w", "h"], _POLYGON[:4]):
        if all(header.count(column) == 1 for column in columns):
            return columns
    raise ValueError("the header must name the top left corner and the size (x, y, w, h) or corners (x1, y1, x2, y2)")


def _around(points: list[float]) -> list[float]:
    xs, ys = points[::2], points[1::2]
    return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
