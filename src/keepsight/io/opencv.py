"""Importing OpenCV, with advice that does not break the user's installation.

Every OpenCV wheel unpacks into the same `cv2` folder, so pip installs one over another without a word.
"""

from importlib import metadata
from pathlib import Path
from typing import Any

from keepsight.extras import MissingExtraError

WHEELS = ("opencv-python", "opencv-python-headless", "opencv-contrib-python", "opencv-contrib-python-headless")


def load_cv2(extra: str = "video") -> Any:
    """The `cv2` module of whichever wheel is present; `extra` is the one to recommend if none works."""
    try:
        import cv2
    except ImportError as error:
        problem = f"OpenCV does not load ({error})" if installed_wheels() else "OpenCV is not installed"
        raise MissingExtraError(f"{problem}. {install_advice(extra)}") from error
    if not hasattr(cv2, "VideoCapture"):  # what uninstalling one of two clashing wheels leaves
        raise MissingExtraError(f"OpenCV is only partly installed. {install_advice(extra)}")
    return cv2


def installed_wheels() -> list[str]:
    return [wheel for wheel in WHEELS if any(metadata.distributions(name=wheel))]


def install_advice(extra: str) -> str:
    install = f'pip install ".[{extra}]"'
    wheels = " ".join(installed_wheels())
    if not wheels:
        return f"In keepsight's source folder, run: {install}"
    return (
        f"Two OpenCV wheels break each other, so first run: pip uninstall {wheels}\n"
        f"Then, in keepsight's source folder, run: {install}"
    )


def ffmpeg_path(path: Path) -> str:
    """Absolute, or FFmpeg would take what comes before the colon in `12:30.mp4` for a protocol."""
    text = str(path.absolute())
    try:
        text.encode()
    except UnicodeEncodeError:  # OpenCV crashes on these
        raise ValueError(f"{path}: OpenCV cannot open a video whose path is not UTF-8; rename it") from None
    return text
