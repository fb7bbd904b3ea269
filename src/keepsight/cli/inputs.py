"""Opening SOURCE, with the truth beside it if it is a data-set folder."""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path

from keepsight.io.boxes import read_boxes
from keepsight.io.datasets import Sequence, sequences_in
from keepsight.io.frames import Source, open_source
from keepsight.io.images import in_natural_order, is_image, list_images
from keepsight.io.urls import without_secrets
from keepsight.result import Box


@dataclass(frozen=True)
class Footage:
    source: Source
    """Open: use it in a `with`."""
    sequences: list[Sequence]
    """The annotated targets, if SOURCE is a data-set folder."""

    def files(self) -> list[Path]:
        return [*self.source.files, *(sequence.truth_file for sequence in self.sequences)]

    def true_boxes(self, frame: int = 0) -> list[Box]:
        """Each annotated target's box. Empty unless SOURCE is a data-set folder."""
        if frame == 0:
            return [sequence.first_box() for sequence in self.sequences]
        return [self._later_box(sequence, frame) for sequence in self.sequences]

    def _later_box(self, sequence: Sequence, frame: int) -> Box:
        boxes = read_boxes(sequence.truth_file, self.source.frame_count)
        if frame >= len(boxes) or math.isnan(boxes[frame, 0]):
            raise ValueError(f"{sequence.truth_file}: has no box for frame {frame}; start elsewhere, or give --box")
        x, y, width, height = boxes[frame].tolist()
        return x, y, width, height


def open_footage(args: argparse.Namespace, spare_a_core: bool = False) -> Footage:
    """Open what `arguments.add_footage` parsed."""
    if len(args.source) > 1:  # the shell has expanded a pattern
        if stray := [name for name in args.source if not is_image(Path(name))]:
            raise ValueError(
                f"{without_secrets(stray[-1])}: only images can be given several at once; quote a path that has spaces"
            )
        return Footage(open_source(in_natural_order(map(Path, args.source))), [])
    name = args.source[0]
    if not name:
        raise ValueError("SOURCE is empty")
    sequences = sequences_in(name) if Path(name).is_dir() else []
    if not sequences or (args.box and sequences[0].problem and list_images(name)):
        return Footage(open_source(name, spare_a_core), [])
    if len({sequence.footage for sequence in sequences}) > 1:
        raise ValueError(f"{name}: holds several videos; name one, with --box")
    return Footage(open_source(sequences[0].source(), spare_a_core), sequences)
