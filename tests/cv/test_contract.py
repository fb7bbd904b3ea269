"""Each test puts the same calls to OpenCV and to keepsight.cv."""

import pickle
from operator import attrgetter

import cv2
import numpy as np
import pytest

import keepsight.cv
from tests.footage import scene, texture, true_box

pytestmark = pytest.mark.skipif(not hasattr(cv2, "legacy"), reason="needs OpenCV's contrib wheel")

FRAMES = list(scene(6))
SPELLINGS = [
    *(f"Tracker{name}{make}" for name in ("KCF", "CSRT", "MIL") for make in ("_create", ".create")),
    *(f"legacy.Tracker{name}{make}" for name in ("KCF", "CSRT", "MOSSE", "MIL") for make in ("_create", ".create")),
    "legacy_TrackerMedianFlow.create",
]


def pair(spelling):
    return [attrgetter(spelling)(module)() for module in (cv2, keepsight.cv)]


def types(value):
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape
    return tuple(map(types, value)) if type(value) is tuple else type(value)


def assert_alike(theirs, ours, pixels=8):
    assert types(ours) == types(theirs)
    assert ours[0] == theirs[0]
    assert np.allclose(ours[1], theirs[1], atol=pixels)


def test_every_tracker_name_of_opencvs_is_here():
    for theirs, ours in ((cv2, keepsight.cv), (cv2.legacy, keepsight.cv.legacy)):
        names = {name for name in dir(theirs) if name.startswith(("Tracker", "TRACKER", "MultiTracker", "legacy_"))}
        assert len(names) > 10
        assert {name for name in names if "GOTURN" not in name} <= set(dir(ours))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_init_and_update_return_the_same_types_and_about_the_same_box(spelling):
    theirs, ours = pair(spelling)
    arguments = {"image": FRAMES[0], "boundingBox": true_box(0)}
    assert ours.init(**arguments) is theirs.init(**arguments)
    for frame in FRAMES[1:3]:
        assert_alike(theirs.update(image=frame), ours.update(image=frame), 60 if "MIL" in spelling else 8)  # it wanders


@pytest.mark.parametrize("spelling", ["TrackerKCF_create", "legacy.TrackerKCF_create", "legacy.TrackerMOSSE_create"])
@pytest.mark.parametrize("frame", [None, np.zeros_like(FRAMES[0])], ids=["end of the video", "covered lens"])
def test_failure_is_the_same_value(spelling, frame):
    answers = []
    for tracker in pair(spelling):
        tracker.init(FRAMES[0], true_box(0))
        tracker.update(FRAMES[1])
        answers.append([tracker.update(frame) for _ in range(5)][-1])
    assert repr(answers[1]) == repr(answers[0])
    assert not answers[1][0]


def test_a_legacy_tracker_without_a_start_fails_quietly():
    theirs, ours = ((tracker.init(None, true_box(0)), tracker.update(FRAMES[0])) for tracker in pair(SPELLINGS[6]))
    assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("module", [cv2, keepsight.cv])
def test_a_cancelled_selection_raises_the_modules_error(module):
    with pytest.raises(module.error):
        module.TrackerCSRT_create().init(FRAMES[0], (0, 0, 0, 0))


@pytest.mark.parametrize("spelling", ["TrackerKCF_create", "legacy.TrackerKCF_create"])
def test_kcf_keeps_its_box_inside_the_frame(spelling):
    view = texture((240, 400), 3)
    for tracker in pair(spelling):
        tracker.init(view[:, :320].copy(), (10, 80, 60, 60))
        ok, box = [tracker.update(view[:, shift : shift + 320].copy()) for shift in range(2, 22, 2)][-1]
        assert (ok, box[0]) == (True, 0)
        assert box[2] == pytest.approx(50, abs=5)


@pytest.mark.parametrize(
    ("name", "files"), [("Nano", {"backbone": "*backbone*", "neckhead": "*head*"}), ("Vit", {"net": "*vit*"})]
)
def test_the_network_trackers(shared, name, files):
    models = {field: str(next((shared / "peers" / "models").glob(pattern))) for field, pattern in files.items()}

    def script(module):
        parameters = getattr(module, f"Tracker{name}_Params")()
        for field, path in models.items():
            setattr(parameters, field, path)
        tracker = getattr(module, f"Tracker{name}_create")(parameters)
        assert tracker.init(FRAMES[0], true_box(0)) is None
        return tracker.update(FRAMES[1]), tracker.getTrackingScore()

    with pytest.warns(UserWarning, match="will be ignored"):
        (theirs, their_score), (ours, our_score) = script(cv2), script(keepsight.cv)
    assert_alike(theirs, ours)
    assert type(our_score) is type(their_score)


def test_multitracker():
    def script(module):
        multi = module.legacy.MultiTracker_create()
        yield multi.update(FRAMES[0])
        for target in (0, 1):
            yield multi.add(module.legacy.TrackerKCF_create(), FRAMES[0], true_box(0, target)), multi.getObjects()
        yield multi.update(FRAMES[1])
        multi.clear()
        yield True, multi.getObjects()
        half_covered = FRAMES[2].copy()
        half_covered[:120] = 0
        yield [multi.update(half_covered) for _ in range(5)][-1]
        yield multi.update(None)

    for theirs, ours in zip(script(cv2), script(keepsight.cv), strict=True):
        assert_alike(theirs, ours)


@pytest.mark.parametrize("name", ["KCF", "CSRT", "MIL", "Nano", "Vit", "DaSiamRPN", "MOSSE"])
def test_beyond_opencv_no_models_a_real_score_a_second_init_and_pickling(name):
    tracker = getattr(keepsight.cv, f"Tracker{name}_create")()
    assert tracker.getTrackingScore() == -1
    tracker.init(FRAMES[0], true_box(0, target=0))
    tracker.init(FRAMES[0], np.array(true_box(0, target=1), float))
    tracker = pickle.loads(pickle.dumps(tracker))
    assert tracker.update(FRAMES[1])[1] == pytest.approx(true_box(1, target=1), abs=3)
    in_view = tracker.getTrackingScore()
    tracker.update(np.zeros_like(FRAMES[0]))
    assert 0 <= tracker.getTrackingScore() < in_view <= 1
