"""One annotated target: where its files are (`Sequence`), and what is in them (`Clip`)."""

import re
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsight.io.boxes import Boxes, BoxFile, read_box_file, read_boxes
from keepsight.io.datasets import benchmarks
from keepsight.io.frames import Frame, open_source
from keepsight.io.images import list_images
from keepsight.result import Box

_ABSENCE_FILES = {"full_occlusion.txt": "FOC", "out_of_view.txt": "OV", "absence.label": "absence"}  # LaSOT, GOT-10k
_NOT_FLAGS = {"cover.label"}  # GOT-10k's visible share, 0 to 8


@dataclass(frozen=True)
class Sequence:
    """Nothing is read until it is asked for, so one broken sequence does not hide the others."""

    name: str
    truth_file: Path
    footage: Path
    """A video, or a folder of images."""
    dataset: str = ""
    attributes: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """What other toolkits call it, got10k's name first."""
    image_range: tuple[int, int] | None = None
    """The numbers of the first and last annotated image, where the folder may hold more."""
    problem: str = ""
    """What is wrong with the layout, if anything."""

    @property
    def is_otb(self) -> bool:
        return self.dataset.upper().startswith("OTB")

    def source(self) -> Path | list[Path]:
        """The video, or the annotated images, for `open_source`."""
        if self.problem:
            raise ValueError(self.problem)
        if not self.footage.is_dir():
            return self.footage
        images = list_images(self.footage)
        if not images:
            raise ValueError(f"{self.footage}: has no images")
        if self.image_range and len(images) != len(read_boxes(self.truth_file)):
            first, last = self.image_range
            return [image for image in images if first <= _number(image) <= last]
        return images

    def first_box(self) -> Box:
        """The zero-based box on the first frame of `source()`."""
        file = read_box_file(self.truth_file)
        x, y, width, height = file.boxes[0].tolist()
        if np.isnan(x):
            raise ValueError(f"{file.path}, line {file.lines[0]}: the first frame has no box")
        return x, y, width, height

    def load(self) -> "Clip":
        """Read the annotations and check them against the frames."""
        source, file = self.source(), read_box_file(self.truth_file)
        frames = len(source) if isinstance(source, list) else _count_frames(source, file)
        first_box_only = len(file) == 1 < frames and self.dataset == "GOT-10k"
        if first_box_only:
            truth, tags = np.pad(file.boxes, ((0, frames - 1), (0, 0)), constant_values=np.nan), {}
        else:
            truth, tags = file.for_frames(frames).boxes.copy(), _read_tags(self.truth_file.parent, frames)
        for tag in set(_ABSENCE_FILES.values()) & set(tags):
            truth[tags.pop(tag)] = np.nan
        uncut_tiger = self.is_otb and self.name == "Tiger1" and frames != benchmarks.TIGER1_FRAMES
        skip = benchmarks.TIGER1_SKIP if uncut_tiger else 0
        if np.isnan(truth[skip:]).all():
            raise ValueError(f"{self.truth_file}: no frame has a box")
        return Clip(self, source, truth[skip:], skip, first_box_only, {tag: on[skip:] for tag, on in tags.items()})


@dataclass(frozen=True, eq=False)
class Clip:
    sequence: Sequence
    source: Path | list[Path]
    truth: Boxes
    skip: int = 0
    """Frames and rows at the start that the data set's toolkit leaves out, and so does `truth`."""
    first_box_only: bool = False
    """The rest of the truth is withheld, as in GOT-10k's test set."""
    tags: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    """Attributes of single frames, as VOT has them."""

    @property
    def name(self) -> str:
        return self.sequence.name

    def __len__(self) -> int:
        return len(self.truth)

    def frames(self, start: int = 0) -> Generator[Frame, None, None]:
        """A frame for each row of `truth` from `start` on."""
        count = start
        with open_source(self.source) as source:
            for count, frame in enumerate(source.frames(self.skip + start), start + 1):
                if count <= len(self):
                    yield frame
        if count != len(self):  # a video's header can be wrong
            raise ValueError(
                f"{self.sequence.footage}: decodes to {count + self.skip} frames, "
                f"but {self.sequence.truth_file} has {len(self) + self.skip} rows"
            )


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_words(path: Path) -> list[str]:
    return re.findall(r"[^\s,;]+", read_text(path))


def _number(image: Path) -> int:
    numbers = re.findall(r"\d+", image.stem)
    return int(numbers[-1]) if numbers else -1


def _count_frames(video: Path, truth: BoxFile) -> int:
    with open_source(video) as source:
        if source.frame_count and truth.fits(source.frame_count):
            return source.frame_count
        return sum(1 for _ in source)  # the header's count may only be an estimate


def _read_tags(folder: Path, frames: int) -> dict[str, NDArray[np.bool_]]:
    tags = {}
    for path in sorted(folder.iterdir()):
        is_tag = path.suffix in (".tag", ".label") and path.name not in _NOT_FLAGS and not path.name.startswith(".")
        if not is_tag and path.name not in _ABSENCE_FILES:
            continue
        words = read_words(path)
        if not set(words) <= {"0", "1"} or (path.name in _ABSENCE_FILES and len(words) != frames):
            raise ValueError(f"{path}: expected a 0 or 1 for each of {frames} frames")
        flags = np.array([word == "1" for word in words[:frames]], bool)
        if flags.any():  # VOT's files may stop at the last 1
            tags[_ABSENCE_FILES.get(path.name, path.stem)] = np.pad(flags, (0, frames - len(flags)))
    return tags
