import json
import os
import shutil
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from keepsight.io.boxes import read_boxes
from keepsight.io.drawing import LOST_COLOUR, target_colour
from tests.cli.commands import assert_on_target, box, rows, track
from tests.footage import box_text, read_video, scene, true_box, write_images, write_truth, write_video

BOX = ["--box", box_text()]
BOTH = [*BOX, "--box", box_text(target=1)]


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "мой клип 猫.mp4", scene(20), fps=12.5)


@pytest.fixture(scope="module")
def covered(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "covered.avi", scene(20, blank=range(10, 20)))


def test_csv_has_a_zero_based_row_for_each_frame_and_target(clip, capsys):
    assert track(clip, *BOTH) == 0
    text = capsys.readouterr().out
    assert text.splitlines()[:2] == ["frame,id,x,y,w,h,ok,confidence", "0,1,30.000,30.000,48.000,40.000,1,1.000"]
    assert [(row["frame"], row["id"]) for row in rows(text)] == [(n, target) for n in range(20) for target in (1, 2)]
    assert_on_target(rows(text))


def test_the_formats_agree(clip, tmp_path):
    for words in (["a.csv"], ["a.jsonl"], ["otb.txt", "--format", "otb"], ["mot.txt", "--format", "mot"]):
        assert track(clip, *BOX, "--out", *words) == 0
    boxes = np.array([box(row) for row in rows((tmp_path / "a.csv").read_text())])
    objects = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert np.allclose([box(row) for row in objects], boxes, atol=0.002)
    assert [objects[-1][key] for key in ("frame", "id", "ok", "status")] == [19, 1, True, "tracking"]
    assert np.allclose(np.loadtxt("otb.txt", delimiter=",") - boxes, [1, 1, 0, 0], atol=0.002)
    assert np.allclose(read_boxes("otb.txt"), read_boxes("a.csv"), atol=0.002)
    mot = np.loadtxt("mot.txt", delimiter=",")
    assert np.allclose(mot[:, 2:6] - boxes, [1, 1, 0, 0], atol=0.002)
    assert mot[:, [0, 1, 7, 8, 9]].tolist() == [[frame, 1, -1, -1, -1] for frame in range(1, 21)]


def test_a_lost_target_is_flagged_in_csv_left_out_of_mot_and_red_in_the_video(covered, tmp_path):
    assert track(covered, *BOX, "--out", "a.csv", "--video", "a.avi") == track(covered, *BOX, "--out", "a.mot") == 0
    table = rows((tmp_path / "a.csv").read_text())
    assert (table[9]["ok"], table[19]["ok"]) == (1, 0)
    assert np.loadtxt("a.mot", delimiter=",")[:, 0].tolist() == [row["frame"] + 1 for row in table if row["ok"]]
    pictures, _ = read_video("a.avi")

    def shows(frame, colour):
        return (np.abs(pictures[frame].astype(int) - colour).max(axis=2) < 30).sum() > 300

    assert (shows(9, target_colour(1)), shows(9, LOST_COLOUR)) == (True, False)
    assert (shows(19, target_colour(1)), shows(19, LOST_COLOUR)) == (False, True)


@pytest.mark.parametrize(("words", "fps"), [([], 12.5), (["--fps", "50"], 50)])
def test_the_video_has_every_frame_at_the_sources_rate(clip, words, fps):
    assert track(clip, *BOX, "--video", "итог 1.mp4", *words) == 0
    pictures, rate = read_video("итог 1.mp4")
    assert (len(pictures), rate) == (20, fps)


def test_start_and_end_keep_the_sources_frame_numbers(clip, capsys):
    assert track(clip, "--box", box_text(8), "--start", 8, "--end", 12) == 0
    table = rows(capsys.readouterr().out)
    assert [row["frame"] for row in table] == [8, 9, 10, 11, 12]
    assert_on_target(table)


@pytest.mark.parametrize("source", ["folder", "pattern", "numbered", "expanded by the shell"])
def test_images(tmp_path, capsys, source):
    folder = write_images(tmp_path / "图 片", scene(12))
    words = {"folder": [folder], "pattern": [folder / "*.png"], "numbered": [folder / "%d.png"]}
    assert track(*words.get(source, sorted(folder.iterdir())), *BOX) == 0
    table = rows(capsys.readouterr().out)
    assert len(table) == 12
    assert_on_target(table)


def test_thermal_images_are_tracked_and_drawn(tmp_path, capsys):
    write_images(tmp_path / "ir", (frame[..., 1].astype(np.uint16) + 7000 for frame in scene(10)), "{}.tiff")
    assert track("ir", *BOX, "--video", "ir.mp4") == 0
    assert_on_target(rows(capsys.readouterr().out))
    assert read_video("ir.mp4")[0][5][100:].std() > 10


@pytest.mark.parametrize("start", [0, 4])
def test_a_data_set_folder_gives_its_targets(tmp_path, capsys, start):
    write_images(tmp_path / "Pair" / "img", scene(8), "{:04}.jpg")
    for target in (0, 1):
        write_truth(tmp_path / "Pair" / f"groundtruth_rect.{target + 1}.txt", 8, target)
    assert track("Pair", "--start", start) == 0
    table = rows(capsys.readouterr().out)
    assert [box(row) for row in table[:2]] == [true_box(start, 0), true_box(start, 1)]
    assert len(table) == 2 * (8 - start)


def test_a_box_overrides_the_truth(clip, tmp_path, capsys):
    shutil.copy(clip, "video.mp4")
    write_truth(tmp_path / "groundtruth_rect.txt", 20)
    assert track(".", "--box", box_text(target=1), "--end", 0) == 0
    assert [box(row) for row in rows(capsys.readouterr().out)] == [true_box(0, 1)]


