"""Finding the images that make up a sequence."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from natsort import natsorted, ns

IMAGE_SUFFIXES = {".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
_FRAME_NUMBER = re.compile(r"%\d*d")


def is_image(path: Path) -> bool:
    # Hidden files are not frames: macOS leaves a ._NAME.jpg beside each image that it copies.
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sorted as people count, so 2 comes before 10."""
    return natsorted(paths, alg=ns.PATH | ns.IGNORECASE)


def list_images(folder: str | os.PathLike[str]) -> list[Path]:
    """The images directly inside `folder`, in natural order. May be empty."""
    return in_natural_order(path for path in Path(folder).iterdir() if is_image(path) and not path.is_dir())


def match_images(pattern: str) -> list[Path]:
    """The images that match a shell pattern (`img/*.png`) or a numbered one (`img/%04d.png`), in natural order."""
    folder, name = Path(pattern).parent, Path(pattern).name
    if not folder.is_dir():
        return in_natural_order(filter(is_image, map(Path, glob.glob(pattern))))  # noqa: PTH207 (may be absolute)
    if _FRAME_NUMBER.search(name):
        numbered = re.compile(r"\d+".join(map(re.escape, _FRAME_NUMBER.split(name))))
        return [path for path in list_images(folder) if numbered.fullmatch(path.name)]
    return [path for path in list_images(folder) if path.match(name)]
