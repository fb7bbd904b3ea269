"""Drawing results on a frame."""

from collections.abc import Mapping

import numpy as np

from keepsight.io.opencv import load_cv2
from keepsight.io.source import Frame
from keepsight.result import Box, Result

Colour = tuple[int, int, int]

# BGR. All are light enough for black text, and none is near the red that means lost.
_TARGET_COLOURS = [(80, 230, 80), (255, 200, 60), (40, 220, 255), (255, 160, 210), (220, 240, 130), (240, 240, 240)]
LOST_COLOUR = (70, 70, 255)


def target_colour(target: int) -> Colour:
    return _TARGET_COLOURS[(target - 1) % len(_TARGET_COLOURS)]


def label(target: int, result: Result) -> str:
    return f"#{target} {result.confidence:.2f}" + ("" if result.status == "tracking" else f" {result.status}")


def annotate(frame: Frame, results: Mapping[int, Result]) -> Frame:
    """A picture with each target's box, id, confidence and state. An 8-bit BGR frame is itself drawn on."""
    picture = frame if frame.dtype == np.uint8 and frame.ndim == 3 else to_picture(frame)
    for target, result in results.items():
        draw_box(picture, result.box, target_colour(target) if result.ok else LOST_COLOUR, label(target, result))
    return picture


def to_picture(frame: Frame) -> Frame:
    """An 8-bit BGR copy. Deeper frames are stretched, since a thermal camera fills a sliver of its range."""
    cv2 = load_cv2()
    if frame.dtype != np.uint8:
        low, high = np.nanpercentile(frame[::4, ::4], (0.01, 99.99))  # not the extremes, which dead pixels set
        gain = 255 / (high - low) if high > low else 0
        frame = cv2.addWeighted(frame, gain, frame, 0, -low * gain, dtype=cv2.CV_8U)
    picture: Frame = cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) if frame.ndim == 2 else frame.copy()
    return picture


def draw_box(picture: Frame, box: Box, colour: Colour, text: str) -> None:
    x, y, width, height = box
    corner, opposite = (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1)
    load_cv2().rectangle(picture, corner, opposite, colour, round(2 * _zoom(picture)))
    draw_text(picture, text, corner, colour)


def draw_text(picture: Frame, text: str, bottom_left: tuple[int, int], background: Colour) -> None:
    """Black text on a coloured tab, moved and shrunk as needed to stay in the picture."""
    cv2 = load_cv2()
    zoom = _zoom(picture)
    font, size, weight, margin = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * zoom, round(zoom), round(3 * zoom)
    size *= min(1.0, 0.95 * picture.shape[1] / cv2.getTextSize(text, font, size, weight)[0][0])
    (width, height), _ = cv2.getTextSize(text, font, size, weight)
    width, height = width + 2 * margin, height + 2 * margin
    left = max(0, min(bottom_left[0] - weight, picture.shape[1] - width))
    bottom = max(height, min(bottom_left[1], picture.shape[0]))
    cv2.rectangle(picture, (left, bottom - height), (left + width, bottom), background, cv2.FILLED)
    cv2.putText(picture, text, (left + margin, bottom - margin), font, size, (0, 0, 0), weight, cv2.LINE_AA)


def _zoom(picture: Frame) -> float:
    """Keeps lines and text legible when a large picture is shrunk to fit a screen."""
    return max(1.0, int(max(picture.shape)) / 1000)