@pytest.mark.parametrize("text", ["-5,30,48.5,40", "(-5, 30, 48.5, 40)", "-5 30 48.5 40", "-5\t30\t48.5\t40\r"])
def test_boxes_as_people_type_them(clip, capsys, text):
    assert track(clip, "--box", text, "--end", 0) == 0
    assert box(rows(capsys.readouterr().out)[0]) == (-5, 30, 48.5, 40)


def test_a_camera_is_opened_by_its_index_and_missed_when_unplugged(monkeypatch, capsys):
    frames, opened = scene(6), []
    camera = SimpleNamespace(
        isOpened=lambda: True,
        get=lambda _: -1,
        set=lambda *_: False,
        read=lambda: (None, next(frames, None)),
        release=lambda: opened.append("released"),
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: opened.append(index) or camera)
    assert track(2, *BOX) == 1
    out, err = capsys.readouterr()
    assert opened == [2, "released"]
    assert len(rows(out)) == 6
    assert "camera 2 stopped after 6 frames" in err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no colons in names")
def test_a_name_with_a_time_in_it_is_not_a_protocol(clip):
    shutil.copy(clip, "cam-12:30.mp4")
    assert track("cam-12:30.mp4", *BOX, "--video", "out-12:30.mp4") == 0


@pytest.mark.parametrize(("option", "name"), [("--out", "old.csv"), ("--video", "old.mp4")])
def test_a_file_is_replaced_only_when_asked_and_only_by_a_run_that_starts(clip, tmp_path, capsys, option, name):
    (tmp_path / name).write_bytes(b"precious")
    assert track(clip, *BOX, option, name) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert track(clip, "--box", "900,900,9,9", option, name, "--overwrite") == 1
    assert (tmp_path / name).read_bytes() == b"precious"
    assert track(clip, *BOX, option, name, "--overwrite") == 0
    assert (tmp_path / name).stat().st_size > 500


def test_an_input_is_never_replaced(clip, tmp_path, capsys):
    shutil.copy(clip, "video.mp4")
    os.link("video.mp4", tmp_path / ".alias.mp4")
    write_truth(tmp_path / "groundtruth_rect.txt", 20)
    write_images(tmp_path / "stills", scene(2))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for words in (
        ["video.mp4", "--video", tmp_path / "video.mp4"],
        ["video.mp4", "--video", ".alias.mp4"],
        [".", "--out", "groundtruth_rect.txt"],
        ["stills", "--out", "stills/2.png"],
    ):
        assert track(*words, *BOX, "--overwrite") == 1
        assert "is an input" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "nowhere/a.csv"], "there is no folder nowhere"),
        (["--out", "."], "is a folder"),
        (["--out", "a.mp4"], "use --video a.mp4"),
        (["--video", "a.gif"], "must end in one of .mp4"),
        (["--start", "20", "--out", "a.csv"], "ends before --start 20"),
        (["--start", "5", "--end", "4"], "--end 4 is before --start 5"),
        (["--box", "1,1,9,9", "--format", "otb", "--out", "a.txt"], "holds one target"),
        (["--tracker", "defualt"], "defualt"),
        (["--box", "nan,1,9,9", "--out", "a.csv"], "box"),
        (["second.mp4"], "quote a path that has spaces"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(clip, tmp_path, capsys, words, message):
    assert track(clip, *words, *BOX) == 1
    out, err = capsys.readouterr()
    assert message in err
    assert not out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words",
    [["--box", "1,2,3"], ["--box", "1,5;2,5;30;40"], ["--box", ".2,.2,.1,.3"], ["--start", "-1"], ["--fps", "0"]],
)
def test_a_malformed_argument_is_named(clip, capsys, words):
    with pytest.raises(SystemExit, match="2"):
        track(clip, *words)
    assert f"argument {words[0]}: expected" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_box_or_a_screen_it_asks_for_a_box(clip, monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert track(clip) == 1
    assert "give --box X,Y,W,H" in capsys.readouterr().err


def test_a_headless_wheel_is_to_be_uninstalled_before_the_gui_one(clip, monkeypatch, capsys):
    if "NONE" not in cv2.getBuildInformation().split("GUI:")[1].splitlines()[0]:
        pytest.skip("this OpenCV has windows")
    monkeypatch.setenv("DISPLAY", "never-opened")
    assert track(clip, *BOX, "--show") == 1
    uninstall, install = capsys.readouterr().err.splitlines()
    assert "pip uninstall opencv-" in uninstall
    assert uninstall.endswith("-headless")
    assert install.endswith('pip install ".[gui]"')


def test_drawing_a_video_leaves_the_boxes_as_they_are(clip, capsys):
    assert track(clip, *BOTH) == 0
    plain = capsys.readouterr().out
    assert track(clip, *BOTH, "--video", "drawn.mp4") == 0
    assert capsys.readouterr().out == plain


@pytest.mark.parametrize(("cores", "alone", "beside_encoder"), [(1, 3, 1), (4, 6, 3), (64, 16, 16)])
def test_the_decoder_leaves_a_core_to_the_encoder(clip, monkeypatch, cores, alone, beside_encoder):
    capture = Mock(wraps=cv2.VideoCapture)
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    monkeypatch.setattr(cv2, "getNumberOfCPUs", lambda: cores)
    assert track(clip, *BOX) == track(clip, *BOX, "--video", "drawn.mp4") == 0
    options = [call.args[2] for call in capture.call_args_list[:2]]
    assert options == [[cv2.CAP_PROP_N_THREADS, threads] for threads in (alone, beside_encoder)]
