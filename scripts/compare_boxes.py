"""Tracks a generated scene with each preset, to record the boxes on one platform and compare them on another."""

import argparse
import math
import platform
import sys

import numpy as np

import keepsight
from keepsight import kernels, scenes

PRESETS = ("paper", "default", "fast")
# In pixels, over x, y, w and h. Rounding can move a search window by a whole pixel, and the box by part of one.
MEAN_TOLERANCE, TOLERANCE = 0.2, 1.0


def scene():
    """A target that moves and grows. Nothing hides it, since a guess at a hidden target magnifies rounding errors."""
    background, target = scenes.texture(640, 480, seed=1), scenes.sprite(seed=2)
    for progress in np.linspace(0, 1, 150).tolist():
        size = 52 + 30 * progress
        box = 30 + 400 * progress, 200 + 70 * math.sin(2 * math.pi * progress), size, 1.15 * size
        yield scenes.render(background, [(target, box)]), box


def track(preset, frames):
    """The box in each frame after the first."""
    tracker = keepsight.Tracker(preset)
    tracker.init(*frames[0])
    results = [tracker.update(frame) for frame, _ in frames[1:]]
    if not all(result.ok for result in results) or not np.allclose(results[-1].box, frames[-1][1], atol=10):
        sys.exit(f"{preset} lost the target")
    return np.array([result.box for result in results])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("record", "compare"))
    parser.add_argument("file", help="the recorded boxes, as .npz")
    args = parser.parse_args()
    frames = list(scene())
    boxes = {preset: track(preset, frames) for preset in PRESETS}
    print(f"Tracked {len(frames)} frames on {platform.system()} {platform.machine()} with the {kernels.SIMD} kernels")
    if args.action == "record":
        np.savez(args.file, **boxes)
        return
    reference = np.load(args.file)
    errors = {preset: np.abs(boxes[preset] - reference[preset]) for preset in PRESETS}
    for preset, error in errors.items():
        print(f"{preset} differs by {error.mean():.3f} px on average, and {error.max():.3f} px at most")
    if not all(error.mean() <= MEAN_TOLERANCE and error.max() <= TOLERANCE for error in errors.values()):
        sys.exit(f"That is over the tolerance of {MEAN_TOLERANCE} px on average, or {TOLERANCE} px at most")


if __name__ == "__main__":
    main()
