"""Run a slow detector on every Nth frame only, and the tracker on all of them.

Needs nothing but keepsight. Run: python examples/detector.py
"""

import numpy as np

import keepsight

EVERY = 15
rng = np.random.default_rng(0)
background = rng.integers(0, 120, (45, 80, 3), np.uint8).repeat(8, axis=0).repeat(8, axis=1)
toy = rng.integers((0, 0, 200), (150, 150, 256), (6, 6, 3), np.uint8).repeat(8, axis=0).repeat(8, axis=1)


def camera():
    """A red toy that crosses the view."""
    for number in range(100):
        frame = background.copy()
        x, y = 40 + 4 * number, round(150 + 60 * np.sin(number / 15))
        frame[y : y + 48, x : x + 48] = toy
        yield frame


def detect(frame):
    """The box around what is bright red, or None. Put your own detector here."""
    rows, columns = np.nonzero(frame[..., 2] >= 200)
    if rows.size == 0:
        return None
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


tracker = None
for number, frame in enumerate(camera()):
    detection = detect(frame) if number % EVERY == 0 else None
    if tracker is not None:
        ok, box = tracker.update(frame)
        if detection is not None:
            tracker.correct(frame, detection)  # unlike init, this keeps what the tracker has learned
            ok, box = True, detection
    elif detection is not None:
        tracker = keepsight.Tracker()
        tracker.init(frame, detection)
        ok, box = True, detection
    else:
        continue
    print(number, "detected" if detection else "tracked" if ok else "lost", *(round(value) for value in box))
