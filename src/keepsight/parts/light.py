"""Undoing a sudden change of exposure, which would otherwise turn every colour into a strange one."""

import math
from dataclasses import dataclass

from keepsight.kernels import native
from keepsight.kernels.workspace import scratch
from keepsight.parts.geometry import Target, towards_zero

_SIDE = 8  # samples across the region whose brightness is measured
_REGION = 3.0  # in target widths and heights
_BLACK = 2.0  # grey levels
_SUDDEN = 0.2  # the logarithm of a change of brightness
_STRONGEST = 4.0
_EASING = 0.005  # of the gain's logarithm, in each frame that is learned


@dataclass
class Light:
    brightness: float
    """Round the target when it was last learned, with the gain applied."""
    gain: float = 1.0

    def applied(self, frame: native.Frame) -> native.Frame:
        return frame if self.gain == 1 else frame.brightened(self.gain)

    def noted(self, lit: native.Frame, target: Target) -> "Light":
        """The gain eases back to 1, slowly enough for the models to follow."""
        return Light(brightness(lit, target), math.exp(towards_zero(math.log(self.gain), _EASING)))

    def restored(self, lit: native.Frame, target: Target) -> "Light | None":
        """With the gain that brings back the brightness there was, if that differs much."""
        gain = min(max(self.gain * self.brightness / brightness(lit, target), 1 / _STRONGEST), _STRONGEST)
        return Light(self.brightness, gain) if abs(math.log(gain / self.gain)) > _SUDDEN else None


def brightness(frame: native.Frame, target: Target) -> float:
    image = scratch("image", (1, _SIDE, _SIDE))
    target.scaled(_REGION, _REGION).sample(frame, image)
    return max(native.ring_mean(image[0], 0, _SIDE // 2), _BLACK)
