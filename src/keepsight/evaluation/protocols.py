"""Where and how a tracker is started: §5.2 of Huang et al. 2018, with the OTB and VOT toolkits' details."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepsight.io.boxes import Boxes, to_one_based
from keepsight.io.datasets import Clip
from keepsight.result import Box

PROTOCOLS = {
    "ope": "one pass from the first frame",
    "tre": "temporal robustness: 20 passes from evenly spread frames",
    "sre": "spatial robustness: 12 passes from shifted and scaled boxes",
    "reset": "VOT: restarted 5 frames after each failure",
}
CONVENTIONS = ("auto", "otb", "visible")

TRE_RUNS = 20
TRE_SHORTEST = 20
RESET_DELAY = 5
RESET_BURN_IN = 10

# In the OTB toolkit's order, under its names.
_SHIFTS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_CORNERS = {"topLeft": (-1, -1), "topRight": (1, -1), "bottomLeft": (-1, 1), "bottomRight": (1, 1)}
_SCALES = {"scale_8": 0.8, "scale_9": 0.9, "scale_11": 1.1, "scale_12": 1.2}
PERTURBATIONS = (*_SHIFTS, *_CORNERS, *_SCALES)


@dataclass(frozen=True)
class Start:
    frame: int
    perturbation: str = ""


@dataclass(frozen=True)
class Rules:
    protocol: str = "ope"
    conventions: str = "auto"

    def __post_init__(self) -> None:
        for name, value, choices in (
            ("protocol", self.protocol, tuple(PROTOCOLS)),
            ("conventions", self.conventions, CONVENTIONS),
        ):
            if value not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")

    @property
    def resets(self) -> bool:
        return self.protocol == "reset"

    def follow_otb(self, clip: Clip) -> bool:
        """Whether frames without a usable box stay in the score, as misses for success and hits for precision."""
        return not self.resets and (self.conventions == "otb" or (self.conventions == "auto" and clip.sequence.is_otb))

    def usable(self, clip: Clip) -> NDArray[np.bool_]:
        """The frames that can be scored. OTB's toolkit also drops boxes that cross the top or left edge."""
        rows: Boxes = to_one_based(clip.truth) if self.follow_otb(clip) else clip.truth[:, 2:]
        return np.asarray((rows > 0).all(1))

    def starts(self, clip: Clip) -> list[Start]:
        if clip.first_box_only and self.protocol != "ope":
            raise ValueError(f"{clip.sequence.truth_file}: has only the first box, and {self.protocol} needs them all")
        first = int(np.argmin(np.isnan(clip.truth[:, 0])))
        if self.protocol == "sre":
            return [Start(first, perturbation) for perturbation in PERTURBATIONS]
        if self.protocol == "tre":
            return [Start(frame) for frame in _temporal_starts(self.usable(clip)) or [first]]
        return [Start(first)]


def _temporal_starts(usable: NDArray[np.bool_]) -> list[int]:
    frames: list[int] = np.flatnonzero(usable[: max(0, len(usable) - TRE_SHORTEST + 1)]).tolist()
    if len(frames) <= TRE_RUNS:
        return frames
    return [frames[run * len(frames) // (TRE_RUNS - 1)] for run in range(TRE_RUNS - 1)] + frames[-1:]


def perturb(box: Box, perturbation: str, frame_width: int, frame_height: int) -> Box:
    """One of SRE's starting boxes. As in the toolkit, it moves by whole pixels and is kept in the frame."""
    x, width = _perturb_axis(box[0], box[2], perturbation, 0, frame_width)
    y, height = _perturb_axis(box[1], box[3], perturbation, 1, frame_height)
    return x, y, width, height


def _perturb_axis(low: float, size: float, perturbation: str, axis: int, limit: int) -> tuple[float, float]:
    if perturbation in _SHIFTS:
        low += _SHIFTS[perturbation][axis] * math.ceil(0.1 * size)
    elif perturbation in _SCALES:
        scaled = _SCALES[perturbation] * size
        low, size = _nearest(low + size / 2 - scaled / 2), _nearest(scaled)
    elif _CORNERS[perturbation][axis] < 0:
        high, low = low + size, _nearest(low - 0.1 * size)
        size = high - low
    else:
        size = _nearest(low + size + 0.1 * size) - low
    low = min(max(low, 0), limit - 1)
    return float(low), float(max(1, min(size, limit - low)))


def _nearest(value: float) -> int:
    return math.floor(value + 0.5)  # MATLAB rounds halves up, Python to even
