"""A CPU object tracker that knows when it has lost its target."""

from keepsight import cv
from keepsight.base import ConcurrentUseError, NotInitialisedError
from keepsight.config import Config
from keepsight.multi import MultiTracker
from keepsight.registry import create, names
from keepsight.result import Box, Result
from keepsight.tracker import Tracker

__version__ = "0.3.1"
__all__ = [
    "Box",
    "ConcurrentUseError",
    "Config",
    "MultiTracker",
    "NotInitialisedError",
    "Result",
    "Tracker",
    "create",
    "cv",
    "names",
]
