"""Whatever a camera or a user hands over is tracked, or refused without harm."""

import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

import keepsight
from keepsight import scenes
from tests.shots import follow, overlap, shot, stroll

PRESETS = ["default", "fast", "paper"]
BOXES = stroll(25)
FRAMES = [shot(box) for box in BOXES]


def read_only(frame):
    view = frame.view()
    view.flags.writeable = False
    return view


def pil(frame):
    return pytest.importorskip("PIL.Image").fromarray(frame[..., ::-1].copy())


SAME_PIXELS = {
    "bgra": lambda f: np.dstack([f, f[..., 0] // 3]),
    "read-only": read_only,
    "cropped": lambda f: np.pad(f, ((3, 5), (7, 2), (0, 0)))[3:-5, 7:-2],
    "strided": lambda f: f.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "flipped": lambda f: f[::-1, ::-1].copy()[::-1, ::-1],
    "planar": np.asfortranarray,
    "pil": pil,
    "pil rgba": lambda f: pil(f).convert("RGBA"),
}
SAME_SCENE = {
    "grey": lambda f: f[..., 1],
    "grey with an axis": lambda f: f[..., 1:2],
    "uint16": lambda f: f * np.uint16(257),
    "thermal": lambda f: f[..., 1] + np.uint16(29_000),
    "big-endian": lambda f: (f * np.uint16(4)).astype(">u2"),
    "int16": lambda f: f.astype(np.int16) - 3000,
    "int64": lambda f: f.astype(np.int64),
    "float16": lambda f: f.astype(np.float16),
    "float32": lambda f: f / np.float32(255),
    "float64": lambda f: f * 1e-9 - 4,
    "huge": lambda f: f * 1e200,
    "pil palette": lambda f: pil(f).quantize(),
}


def boxes_of(results):
    return np.array([result.box for result in results])


def assert_on_target(results, boxes=BOXES):
    assert all(result.ok and overlap(result.box, box) > 0.85 for result, box in zip(results, boxes[1:], strict=True))


@pytest.mark.parametrize("kind", SAME_PIXELS)
def test_the_same_pixels_give_the_same_boxes(kind):
    results = follow(keepsight.Tracker(), map(SAME_PIXELS[kind], FRAMES), BOXES[0])
    # Planar frames are summed in another order, and a flat colour on the edge of a histogram bin amplifies that.
    tolerance = 0.25 if kind == "planar" else 0.1
    np.testing.assert_allclose(
        boxes_of(results), boxes_of(follow(keepsight.Tracker(), FRAMES, BOXES[0])), atol=tolerance
    )


def test_rgb():
    results = follow(keepsight.Tracker(color="rgb"), (frame[..., ::-1].copy() for frame in FRAMES), BOXES[0])
    np.testing.assert_allclose(boxes_of(results), boxes_of(follow(keepsight.Tracker(), FRAMES, BOXES[0])), atol=0.1)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("kind", SAME_SCENE)
def test_the_same_scene_tracks_alike(preset, kind):
    assert_on_target(follow(keepsight.Tracker(preset), map(SAME_SCENE[kind], FRAMES), BOXES[0]))


def test_a_thermal_camera_may_drift_and_have_hot_pixels():
    frames = [frame[..., 1] + np.uint16(20_000 + 40 * i) for i, frame in enumerate(FRAMES)]
    for frame in frames:
        frame[::37, ::41] = 65535
    assert_on_target(follow(keepsight.Tracker(), frames, BOXES[0]))


def test_8k():
    scene = np.zeros((4340, 7700, 3), np.uint8)
    scene[2000:2960, 5000:6280] = FRAMES[0].repeat(4, 0).repeat(4, 1)
    boxes = [(5240 - 4 * i, 2320 - 2 * i, 192, 192) for i in range(6)]
    frames = (scene[2 * i : 2 * i + 4320, 4 * i : 4 * i + 7680] for i in range(6))
    assert_on_target(follow(keepsight.Tracker(), frames, boxes[0]), boxes)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    "box",
    [
        (300, 200, 1, 1),
        (50, 200, 500, 10),
        (300, 20, 10, 400),
        (-20, -15, 60, 50),
        (600, 450, 80, 80),
        (0, 0, 640, 480),
    ],
)
def test_awkward_boxes_stay_put_on_a_still_scene(preset, box):
    frame = scenes.texture(640, 480, seed=5, grain=8)
    result = follow(keepsight.Tracker(preset), [frame] * 12, box)[-1]
    assert result.ok
    assert overlap(result.box, box) > 0.7


@pytest.mark.parametrize("spell", [list, np.array, np.float32, iter, lambda b: [b], lambda b: map(Decimal, b)])
def test_a_box_may_be_any_sequence_of_numbers(spell):
    (result,) = follow(keepsight.Tracker("fast"), FRAMES[:2], spell((60, 80, 48, 48)))
    ok, box = result
    assert (ok, box) == tuple(follow(keepsight.Tracker("fast"), FRAMES[:2], (60, 80, 48, 48))[0])
    assert [type(value) for value in (ok, *box, result.confidence, result.occlusion)] == [bool] + [float] * 6


def with_nan(frame, region):
    frame = frame.astype(np.float32)
    frame[region] = np.nan
    return frame


FAULTS = {
    "NaN or infinite value": lambda t: t.init(FRAMES[0], (np.nan, 1, 5, 5)),
    "is empty": lambda t: t.init(FRAMES[0], (5, 5, 0, 9)),
    "wholly outside": lambda t: t.correct(FRAMES[0], (320, 5, 9, 9)),
    "times the size": lambda t: t.init(FRAMES[0], (0, 0, 1e9, 9)),
    "four numbers": lambda t: t.init(FRAMES[0], (1, 2, 3)),
    "must hold numbers": lambda t: t.init(FRAMES[0], ("1", "2", "3", "4")),
    "is None": lambda t: t.update(None),
    "not str": lambda t: t.update("frame.png"),
    "200×240.*320×240": lambda t: t.update(FRAMES[0][:, :200]),
    r"not \(3, 240, 320\)": lambda t: t.update(FRAMES[0].transpose(2, 0, 1)),
    "not complex": lambda t: t.update(FRAMES[0] * 1j),
    "pixels a side": lambda t: t.init(np.zeros((0, 5)), (0, 0, 1, 1)),
    "NaN or infinite pixels": lambda t: t.update(with_nan(FRAMES[10], np.s_[90:110, 90:110])),
    "NaN.*reads it": lambda t: t.init(with_nan(FRAMES[10], np.s_[:]), BOXES[0]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_changes_nothing(message):
    tracker = keepsight.Tracker()
    follow(tracker, FRAMES[:10], BOXES[0])
    before = pickle.dumps(tracker)
    with pytest.raises((ValueError, TypeError), match=message):
        FAULTS[message](tracker)
    assert pickle.dumps(tracker) == before


@pytest.mark.parametrize("preset", PRESETS)
def test_a_nan_met_at_any_stage_changes_nothing(preset):
    tracker, random, refused = keepsight.Tracker(preset), np.random.default_rng(0), 0
    tracker.init(FRAMES[0].astype(np.float32), BOXES[0])
    for frame in [*FRAMES[1:], shot(None), shot(None), shot(None)]:
        for _ in range(4):
            trial = copy.deepcopy(tracker)
            before = pickle.dumps(trial)
            try:
                trial.update(with_nan(frame, (random.integers(240), random.integers(320))))
            except ValueError:
                refused += 1
                assert pickle.dumps(trial) == before
        tracker.update(frame.astype(np.float32))
    assert 5 < refused < 100


def test_update_before_init():
    with pytest.raises(ValueError, match="call init"):
        keepsight.Tracker().update(FRAMES[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learnig_rate": 0.1}, "did you mean learning_rate"),
        ({"learning_rate": 2}, "learning_rate must be from 0 to 1"),
        ({"learning_rate": float("nan")}, "learning_rate must be from"),
        ({"grid": 32.5}, "whole number"),
        ({"grid": 31}, "even"),
        ({"filter": "deep"}, "one of"),
        ({"scale_levels": 63, "scale_step": 1.2}, "lower one of them"),
        ({"color": "hsv"}, "bgr"),
        ({"name": "kfc"}, "choose from default"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        keepsight.create(**options)


def test_no_reference_to_the_frame_is_kept():
    frame, tracker = FRAMES[0].copy(), keepsight.Tracker()
    references = sys.getrefcount(frame)
    tracker.init(frame, BOXES[0])
    tracker.update(frame)
    assert sys.getrefcount(frame) == references


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda tracker: pickle.loads(pickle.dumps(tracker))])
def test_a_copy_goes_on_identically(preset, duplicate):
    tracker, rest = keepsight.Tracker(preset), [*FRAMES[10:], *[shot(None)] * 6, *FRAMES[:4]]
    follow(tracker, FRAMES[:10], BOXES[0])
    twin = duplicate(tracker)
    assert [twin.update(frame) for frame in rest] == [tracker.update(frame) for frame in rest]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_correction_sticks(preset):
    tracker = keepsight.Tracker(preset)
    follow(tracker, FRAMES[:10], (BOXES[0][0] + 9, BOXES[0][1] - 7, 60, 60))
    for _ in range(2):
        tracker.correct(FRAMES[9], BOXES[9])
    assert all(
        overlap(tracker.update(frame).box, box) > 0.8 for frame, box in zip(FRAMES[10:], BOXES[10:], strict=True)
    )


def test_a_correction_ends_a_loss_and_keeps_what_was_learned():
    tracker, elsewhere = keepsight.Tracker(search_tiles=0), (250, 180, 48, 48)
    follow(tracker, [*FRAMES, *[shot(None)] * 5], BOXES[0])
    prototypes = tracker._detector.svm.counts.copy()
    tracker.correct(shot(elsewhere), elsewhere)
    result = tracker.update(shot(elsewhere))
    assert (result.ok, result.frames_lost) == (True, 0)
    assert overlap(result.box, elsewhere) > 0.9
    assert abs(tracker._detector.svm.counts).sum() >= abs(prototypes).sum()


def test_trackers_in_separate_threads_do_not_disturb_each_other():
    def run(preset):
        return follow(keepsight.Tracker(preset), FRAMES, BOXES[0])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(run, PRESETS * 2)) == list(map(run, PRESETS)) * 2


def test_a_second_thread_in_one_tracker_is_refused():
    inside, leave = threading.Event(), threading.Event()

    class SlowFrame:
        def __array__(self, dtype=None, copy=None):
            inside.set()
            leave.wait(30)
            return FRAMES[1]

    tracker = keepsight.Tracker()
    tracker.init(FRAMES[0], BOXES[0])
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(tracker.update, SlowFrame())
        inside.wait(30)
        with pytest.raises(keepsight.ConcurrentUseError):
            tracker.update(FRAMES[1])
        leave.set()
    assert first.result() == follow(keepsight.Tracker(), FRAMES[:2], BOXES[0])[0]
