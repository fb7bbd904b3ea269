"""Finding the sequences under a folder."""

import csv
import errno
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from keepsight.io.datasets import benchmarks
from keepsight.io.datasets.sequence import Sequence, read_text, read_words
from keepsight.io.images import in_natural_order, is_image

MAX_DEPTH = 4  # LaSOT's sequences are two folders down, and unpacking an archive adds one or two
VIDEO_SUFFIXES = {".avi", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ts", ".webm", ".wmv"}
_IMAGE_FOLDERS = ("img", "color", "imgs", "images", "frames")
_TRUTH_NAME = re.compile(r"(ground_?truth(_rect)?(\.(?P<target>\d+))?|(.+_)?gt)\.(txt|csv|tsv)", re.IGNORECASE)
_BOX_SUFFIXES = (".txt", ".csv", ".tsv")
_UAV_ENTRY = re.compile(r"'name'\s*,\s*'(\w+)'[^\n]*?'startFrame'\s*,\s*(\d+)\s*,\s*'endFrame'\s*,\s*(\d+)")


def find_sequences(root: str | os.PathLike[str]) -> list[Sequence]:
    """Every sequence in or under `root`, each with a name of its own. A broken one has a `problem`."""
    folder = Path(os.path.abspath(root))  # noqa: PTH100 (resolving a link would rename its sequence)
    if not folder.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(root))
    if not folder.is_dir():
        raise ValueError(f"{os.fspath(root)}: is a file; give the folder that holds the footage and its box file")
    sequences = list(_walk(folder, MAX_DEPTH))
    if not sequences:
        raise ValueError(
            f"{os.fspath(root)}: has no sequences. A sequence is a folder with a video or images, "
            "and a box file such as groundtruth_rect.txt or groundtruth.txt"
        )
    if all(sequence.truth_file.parent == folder for sequence in sequences):  # one sequence of an indexed set
        index = _read_index(folder.parent / "INDEX.tsv")
        sequences = [_indexed(sequence, index) for sequence in sequences]
    return _with_distinct_names(sequences, folder)


def sequences_in(folder: str | os.PathLike[str]) -> list[Sequence]:
    """The targets annotated in this very folder: usually one, and none if it has no box file.

    Each gives its frames with `open_source(sequence.source())` and where to start with `sequence.first_box()`.
    """
    folder = Path(os.path.abspath(folder))  # noqa: PTH100
    paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    tables = in_natural_order(path for path in paths if path.suffix.lower() in _BOX_SUFFIXES)
    truths = [path for path in tables if _TRUTH_NAME.fullmatch(path.name)]
    namesakes = {video: table for video in videos for table in tables if _are_namesakes(video, table)}
    if any(video.stem != "video" for video in namesakes) and set(truths) <= set(namesakes.values()):
        return [
            Sequence(video.stem, namesakes[video], video) if video in namesakes else _unannotated(video.stem, video)
            for video in in_natural_order(videos)
        ]
    if not truths and len(videos) == 1:
        truths = list(namesakes.values()) or tables
    if not truths:
        return []
    footage, problem = _footage(folder, paths, videos)
    targets = {_target_number(path): path for path in truths}
    if len(targets) < len(truths):
        problem = f"{folder}: cannot tell which box file is the truth: {', '.join(path.name for path in truths)}"
    targets = {target: path for target, path in targets.items() if read_text(path).strip()} or targets  # Human4
    return [
        _described(Sequence(folder.name, path, footage, problem=problem), target, alone=len(targets) == 1)
        for target, path in targets.items()
    ]


def _walk(folder: Path, depth: int) -> Iterator[Sequence]:
    try:
        found = _uav_sequences(folder) or sequences_in(folder)
    except OSError as error:
        yield Sequence(folder.name, folder, folder, problem=f"{error.filename}: {error.strerror}")
        return
    if depth and not any(map(_fills_its_folder, found)):
        children = [path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))]
        below = [sequence for child in in_natural_order(children) for sequence in _walk(child, depth - 1)]
        if not found or any(not sequence.problem for sequence in below):
            # A preview video and a list that lie beside a data set's folders are not a sequence.
            found = [sequence for sequence in found if _are_namesakes(sequence.footage, sequence.truth_file)] + below
        index = _read_index(folder / "INDEX.tsv")
        found = [_indexed(sequence, index) for sequence in found]
    if not found and any(p.name in _IMAGE_FOLDERS[:2] or p.suffix.lower() in VIDEO_SUFFIXES for p in folder.iterdir()):
        found = [_unannotated(folder.name, folder)]
    yield from found


def _are_namesakes(video: Path, table: Path) -> bool:
    return table.stem in (video.stem, f"{video.stem}_gt")


def _fills_its_folder(sequence: Sequence) -> bool:
    """Then the folders inside hold its images, and not more sequences."""
    marked = _TRUTH_NAME.fullmatch(sequence.truth_file.name) and not sequence.problem
    return bool(sequence.dataset or (marked and not _are_namesakes(sequence.footage, sequence.truth_file)))


def _unannotated(name: str, footage: Path) -> Sequence:
    return Sequence(name, footage, footage, problem=f"{footage}: has no box file, such as groundtruth_rect.txt")


def _footage(folder: Path, paths: list[Path], videos: list[Path]) -> tuple[Path, str]:
    for name in _IMAGE_FOLDERS:
        if (folder / name).is_dir():
            return folder / name, ""
    images = sum(map(is_image, paths))
    if images > 1 or (images and not videos):
        return folder, ""
    videos = [video for video in videos if video.stem == "video"] or videos
    if len(videos) == 1:
        return videos[0], ""
    return folder, f"{folder}: has {'several videos for one box file' if videos else 'no video and no images'}"


