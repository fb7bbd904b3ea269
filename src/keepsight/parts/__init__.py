"""The tracker's parts. Each owns its state.

A part learns in two steps, so that a frame which turns out to be unreadable changes nothing: `study` reads the frame
and returns a lesson, and calling the lesson changes the part.

The dataclasses that parts pass round are values: make a new one, never assign to a field. They are neither frozen nor
named tuples, because the interpreter is slower to make the first and to read the second.
"""

from collections.abc import Callable

Lesson = Callable[[], None]
