"""What a translation filter finds in one search window."""

from dataclasses import dataclass

from keepsight.kernels import native
from keepsight.kernels.workspace import Spectrum
from keepsight.parts.colour import ColourView
from keepsight.parts.geometry import Target

_NEWTON_STEPS = 3
_SAME_PEAK = 0.15
_SAME_PLACE = 0.012  # in sizes of the target


@dataclass
class Sighting:
    target: Target
    peak: float
    """The filter's response, which it is trained to make 1."""
    sample: Spectrum
    shift: tuple[float, float]
    """From the window's centre to the target's, in rows and columns."""
    recall: float = 0.0
    """The long-term filter's response."""
    colour: ColourView | None = None
    rivalry: float = 0.0
    """The window's second peak, as a share of this one."""

    def repeats(self, target: Target, peak: float) -> bool:
        """Whether nothing has changed since a sighting there, with that peak."""
        return abs(self.peak - peak) < _SAME_PEAK * peak and target.distance_to(self.target) < _SAME_PLACE


def refined_peak(response: Spectrum, row: int, column: int) -> tuple[float, float, float]:
    """The signed shift and the height of the peak next to a cell of a square response, given as its spectrum."""
    grid = response.shape[1]
    half = grid // 2
    return native.newton_peak(response, grid, (row + half) % grid - half, (column + half) % grid - half, _NEWTON_STEPS)
