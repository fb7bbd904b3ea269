import dataclasses
import warnings

import cv2
import pytest

import keepsight.cv
from tests.footage import scene, true_box

NAMES = ["KCF", "CSRT", "MIL", "Nano", "Vit", "DaSiamRPN"]

pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.skipif(not hasattr(cv2, "legacy"), reason="needs OpenCV's contrib wheel"),
]


def answers(name, module=keepsight.cv, **changes):
    parameters = getattr(module, f"Tracker{name}_Params")()
    for field, value in changes.items():
        setattr(parameters, field, value)
    tracker = getattr(keepsight.cv, f"Tracker{name}").create(parameters)
    first, *rest = scene(36)  # past the first frames, which are learned faster than any rate says
    tracker.init(first, true_box(0))
    pairs = [tracker.update(frame) for frame in rest[:-1]]
    return pairs[-1], tracker._tracker.update(rest[-1])  # unrounded and with its confidence, to show a small effect


def nudged(value):
    if isinstance(value, bool):
        return not value
    return value + 2 if isinstance(value, int) else 1.1 * value if isinstance(value, float) else value * 2


@pytest.mark.parametrize("name", NAMES)
def test_the_fields_and_defaults_are_opencvs(name):
    theirs = getattr(cv2, f"Tracker{name}_Params")()
    ours = dataclasses.asdict(getattr(keepsight.cv, f"Tracker{name}").Params())
    for field in [field for field in dir(theirs) if not field.startswith("_")]:  # older versions have fewer
        value = ours[field]
        assert type(getattr(theirs, field)) is type(value)
        assert getattr(theirs, field) == (value if isinstance(value, str) else pytest.approx(value))


@pytest.mark.parametrize("module", [cv2, keepsight.cv])
def test_a_misspelt_field_is_refused(module):
    with pytest.raises(AttributeError, match="detect_threshold"):
        module.TrackerKCF_Params().detect_threshold = 0.3


@pytest.mark.parametrize("name", NAMES)
def test_every_field_either_acts_or_warns(name):
    unchanged = answers(name, cv2)
    for field in dataclasses.fields(getattr(keepsight.cv, f"Tracker{name}_Params")):
        value = 1.01 if "thresh" in field.name else nudged(field.default)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            acted = answers(name, **{field.name: value}) != unchanged
        assert [field.name in str(warning.message) for warning in caught] == ([] if acted else [True]), field.name
        assert all(warning.filename == __file__ for warning in caught)


def test_opencvs_own_params_object_serves():
    assert answers("KCF", cv2, detect_thresh=1.01)[0] == (False, (0, 0, 0, 0))


def test_a_value_outside_our_range_warns_and_the_script_runs_on():
    with pytest.warns(UserWarning, match="number_of_scales will be ignored: scale_levels must be"):
        assert answers("CSRT", number_of_scales=1) == answers("CSRT")


def test_another_trackers_params_are_refused():
    for parameters in (keepsight.cv.TrackerKCF_Params(), cv2.TrackerKCF_Params(), {"padding": 2}):
        with pytest.raises(TypeError, match="TrackerCSRT_Params"):
            keepsight.cv.TrackerCSRT_create(parameters)


def test_loaded_networks_and_masks_are_taken_with_a_warning():
    network, frames = cv2.dnn.Net(), list(scene(2))
    with pytest.warns(UserWarning, match="networks will be ignored"):
        keepsight.cv.TrackerNano.create(network, network)
    with pytest.warns(UserWarning, match="mask will be ignored"):
        keepsight.cv.TrackerCSRT.create().setInitialMask(frames[0][..., 0])
    with pytest.warns(UserWarning, match="network will be ignored"):
        tracker = keepsight.cv.TrackerVit.create(network, tracking_score_threshold=1.01)
    tracker.init(frames[0], true_box(0))
    assert not tracker.update(frames[1])[0]
