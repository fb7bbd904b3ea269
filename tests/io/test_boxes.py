import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsight.io.boxes import otb_row, read_box_file, read_boxes, to_one_based

EXPECTED = [[9, 19.5, 30, 40], [10, 20, 31, 41]]
ABSENT = [np.nan] * 4


@pytest.fixture
def read(tmp_path):
    def read(content, frames=None):
        path = tmp_path / "truth.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_boxes(path, frames)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "10,20.5,30,40\n11,21,31,41",
        "10\t20.5\t30\t40\r\n11 21  31 41\r\n",
        "10,20.5,30,40\r11,21,31,41\r",
        "\ufeff10, 20.5, 30, 40,\n\n11, 21, 31, 41,\n\n\n",
        "10;20.5;30;40\n11;21;31;41\n",
        "10;20,5;30;40\n11;21;31;41\n",
        "10,0\t20,5\t30,0\t40,0\n11,0\t21,0\t31,0\t41,0\n",
        '"10","20,5","30","40"\n"11","21","31","41"\n',
        "1e1,2.05E+01,30,40\n[11, 21, 31, 41]\n",
        "Ground truth of take 2\n,,,\nx,y,w,h\n10,20.5,30,40\n# a remark\n11,21,31,41\n",
        "Größe, in Pixel\n10,20.5,30,40\n11,21,31,41\n".encode("cp1252"),
        "Format: x, y, w, h\n10,20.5,30,40\n11,21,31,41\n",
        "Width (px);Height (px);Left;Top;Label\n30;40;10;20,5;red car\n31;41;11;21;red car\n",
        "frame,x,y,w,h,note\n1,10,20.5,30,40,red car\n2,11,21,31,41,\n",
        ",x,y,w,h\n0,10,20.5,30,40\n1,11,21,31,41\n",
        "xmin,ymin,xmax,ymax\n10,20.5,40,60.5\n11,21,42,62\n",
        "10,40,25,20.5,40,40,25,60.5\n11,21,31,41\n",
        "frame,id,x,y,w,h,ok,confidence\n0,1,9,19.5,30,40,1,1.0\n1,1,10,20,31,41,1,0.9\n",
    ],
)
def test_every_spelling_gives_the_same_zero_based_boxes(read, text):
    np.testing.assert_array_equal(read(text), EXPECTED)


@pytest.mark.parametrize("row", ["NaN,NaN,NaN,NaN", "0,0,0,0", "1,1,0,0", "-1,-1,-1,-1", ",,,", "#N/A,#N/A,#N/A,#N/A"])
def test_an_absent_target_is_nan(read, row):
    np.testing.assert_array_equal(read(f"10,20.5,30,40\n{row}\n11,21,31,41\n"), [EXPECTED[0], ABSENT, EXPECTED[1]])


def test_the_frame_count_tells_an_empty_spreadsheet_row_from_an_absent_target(read):
    text = "10,20.5,30,40\n,,,\n11,21,31,41\n"
    np.testing.assert_array_equal(read(text, 2), EXPECTED)
    np.testing.assert_array_equal(read(text, 3), [EXPECTED[0], ABSENT, EXPECTED[1]])
    np.testing.assert_array_equal(read(text + ",,,\n,,,\n", 3), [EXPECTED[0], ABSENT, EXPECTED[1]])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1,2,3,4\n\n1,2,3\n", 3, "found 3"),
        ("1,2,3,4\n1,2,3,4,5\n", 2, "found 5"),
        ("l0,20,30,40\n1,2,3,4\n", 1, "'l0'"),
        ("1,2,3,4\nthe end\n", 2, "'the'"),
        ("1,2,3,4\n1,nan,3,4\n", 2, "missing"),
        ("1,2,3,4\n1,2,inf,4\n", 2, "'inf'"),
        ("1,2,3,4\n2\n", 2, "found 1"),
        ("10,5 20,5 30,5 40,5\n", 1, "decimal marks or separators"),
        ("1;2;3;4\n1,234;2;3;4\n", 2, "thousands"),
        ("cx,cy,w,h\n1,2,3,4\n", 1, "top left corner"),
        ("frame,x,y,w,h\n1,1,2,3,4\n3,1,2,3,4\n", 3, "frame 3 follows frame 1"),
        ("x,y,w,h\n1,2,3,4,5\n", 2, "header has 4 columns"),
        ("0.1,0.2,0.3,0.4\n", 1, "fractions"),
        ("1,2,3,4\n".encode("utf-16"), 1, "UTF-8"),
    ],
)
def test_a_row_that_cannot_be_read_is_named(read, text, line, cause):
    with pytest.raises(ValueError, match=rf"truth\.txt, line {line}: .*{cause}"):
        read(text)


def test_rows_that_do_not_match_the_frames_are_named(read):
    text = "x,y,w,h\n1,2,3,4\n\n1,2,3,4\n1,2,3,4\n"
    with pytest.raises(ValueError, match=r"line 4: this row has no frame \(3 rows for 1 frames\)"):
        read(text, 1)
    with pytest.raises(ValueError, match=r"line 5: the file ends here \(3 rows for 4 frames\)"):
        read(text, 4)


def test_a_file_without_rows_is_refused(read):
    with pytest.raises(ValueError, match="has no boxes"):
        read("x,y,w,h\n\n")


def test_vots_marks_are_read_on_request(tmp_path):
    (tmp_path / "run.txt").write_text("1\n1,2,3,4\n2\n0\n")
    assert read_box_file(tmp_path / "run.txt", allow_marks=True).marks.tolist() == [1, -1, 2, 0]


@given(box=st.tuples(*[st.floats(-500, 5000)] * 2, *[st.floats(1, 5000)] * 2))
def test_a_written_row_reads_back(tmp_path_factory, box):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_text(otb_row(box))
    np.testing.assert_allclose(read_boxes(path), [box], atol=1e-3)


def test_only_the_corner_is_one_based():
    assert to_one_based((0, 9, 100, 20)).tolist() == [1, 10, 100, 20]
    assert otb_row((-1, 9.25, 100, 20)) == "0,10.25,100,20"


def test_files_as_they_are_distributed(shared):
    empty_rows, mixed, polygons = (
        read_boxes(shared / "formats" / f"{name}.txt")
        for name in ("otb-empty-rows", "otb-mixed-separators", "vot-polygons")
    )
    assert np.flatnonzero(np.isnan(empty_rows[:, 0])).tolist() == [697]
    np.testing.assert_array_equal(mixed, read_boxes(shared / "sequences/BlurCar1/groundtruth_rect.txt"))
    np.testing.assert_allclose(polygons, read_boxes(shared / "sequences/vot_book/groundtruth_rect.txt"), atol=0.011)
