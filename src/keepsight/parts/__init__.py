"""The tracker's parts. Each owns its state.

A part learns in two steps, so that a frame which turns out to be unreadable changes nothing: `study` reads the frame
and returns a lesson, and calling the lesson changes the part.
"""

from collections.abc import Callable

Lesson = Callable[[], None]
