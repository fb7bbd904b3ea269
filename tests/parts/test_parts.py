"""Each part, alone, does what the loop relies on."""

import numpy as np
import pytest

import keepsight
from keepsight import scenes
from keepsight.kernels import native
from keepsight.parts.detector import Detector
from keepsight.parts.geometry import Margins, Target
from keepsight.parts.grip import Grip
from keepsight.parts.halves import Halves
from keepsight.parts.kernel_filter import KernelFilter
from keepsight.parts.linear_filter import LinearFilter
from keepsight.parts.occlusion import OcclusionTest
from keepsight.parts.outline import Outline
from keepsight.parts.scale_filter import ScaleFilter
from keepsight.parts.svm import BudgetedSvm
from tests.shots import background, shot, sprite

PAPER, DEFAULT = keepsight.Tracker("paper").config, keepsight.Config()
TARGET = Target(160, 120, 60, 72)


def view(target, **options):
    return native.Frame(shot(target and target.box, **options))


@pytest.mark.parametrize(("kind", "config"), [(KernelFilter, PAPER), (LinearFilter, DEFAULT)])
def test_a_filter_finds_a_shift_between_cells(kind, config):
    moved = TARGET.at(167.4, 109.2)
    part = kind(config, view(TARGET), TARGET)
    seen = part.locate(view(moved), TARGET)
    assert seen.target.box == pytest.approx(moved.box, abs=1.2)
    assert part.locate(view(None), TARGET).peak < seen.peak


@pytest.mark.parametrize("factor", [0.93, 1.0, 1.05])
@pytest.mark.parametrize(("config", "stretching"), [(PAPER, False), (DEFAULT, False), (DEFAULT, True)])
def test_the_scale_filter_measures_between_levels(config, stretching, factor):
    part = ScaleFilter(config, view(TARGET), TARGET, stretching)
    frame, found = view(TARGET.scaled(factor, 1 / factor if stretching else factor)), 1.0
    for _ in range(5):
        level = part.measure(frame, TARGET.scaled(found, 1 / found if stretching else found)).level
        found *= config.scale_step**level
    assert found == pytest.approx(factor, abs=0.015)


@pytest.mark.parametrize("target", [TARGET, Target(160, 120, 90, 60)])
@pytest.mark.parametrize(("factor", "trend"), [(1.08, 1), (0.92, -1)])
def test_the_halves_tell_growing_from_shrinking(target, factor, trend):
    assert Halves(PAPER, view(target), target).measure(view(target.scaled(factor, factor)), target, 0)[0] == trend


@pytest.mark.parametrize("config", [PAPER, DEFAULT])
def test_occlusion_grows_with_the_share_covered(config):
    test, cover = OcclusionTest(config, view(TARGET), TARGET), background(60, 72, 9, 6)
    covered = [
        test.measure(view(TARGET, over=[(cover, (130, 84 - 72 * (1 - s), 60, 72))]), TARGET) for s in (0, 0.5, 1)
    ]
    assert covered[0] < 0.1 < covered[1] < covered[2] - 0.1


@pytest.mark.parametrize("config", [PAPER, DEFAULT])
@pytest.mark.parametrize("starts_far", [False, True])
def test_fine_texture_is_no_occlusion_even_if_it_only_shows_as_the_target_nears(config, starts_far):
    far, near = (scenes.resized(sprite(1), (0, 0, 96, 96), side, side) / 2 + 64 for side in (60, 1000))
    near += np.random.default_rng(0).normal(0, 45, (1000, 1000, 1))
    covered = background(1000, 1000, 4, 50)
    target, a_little_off = Target(500, 500, 1000, 1000), Target(503, 504, 1000, 1000)
    picture, first = (far, Target(30, 30, 60, 60)) if starts_far else (near, target)
    test = OcclusionTest(config, native.Frame(picture), first)
    for _ in range(3):
        test.study(native.Frame(near), target)()
    clear, hidden = (test.measure(native.Frame(picture), a_little_off) for picture in (near, covered))
    assert clear < 0.2 < 0.4 < hidden


def test_the_printed_occlusion_test_takes_a_blank_for_the_target():
    printed = PAPER.replace(region_side=14, atoms=50, patch_flatness=0, residual_limit=0.04)
    blank = native.Frame(np.full((240, 320), 90, np.uint8))
    assert OcclusionTest(printed, view(TARGET), TARGET).measure(blank, TARGET) == 0
    assert OcclusionTest(PAPER, view(TARGET), TARGET).measure(blank, TARGET) > 0.6


@pytest.mark.parametrize("config", [PAPER, DEFAULT])
def test_the_detector_finds_the_target_unless_told_to_avoid_it(config):
    detector, moved = Detector(config, view(TARGET), TARGET), TARGET.at(230, 70)
    found, score = detector.search(view(moved), TARGET, 20, 20, (), None)
    other, other_score = detector.search(view(moved), TARGET, 20, 20, (moved,), None)
    assert moved.distance_to(found) < 0.15 < 0.4 < moved.distance_to(other)
    assert other_score < score


def test_the_svm_keeps_its_budget_and_what_it_learned_first():
    random, svm = np.random.default_rng(0), BudgetedSvm(40, 100, budget=24, fewest_positives=5, batch=6)
    labels, axes = np.array([1, 1, -1, -1, -1, -1], np.float32), np.eye(40)
    for batch in range(60):
        svm.learn(random.normal(size=(6, 40)) / 4 + 2 * labels[:, None] * axes[batch // 20], labels)
        assert svm.size <= 24
    assert all(sign * (svm.weights @ (2 * sign * axes[k]) + svm.bias) > 0 for sign in (1, -1) for k in range(3))


@pytest.mark.parametrize(("gain", "black"), [(1, 0), (0.7, 20)])
def test_a_grip_closes_on_a_shift_under_a_pixel_whatever_the_exposure(gain, black):
    moved = TARGET.at(160.6, 119.7)
    grip, frame = Grip.take(view(TARGET), TARGET), native.Frame(gain * shot(moved.box).astype(np.float32) + black)
    for _ in range(20):
        grip = grip.followed(frame)
    assert (grip.region.x, grip.region.y) == pytest.approx((moved.x, moved.y), abs=0.1)


def test_a_grip_on_a_blank_picture_stays_put():
    blank = native.Frame(np.full((240, 320), 90, np.uint8))
    region = Grip.take(blank, TARGET).followed(view(TARGET)).region
    assert (region.x, region.y) == pytest.approx((TARGET.x, TARGET.y), abs=1e-3)


def test_the_outline_moves_only_the_edge_that_moved_and_only_of_a_target_that_has_changed():
    def block(right):
        frame = np.full((240, 320, 3), 100, np.uint8)
        frame[84:156, 130:right] = 30, 40, 200
        return native.Frame(frame)

    outline = Outline(DEFAULT, LinearFilter(DEFAULT, block(190), TARGET).colours, block(190), TARGET)
    assert outline.margins(Margins(), outline.glance(block(190), TARGET), 0.1, 1) == Margins()
    for right, moved in ((208, 0.3), (175, -0.25)):
        glance, margins = outline.glance(block(right), TARGET), Margins()
        assert outline.margins(margins, glance, 0.95, 1) == Margins()
        for _ in range(5):
            margins = outline.margins(margins, glance, 0.1, 1)
        assert margins == pytest.approx(Margins(right=moved), abs=0.07)
