"""The 13 trackers, as their users call them."""

import itertools
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import keepsight
from keepsight import scenes
from keepsight.registry import SURVEY_TRACKERS

BACKGROUND, TARGET = scenes.texture(200, 150, seed=1), scenes.sprite(seed=2)
BOXES = [(40 + 2.0 * step, 40 + 1.0 * step, 40 * 1.003**step, 48 * 1.003**step) for step in range(25)]
FRAMES = [scenes.render(BACKGROUND, [(TARGET, box)]) for box in BOXES]
PRUNED = [name for name in SURVEY_TRACKERS if hasattr(keepsight.create(name).config, "prune")]

each_tracker = pytest.mark.parametrize("name", SURVEY_TRACKERS)


def started(name, frame=FRAMES[0], box=BOXES[0], **overrides):
    tracker = keepsight.create(name, **overrides)
    tracker.init(frame, box)
    return tracker


def run(tracker, frames=FRAMES[1:7]):
    return [tracker.update(frame) for frame in frames]


def assert_follows(results, boxes=BOXES[1:]):
    assert all(result.ok and 0 < result.confidence <= 1 for result in results)
    np.testing.assert_allclose([result.box for result in results], boxes[: len(results)], atol=5)


@each_tracker
def test_follows_a_moving_target(name):
    assert_follows(run(started(name), FRAMES[1:]))


@pytest.mark.parametrize("name", PRUNED)
def test_follows_without_pruning(name):
    assert_follows(run(started(name, prune=False, particles=100), FRAMES[1:13]))


def test_the_bound_of_l1apg_keeps_its_winner():
    pruned, full = (started("l1apg", prune=prune).update(FRAMES[1]) for prune in (True, False))
    assert pruned.box == full.box


def test_no_tracker_is_another():
    paths = [tuple(result.box for result in run(started(name), FRAMES[1:13])) for name in SURVEY_TRACKERS]
    assert len(set(paths)) == 13


@each_tracker
def test_a_seed_fixes_the_results_and_init_starts_afresh(name):
    tracker = started(name, seed=5)
    first = run(tracker)
    tracker.init(FRAMES[0], BOXES[0])
    assert run(tracker) == first
    assert (run(started(name, seed=6)) == first) == (name == "lsk")  # LSK draws nothing


@each_tracker
def test_an_update_that_fails_at_its_last_read_changes_nothing(name, monkeypatch):
    tracker = started(name)
    run(tracker, FRAMES[1:9])
    twin = pickle.loads(pickle.dumps(tracker))
    for frame in FRAMES[9:15]:  # long enough for every periodic update
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(type(tracker), "_recognise", lambda *_: 1 / 0)
            tracker.update(FRAMES[0])
        assert tracker.update(frame) == twin.update(frame)


@each_tracker
def test_nan_pixels_are_refused_and_change_nothing(name):
    frames = [frame.astype(np.float32) / 255 for frame in FRAMES[:4]]
    tracker, broken = started(name, frames[0]), frames[1].copy()
    broken[55:70, 55:70] = np.nan
    for call in (lambda: tracker.update(broken), lambda: tracker.init(broken, BOXES[5])):
        with pytest.raises(ValueError, match="NaN"):
            call()
    results = run(tracker, frames[1:])
    assert results == run(started(name, frames[0]), frames[1:])
    assert_follows(results)


@each_tracker
def test_a_covered_lens_is_not_ok_and_teaches_nothing(name):
    tracker = started(name)
    results = run(tracker, [np.zeros_like(FRAMES[0])] * 3)
    assert [(result.ok, result.confidence, result.frames_lost) for result in results] == [(0, 0, n) for n in (1, 2, 3)]
    assert run(tracker) == run(started(name))


@each_tracker
def test_a_cut_to_another_scene_is_not_ok(name):
    noise = np.random.default_rng(0).integers(0, 256, FRAMES[0].shape, np.uint8)
    assert started(name).update(noise).status == "lost"


@each_tracker
def test_correct_moves_the_search(name):
    tracker = started(name)
    tracker.correct(FRAMES[20], BOXES[20])
    assert_follows(run(tracker, FRAMES[21:]), BOXES[21:])


@each_tracker
@pytest.mark.parametrize(
    "box", [(9, 9, 1, 1), (9, 9, 1e-200, 1e-200), (-90, 70, 500, 10), (190, -20, 40, 40), (-9e3, -7e3, 2e4, 15e3)]
)
def test_odd_boxes_give_finite_results(name, box):
    for result in run(started(name, box=box, **few(name)), FRAMES[1:12]):
        assert np.isfinite(result.box).all() and min(result.box[2:]) > 0 and 0 <= result.confidence <= 1


@each_tracker
@pytest.mark.parametrize("level", [0, 200])
def test_a_start_on_a_flat_frame_gives_finite_results(name, level):
    for result in run(started(name, np.full_like(FRAMES[0], level), **few(name)), FRAMES[1:17]):
        assert np.isfinite(result.box).all() and 0 <= result.confidence <= 1


def few(name):
    return {} if name in ("ct", "lsk") else {"particles": 3}


@each_tracker
def test_stages_name_methods_that_each_update_calls(name, monkeypatch):
    tracker, called = started(name), set()
    for stage, method in [(stage, getattr(tracker, stage)) for stage in tracker.stages]:
        monkeypatch.setattr(tracker, stage, lambda *args, s=stage, m=method: called.add(s) or m(*args))
    tracker.update(FRAMES[1])
    assert called == set(tracker.stages) != set()


def test_bad_settings_are_named():
    with pytest.raises(TypeError, match="did you mean particles"):
        keepsight.create("asla", particle=10)
    with pytest.raises(ValueError, match="seed must be from 0"):
        keepsight.create("ct", seed=-1)


def test_the_docs_tracker_follows_a_target():
    page = (Path(__file__).parents[2] / "docs" / "sparse.md").read_text(encoding="utf-8")
    (source,) = [block for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "class " in block]
    namespace = {}
    exec(source, namespace)
    frames, boxes = zip(*itertools.islice(scenes.demo(), 8), strict=True)
    tracker = namespace["LocalCone"](seed=1)
    tracker.init(frames[0], boxes[0])
    assert_follows(run(tracker, frames[1:]), boxes[1:])


def test_only_the_sparse_trackers_need_numba():
    script = "import sys; sys.modules['numba'] = None; import keepsight as k; k.create(); print('core'); k.create('l1')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "core" and 'pip install ".[sparse]"' in done.stderr
