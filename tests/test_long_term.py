"""What users rely on over hours: losing and finding the target, and holding still."""

import itertools

import numpy as np
import pytest

import keepsight
from keepsight import scenes
from tests.shots import background, centre, follow, noisy, overlap, shot, sprite, stroll

HD = (1280, 720)
PRESETS = ["default", "fast", "paper"]
SEARCHERS = ["default", "fast"]


def warmed(preset="default", size=(320, 240), seed=0, side=48):
    """A tracker that has followed the target for a while, and the target's last box."""
    tracker, boxes = keepsight.Tracker(preset), stroll(25, side=side)
    assert all(result.ok for result in follow(tracker, (shot(box, size, seed) for box in boxes), boxes[0]))
    return tracker, boxes[-1]


def holds(result, box):
    return result.ok and overlap(result.box, box) > 0.6


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("preset", SEARCHERS)
def test_a_vanished_target_is_reported_and_the_background_is_not_learned(preset, seed):
    tracker, box = warmed(preset, seed=seed)
    random = np.random.default_rng(seed)
    empty = [noisy(shot(None, seed=seed), random) for _ in range(5)]
    results = [tracker.update(frame) for frame in empty * 30]
    assert not any(result.ok for result in results[3:])
    assert max(result.confidence for result in results[10:]) < 0.25
    assert all(overlap(result.box, box) > 0.5 and result.box[2:] == results[3].box[2:] for result in results[3:])
    assert (results[5].status, results[-1].status) == ("occluded", "lost")
    assert results[-1].frames_lost >= len(results) - 3
    back = [tracker.update(shot(box, seed=seed)) for _ in range(3)][-1]
    assert holds(back, box)
    assert (back.status, back.frames_lost) == ("tracking", 0)


@pytest.mark.parametrize("preset", SEARCHERS)
def test_a_target_that_leaves_the_view_is_lost_not_occluded(preset):
    boxes = [(180 + 4 * i, 90, 48, 48) for i in range(50)]
    results = follow(keepsight.Tracker(preset), map(shot, boxes), boxes[0])
    assert all(result.ok for result in results[:22])
    assert {result.status for result in results[38:]} == {"lost"}


@pytest.mark.parametrize("preset", SEARCHERS)
def test_the_demo_target_is_lost_behind_the_pillar_and_found_after_it(preset):
    frames, boxes = zip(*scenes.demo(), strict=True)
    results = follow(keepsight.Tracker(preset), frames, boxes[0])
    hidden = [result for result, (x, _, w, _) in zip(results, boxes[1:], strict=True) if x > 272 and x + w < 390]
    assert hidden
    assert not any(result.ok for result in hidden)
    assert np.mean([r.occlusion for r in hidden]) > 3 * np.mean([r.occlusion for r in results[:50]])
    assert all(map(holds, results[-50:], boxes[-50:]))


@pytest.mark.parametrize(
    ("side", "absence", "returned"),
    [
        (32, 2, (1240, 680, 32, 32)),
        (32, 37, (700, 5, 32, 32)),
        (32, 2000, (10, 600, 32, 32)),
        (32, 11, (900, 400, 46, 46)),
        (46, 20, (1100, 650, 33, 33)),
        (64, 5, (600, 300, 120, 120)),
        (120, 9, (1000, 100, 64, 64)),
    ],
)
def test_a_target_is_found_anywhere_within_15_frames(side, absence, returned):
    tracker, _ = warmed(size=HD, seed=absence % 3, side=side)
    empty, frame = shot(None, HD, absence % 3), shot(returned, HD, absence % 3)
    assert not [tracker.update(empty) for _ in range(absence)][-1].ok or absence < 3
    assert any(holds(tracker.update(frame), returned) for _ in range(15))


@pytest.mark.parametrize("gain", [0.6, 1.3])
def test_a_target_that_comes_back_in_another_light_is_found(gain):
    tracker, _ = warmed()
    returned = (230, 160, 48, 48)
    assert not [tracker.update(shot(None)) for _ in range(10)][-1].ok
    frame = (shot(returned) * gain).clip(0, 255).astype(np.uint8)
    assert any(holds(tracker.update(frame), returned) for _ in range(15))


