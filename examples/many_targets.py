"""Follow a dozen drifting tiles: add one when it appears, and drop one that has been lost for a while.

Needs nothing but keepsight. Run: python examples/many_targets.py
"""

import numpy as np

import keepsight

SIDE, PATIENCE = 40, 10
rng = np.random.default_rng(0)
background = rng.integers(90, 130, (480, 640, 3), np.uint8)
tiles = rng.integers(0, 256, (12, 5, 5, 3), np.uint8).repeat(8, axis=1).repeat(8, axis=2)


def camera():
    """Yields each frame with the boxes that are new in it. Tile i appears in frame i, and tile 0 leaves in frame 30."""
    for number in range(60):
        frame, new_boxes = background.copy(), []
        for index, tile in enumerate(tiles[: number + 1]):
            x, y = 30 + 140 * (index % 4) + number, 40 + 140 * (index // 4) + number // 2
            if index > 0 or number < 30:
                frame[y : y + SIDE, x : x + SIDE] = tile
            if index == number:
                new_boxes.append((x, y, SIDE, SIDE))
        yield frame, new_boxes


tracker = keepsight.MultiTracker()
for frame, new_boxes in camera():
    results = tracker.update(frame)
    for target, result in results.items():
        if result.frames_lost > PATIENCE:
            tracker.remove(target)
            print(f"dropped {target}")
    for box in new_boxes:
        print(f"added {tracker.add(frame, box)}")

for target, result in results.items():
    print(f"target {target} ends at {result.box[0]:.0f},{result.box[1]:.0f}")
