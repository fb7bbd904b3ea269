"""A CPU object tracker that knows when it has lost its target."""

from keepsight.result import Box, Result

__version__ = "0.1.0"
__all__ = ["Box", "Result"]