def test_the_fast_preset_finds_it_too():
    tracker, _ = warmed("fast", HD, side=40)
    returned = (1100, 600, 40, 40)
    frame = shot(returned, HD)
    assert any(holds(tracker.update(frame), returned) for _ in range(40))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_twin_passing_by_does_not_steal_the_box(preset):
    boxes = [(40 + 3 * i, 70, 44, 44) for i in range(70)]
    frames = (shot(box, over=[(sprite(100), (260 - 3 * i, 118, 44, 44))]) for i, box in enumerate(boxes))
    assert all(map(holds, follow(keepsight.Tracker(preset), frames, boxes[0]), boxes[1:]))


@pytest.mark.parametrize("likeness", ["twin", "same colours"])
def test_a_look_alike_does_not_steal_the_box_while_the_target_is_hidden(likeness):
    other = [(sprite(100) if likeness == "twin" else np.rot90(sprite(100), 2), (190, 150, 48, 48))]
    tracker, boxes = keepsight.Tracker(), stroll(25)
    follow(tracker, (shot(box, over=other) for box in boxes), boxes[0])
    hidden = [tracker.update(shot(None, over=other)) for _ in range(30)]
    assert not any(overlap(result.box, other[0][1]) for result in hidden)
    assert holds([tracker.update(shot(boxes[-1], over=other)) for _ in range(4)][-1], boxes[-1])


@pytest.mark.parametrize("sigma", [0, 4])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_covered_lens_is_reported_and_survived(preset, sigma):
    tracker, box = warmed(preset)
    random = np.random.default_rng(0)
    results = [tracker.update(noisy(np.full((240, 320, 3), 2 * sigma, np.uint8), random, sigma)) for _ in range(60)]
    assert not any(result.ok for result in results[2:])
    assert overlap(results[-1].box, box) > 0.5
    assert holds([tracker.update(shot(box)) for _ in range(3)][-1], box)


@pytest.mark.parametrize("preset", PRESETS)
def test_frozen_frames_are_survived(preset):
    boxes = stroll(60)
    boxes[30:30] = [boxes[30]] * 200
    frames = {box: shot(box) for box in set(boxes)}
    assert all(map(holds, follow(keepsight.Tracker(preset), map(frames.get, boxes), boxes[0]), boxes[1:]))


@pytest.mark.parametrize("gain", [0.25, 0.5, 1.9])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_sudden_change_of_exposure_is_survived(preset, gain):
    boxes = stroll(70)
    frames = ((shot(box) * (gain if i > 30 else 1.0)).clip(0, 255).astype(np.uint8) for i, box in enumerate(boxes))
    assert all(map(holds, follow(keepsight.Tracker(preset), frames, boxes[0]), boxes[1:]))


@pytest.mark.parametrize(("seed", "side", "count"), [(0, 48, 10_000), (1, 32, 600), (2, 100, 600)])
def test_a_still_target_neither_shakes_nor_drifts(seed, side, count):
    box, random = (100.3, 70.6, side, side), np.random.default_rng(seed)
    pool = [noisy(shot(box, seed=seed), random) for _ in range(100)]
    results = follow(keepsight.Tracker(), (pool[i] for i in random.integers(100, size=count)), box)
    measured = np.array([[*centre(result.box), *result.box[2:]] for result in results])
    assert all(result.ok for result in results)
    assert measured.std(axis=0).max() < 0.1
    assert abs(measured[-100:].mean(axis=0) - measured[:100].mean(axis=0)).max() < 0.1
    assert abs(measured.mean(axis=0) - [*centre(box), side, side]).max() < 0.5