def _target_number(truth: Path) -> str:
    match = _TRUTH_NAME.fullmatch(truth.name)
    return (match["target"] or "") if match else ""


def _described(sequence: Sequence, target: str, alone: bool) -> Sequence:
    """With the data set, attributes and range of images that its name and the files beside it give."""
    folder, name, truth = sequence.truth_file.parent, sequence.name, sequence.truth_file
    stem = truth.stem.removesuffix("_gt")
    dataset, attributes, image_range, problem = "", sequence.attributes, None, sequence.problem
    if (range_file := folder / f"{stem}_frames.txt").exists():
        dataset, words = "TC-128", read_words(range_file)
        if len(words) == 2 and all(word.isdecimal() for word in words):
            image_range = int(words[0]), int(words[1])
        else:
            problem = f"{range_file}, line 1: expected the first and last frame, as in 1,300"
    elif truth.name.startswith("groundtruth_rect"):
        video = re.sub(r"[-._]\d$", "", name)
        dataset, attributes = benchmarks.OTB_EDITION.get(video, ""), benchmarks.OTB_ATTRIBUTES.get(video, ())
        image_range = benchmarks.OTB_RANGES.get(name)
    elif name.startswith("GOT-10k"):
        dataset = "GOT-10k"
    elif (folder / "out_of_view.txt").exists():
        dataset = "LaSOT"
    elif (folder / "sequence").exists() or any(folder.glob("*.tag")) or sequence.footage.name == "color":
        dataset = "VOT"
    elif truth.name == "groundtruth.txt" and folder.parent.name == "test":
        dataset = "GOT-10k"
    lists = [path for path in (folder / "attrs.txt", folder / f"{stem}_att.txt") if path.exists()]
    aliases: tuple[str, ...] = ()
    if target:
        aliases = (name,) * alone + (f"{name}.{target}", f"{name}_{target}")
        name = f"{name}-{target}"
    elif dataset.startswith("OTB") and "-" in name:
        aliases = (name.replace("-", "."), name.replace("-", "_"))
    attributes = tuple(word for path in lists for word in read_words(path)) or attributes
    return Sequence(name, truth, sequence.footage, dataset, attributes, aliases, image_range, problem)


def _uav_sequences(folder: Path) -> list[Sequence]:
    """UAV123 keeps anno/SET/NAME.txt apart from data_seq/SET/VIDEO/. `folder` is its root or one anno/SET."""
    if folder.parent.name == "anno" and (folder.parents[1] / "data_seq").is_dir():
        root, annotations = folder.parents[1], folder
    elif (folder / "data_seq").is_dir() and (sets := sorted(folder.glob("anno/UAV*"))):
        root, annotations = folder, sets[0]  # UAV123 rather than UAV20L, which is the same footage uncut
    else:
        return []
    slow = annotations.name.endswith("10fps")
    footage = root / "data_seq" / ("UAV123_10fps" if slow else "UAV123")
    config = root / "configSeqs.m"
    entries = _UAV_ENTRY.findall(read_text(config)) if config.exists() else []
    ranges = {name: (int(first), int(last)) for name, first, last in reversed(entries)}
    sequences = []
    for truth in in_natural_order(annotations.glob("[!.]*.txt")):
        name, flags = truth.stem, annotations / "att" / truth.name
        images = footage / name if (footage / name).is_dir() else footage / re.sub(r"_\d$", "", name)
        marked = zip(benchmarks.UAV_ATTRIBUTES, read_words(flags) if flags.exists() else [], strict=False)
        attributes = tuple(attribute for attribute, flag in marked if flag == "1")
        image_range = ranges.get(name) or benchmarks.uav_range(name, slow)
        sequences.append(Sequence(name, truth, images, annotations.name, attributes, image_range=image_range))
    return sequences


def _read_index(path: Path) -> dict[str, dict[str, str]]:
    if not path.exists():
        return {}
    lines = read_text(path).splitlines()
    for number, line in enumerate(lines):  # a title may come first
        delimiter = max("\t;,", key=line.count)
        header = [cell.strip('" ').lower() for cell in line.split(delimiter)]
        if "name" in header and {"dataset", "attributes"} & set(header):
            cells = csv.reader(lines[number + 1 :], delimiter=delimiter, skipinitialspace=True)
            rows = [dict(zip(header, map(str.strip, row), strict=False)) for row in cells]
            return {row.get("name", ""): row for row in rows}
    raise ValueError(f"{path}, line 1: expected tab-separated columns called name, dataset and attributes")


def _indexed(sequence: Sequence, index: dict[str, dict[str, str]]) -> Sequence:
    row = index.get(sequence.name, {})
    attributes = tuple(filter(None, map(str.strip, re.split("[,;]", row.get("attributes", "")))))
    return replace(
        sequence, dataset=row.get("dataset") or sequence.dataset, attributes=attributes or sequence.attributes
    )


def _with_distinct_names(sequences: list[Sequence], root: Path) -> list[Sequence]:
    """Names become file names, so they must differ by more than case."""
    counts = Counter(sequence.name.lower() for sequence in sequences)
    named: dict[str, Sequence] = {}
    for sequence in sequences:
        name = sequence.name
        if counts[name.lower()] > 1:
            above = [part for part in sequence.truth_file.relative_to(root).parent.parts if part != name]
            name = "-".join([*above, name])
        while name.lower() in named:
            name += "+"
        named[name.lower()] = sequence if name == sequence.name else replace(sequence, name=name, aliases=())
    return list(named.values())
