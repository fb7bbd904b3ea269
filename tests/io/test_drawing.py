import numpy as np

from keepsight.io.drawing import LOST_COLOUR, annotate, label, target_colour, to_picture
from keepsight.result import Result

FOUND = Result(True, (50, 60, 40, 30), 0.875)
LOST = Result(False, (120, 60, 40, 30), 0.1, status="lost", frames_lost=3)


def test_a_label_has_the_id_the_confidence_and_a_lost_state():
    assert label(2, FOUND) == "#2 0.88"
    assert label(12, LOST) == "#12 0.10 lost"


def test_boxes_are_drawn_on_the_picture_given_and_a_lost_one_is_red():
    frame = np.zeros((120, 240, 3), np.uint8)
    picture = to_picture(frame)
    assert annotate(picture, {1: FOUND, 2: LOST}) is picture
    assert not frame.any()
    assert tuple(picture[89, 70]) == target_colour(1)
    assert tuple(picture[89, 140]) == LOST_COLOUR
    assert not picture[75, 70].any()


def test_the_label_of_a_box_beyond_the_frame_stays_in_view():
    assert annotate(np.zeros((120, 240), np.uint8), {1: Result(False, (-500, -500, 40, 30), 0)}).any()


def test_a_narrow_band_of_16_bit_values_fills_the_picture_despite_a_dead_pixel():
    thermal = np.tile(np.linspace(7000, 7200, 640).astype(np.uint16), (512, 1))
    thermal[0, 0] = 65535
    picture = to_picture(thermal)
    assert (picture.dtype, picture.shape) == (np.uint8, (512, 640, 3))
    assert picture[9, 0, 0] < 5
    assert picture[9, -1, 0] > 250
