"""Annotated sequences, laid out as OTB, VOT, LaSOT, GOT-10k, UAV123 and TC-128 are, or as a video with a box file."""

from keepsight.io.datasets.layouts import find_sequences, sequences_in
from keepsight.io.datasets.selection import select
from keepsight.io.datasets.sequence import Clip, Sequence

__all__ = ["Clip", "Sequence", "find_sequences", "select", "sequences_in"]