@pytest.mark.parametrize(("seed", "side"), [(0, 24), (1, 48), (1, 96), (2, 140)])
def test_a_very_slow_pan_is_followed(seed, side):
    box, random = (60, 20, side, side), np.random.default_rng(seed)
    scene = shot(box, (260, 180), seed)
    frames = (noisy(scenes.resized(scene, (0.05 * i, 0, 220, 180), 220, 180), random) for i in range(400))
    results = follow(keepsight.Tracker(), frames, box)
    errors = [centre(result.box) - centre(box) + (0.05 * i, 0) for i, result in enumerate(results, 1)]
    assert np.linalg.norm(errors, axis=1).max() < 0.5


@pytest.mark.parametrize("preset", PRESETS)
def test_size_is_followed(preset):
    sides = np.concatenate([np.geomspace(40, 90, 70), np.geomspace(90, 30, 100)])
    boxes = [(160 - side / 2, 120 - side / 2, side, side) for side in sides]
    results = follow(keepsight.Tracker(preset), map(shot, boxes), boxes[0])
    assert min(overlap(result.box, box) for result, box in zip(results, boxes[1:], strict=True)) > 0.7


def test_a_change_of_shape_is_followed():
    boxes = [(160 - 25 * k, 120 - 25 / k, 50 * k, 50 / k) for k in np.geomspace(1, 1.5, 60)]
    results = follow(keepsight.Tracker(), map(shot, boxes), boxes[0])
    assert overlap(results[-1].box, boxes[-1]) > 0.75  # the first shape would give 0.5, and builds differ by 0.03


def turning_bar(angle, x):
    """A frame with a bar of 70 by 24 pixels, and the upright box round that."""
    frame, (down, across) = background(320, 240, 0) // 4 + 60, np.mgrid[:240, :320] - np.reshape([119.5, x], (2, 1, 1))
    cos, sin = np.cos(angle), np.sin(angle)
    inside = (abs(across * cos + down * sin) < 35) & (abs(down * cos - across * sin) < 12)
    frame[inside] = 30, 40, 200
    width, height = 70 * cos + 24 * sin, 70 * sin + 24 * cos
    return frame, (x + 0.5 - width / 2, 120 - height / 2, width, height)


@pytest.mark.parametrize("preset", SEARCHERS)
def test_the_outline_fits_the_box_to_a_target_that_turns(preset):
    frames, boxes = zip(*(turning_bar(0.3 + 0.03 * i, 100 + 2 * i) for i in range(30)), strict=True)
    fitted, plain = (follow(keepsight.Tracker(preset, outline=on), frames, boxes[0])[-1] for on in (True, False))
    assert fitted.ok
    assert overlap(fitted.box, boxes[-1]) > max(0.7, overlap(plain.box, boxes[-1]) + 0.1)
    kept = follow(keepsight.Tracker(preset, aspect_gain=0), frames, boxes[0])[-1].box
    assert kept[2] / kept[3] == pytest.approx(boxes[0][2] / boxes[0][3])
    fixed = follow(keepsight.Tracker(preset, scale_gain=0, aspect_gain=0), frames, boxes[0])[-1].box
    assert fixed[2:] == pytest.approx(boxes[0][2:])


def test_a_jerky_camera_is_followed():
    scene, random = shot((200, 150, 44, 44), (440, 340)), np.random.default_rng(0)
    corners = np.cumsum([(60, 50), *random.integers(-14, 15, (60, 2))], axis=0).clip(0, 100).tolist()
    boxes = [(200 - x, 150 - y, 44, 44) for x, y in corners]
    results = follow(keepsight.Tracker(), (scene[y : y + 240, x : x + 320] for x, y in corners), boxes[0])
    assert all(map(holds, results, boxes[1:]))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_same_input_gives_the_same_output(preset):
    frames = [*map(shot, stroll(30)), *itertools.repeat(background(320, 240, 0), 10)]
    first, second = keepsight.Tracker(preset), keepsight.Tracker(preset)
    follow(second, frames[::-1], (10, 20, 90, 30))
    assert follow(first, frames, stroll(1)[0]) == follow(second, frames, stroll(1)[0])
