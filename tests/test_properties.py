"""Any frame, box and config either tracks with sane results or is refused. Also run on a bounds-checked build."""

import dataclasses
import math

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import keepsight
from tests.kernels.test_sampling import LAYOUTS


def values(field):
    if "choices" in field.metadata:
        return st.sampled_from(field.metadata["choices"])
    low, high = field.metadata["range"]
    return st.sampled_from([low, high]) | (st.integers if field.type is int else st.floats)(low, high)


overrides = st.fixed_dictionaries({}, optional={f.name: values(f) for f in dataclasses.fields(keepsight.Config)})
presets = st.sampled_from(["default", "fast", "paper"])
extents = st.floats(-4, 7.5).map(math.exp)


@st.composite
def videos(draw):
    shape = draw(st.integers(1, 130)), draw(st.integers(1, 130)), draw(st.sampled_from([1, 3, 4]))
    dtype, layout = (
        draw(st.sampled_from(["u1", "u2", "i2", "i4", "f4", "f8", "?"])),
        draw(st.sampled_from(list(LAYOUTS))),
    )
    random = np.random.default_rng(draw(st.integers(0, 99)))
    scene = random.integers(0, 256, shape)
    makers = [lambda i: np.roll(scene, 2 * i, 1), lambda i: scene * 0 + i, lambda i: random.integers(0, 256, shape)]
    steps = draw(st.lists(st.sampled_from(makers), min_size=2, max_size=9))
    frames = [LAYOUTS[layout](make(i).astype(dtype)) for i, make in enumerate(steps)]
    height, width = frames[0].shape[:2]
    w, h = min(draw(extents), 99 * width), min(draw(extents), 99 * height)
    shares = st.floats(0.01, 0.99)
    return frames, (draw(shares) * (width + w) - w, draw(shares) * (height + h) - h, w, h)


def assert_sane(tracker, frames, box):
    tracker.init(frames[0], box)
    for index, frame in enumerate(frames[1:]):
        result = tracker.update(frame)
        assert all(map(math.isfinite, result.box))
        assert 0 < result.box[2] <= 2 * max(box[2], frame.shape[1])
        assert 0 < result.box[3] <= 2 * max(box[3], frame.shape[0])
        assert 0 <= result.confidence <= 1
        assert 0 <= result.occlusion <= 1
        assert result.ok == (result.status == "tracking") == (result.frames_lost == 0)
        if index == 5:
            tracker.correct(frame, box)


@settings(max_examples=200)
@given(presets, videos())
def test_any_frames_and_box(preset, video):
    assert_sane(keepsight.Tracker(preset), *video)


@settings(max_examples=200)
@given(presets, overrides, videos())
def test_any_config(preset, overrides, video):
    try:
        tracker = keepsight.Tracker(preset, **overrides)
    except ValueError:
        assume(False)
    assert_sane(tracker, *video)
