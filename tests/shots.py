"""Generated frames with sub-pixel boxes, for testing the trackers themselves."""

import functools

import numpy as np

from keepsight import scenes

background = functools.cache(scenes.texture)
sprite = functools.cache(scenes.sprite)


def overlap(a, b):
    a, b = np.array(a), np.array(b)
    common = (np.minimum(a[:2] + a[2:], b[:2] + b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return common / (a[2:].prod() + b[2:].prod() - common)


def centre(box):
    return np.array(box[:2]) + np.array(box[2:]) / 2


def shot(box, size=(320, 240), seed=0, over=()):
    """One frame: the target at the box, unless that is None, under any further (image, box) layers."""
    layers = [] if box is None else [(sprite(seed + 100), box)]
    return scenes.render(background(*size, seed), [*layers, *over])


def stroll(count, start=(60, 80), side=48):
    """Boxes along a gentle curve."""
    return [(start[0] + 1.5 * i, start[1] + 12 * np.sin(i / 9), side, side) for i in range(count)]


def noisy(frame, random, sigma=3.0):
    return (frame + random.standard_normal(frame.shape, np.float32) * sigma + 0.5).clip(0, 255).astype(np.uint8)


def follow(tracker, frames, box):
    """Start on the first frame, and return the results of the others."""
    frames = iter(frames)
    tracker.init(next(frames), box)
    return [tracker.update(frame) for frame in frames]
