"""Moving each edge of the box towards where the target's colours end."""

from keepsight.config import Config
from keepsight.parts import Lesson
from keepsight.parts.colour import ColourView
from keepsight.parts.geometry import Target
from keepsight.result import Box

_MOST_TRIMMED = 0.3


class Outline:
    """Pulls are outward, in the order left, right, top, bottom.

    Colours are learned from the box before it is adjusted. Learned from the adjusted one, they would justify any
    growth, and the box would run away.
    """

    def __init__(self, config: Config, first: ColourView | None) -> None:
        self.config = config
        self.chosen = [config.outline_loyalty * pull for pull in self._measure(first)]
        """What the first box was pulled by: that is the user's choice, and not to be corrected."""
        self.pulls = [0.0] * 4

    def box(self, target: Target) -> Box:
        left, right, top, bottom = (max(-_MOST_TRIMMED, self.config.outline_gain * pull) for pull in self.pulls)
        x, y, width, height = target.box
        return x - left * width, y - top * height, width * (1 + left + right), height * (1 + top + bottom)

    def study(self, view: ColourView | None) -> Lesson:
        def learn() -> None:
            rate, measured = self.config.outline_rate, zip(self.pulls, self._measure(view), self.chosen, strict=True)
            self.pulls = [old + rate * (new - chosen - old) for old, new, chosen in measured]

        return learn

    def _measure(self, view: ColourView | None) -> list[float]:
        if view is None:
            return [0.0] * 4
        gap = max(0.0, view.inside - view.outside)
        reliability = gap / (view.inside + view.outside + 0.05)
        return [reliability * ((edge - view.outside) / (gap + 0.1) - self.config.outline_level) for edge in view.edges]
