import json
from importlib import resources

import numpy as np
import pytest

from keepsight.io.datasets import benchmarks, find_sequences, select, sequences_in
from tests.evaluation.footage import index_of, rows, true_box, write_images, write_lines, write_sequence, write_video


def by_name(root):
    return {sequence.name: sequence for sequence in find_sequences(root)}


def assert_aligned(sequence, indices):
    """Each row of truth comes with the frame that it describes."""
    clip = sequence.load()
    assert [index_of(frame) for frame in clip.frames()] == list(indices)
    np.testing.assert_array_equal(clip.truth, [true_box(index) for index in indices])


def test_otb_folders_with_two_targets(tmp_path):
    for name, first in (("Jogging", rows(range(4))), ("Human4", [])):
        write_images(tmp_path / name / "img", 4)
        write_lines(tmp_path / name / "groundtruth_rect.1.txt", first)
        write_lines(tmp_path / name / "groundtruth_rect.2.txt", rows(range(4)))
    found = by_name(tmp_path)
    assert {name: (sequence.aliases[0], sequence.dataset) for name, sequence in found.items()} == {
        "Human4-2": ("Human4", "OTB-100"),
        "Jogging-1": ("Jogging.1", "OTB-2013"),
        "Jogging-2": ("Jogging.2", "OTB-2013"),
    }
    assert_aligned(found["Human4-2"], range(4))
    assert found["Jogging-2"].attributes == ("OCC", "DEF", "OPR")


@pytest.mark.parametrize(
    ("name", "images", "annotated", "scored"),
    [
        ("David", 770, range(299, 770), range(299, 770)),
        ("David", 9, range(9), range(9)),
        ("Football1", 81, range(74), range(74)),
        ("Tiger1", 12, range(12), range(5, 12)),
    ],
)
def test_otbs_special_sequences(tmp_path, name, images, annotated, scored):
    write_images(tmp_path / name / "img", images)
    write_lines(tmp_path / name / "groundtruth_rect.txt", rows(annotated))
    (sequence,) = sequences_in(tmp_path / name)
    assert_aligned(sequence, scored)
    assert sequence.first_box() == true_box(annotated[0])


@pytest.mark.parametrize("images", [".", "color"])
def test_vot(tmp_path, images):
    write_images(tmp_path / "ball" / images, 3, digits=8)
    write_lines(tmp_path / "ball/groundtruth.txt", [*rows([0]), "12,31,36,31,36,55,12,55", *rows([2])])
    write_lines(tmp_path / "ball/occlusion.tag", [0, 1])
    write_lines(tmp_path / "list.txt", ["ball"])
    (sequence,) = find_sequences(tmp_path)
    assert_aligned(sequence, range(3))
    assert sequence.dataset == "VOT"
    assert sequence.load().tags["occlusion"].tolist() == [False, True, False]


def test_lasot(tmp_path):
    folder = tmp_path / "cat" / "cat-1"
    write_images(folder / "img", 5, digits=8)
    write_lines(folder / "groundtruth.txt", [*rows(range(4)), "1,1,0,0"])
    write_lines(folder / "full_occlusion.txt", ["0,1,0,0,0"])
    write_lines(folder / "out_of_view.txt", ["0,0,0,1,0"])
    write_lines(folder / "nlp.txt", ["a cat"])
    (sequence,) = find_sequences(tmp_path)
    assert (sequence.name, sequence.dataset) == ("cat-1", "LaSOT")
    assert np.isnan(sequence.load().truth[:, 0]).tolist() == [False, True, False, True, True]


def test_got10k(tmp_path):
    for name, count in (("val/GOT-10k_Val_000001", 3), ("test/GOT-10k_Test_000001", 1)):
        write_images(tmp_path / name, 3, digits=8)
        write_lines(tmp_path / name / "groundtruth.txt", rows(range(count)))
    write_lines(tmp_path / "val/GOT-10k_Val_000001/absence.label", [0, 0, 1])
    write_lines(tmp_path / "val/GOT-10k_Val_000001/cover.label", [8, 7, 0])
    test, validation = (sequence.load() for sequence in find_sequences(tmp_path))
    assert (len(test), test.first_box_only, validation.first_box_only) == (3, True, False)
    assert np.isnan(validation.truth[:, 0]).tolist() == [False, False, True]


def test_uav123(tmp_path):
    write_images(tmp_path / "data_seq/UAV123_10fps/car16", 665, digits=6)
    write_images(tmp_path / "data_seq/UAV123_10fps/car1_s", 3, digits=6)
    annotations = tmp_path / "anno/UAV123_10fps"
    write_lines(annotations / "car16_2.txt", rows(range(138, 665)))
    write_lines(annotations / "car1_s.txt", [*rows(range(2)), "NaN,NaN,NaN,NaN"])
    write_lines(annotations / "att/car16_2.txt", ["1,0,0,0,0,1,0,0,0,0,0,1"])
    found = by_name(tmp_path)
    assert_aligned(found["car16_2"], range(138, 665))
    assert found["car16_2"].attributes == ("SV", "POC", "SOB")
    assert np.isnan(found["car1_s"].load().truth[2]).all()
    assert by_name(annotations) == found


def test_uav123s_own_list_of_ranges_comes_first(tmp_path):
    write_images(tmp_path / "data_seq/UAV123/bird1", 6, digits=6)
    write_lines(tmp_path / "anno/UAV123/bird1_2.txt", rows(range(2, 5)))
    write_lines(tmp_path / "anno/UAV20L/bird1.txt", rows(range(6)))
    write_lines(tmp_path / "configSeqs.m", ["struct('name','bird1_2','path','x','startFrame',3,'endFrame',5,'nz',6)"])
    (sequence,) = find_sequences(tmp_path)
    assert_aligned(sequence, range(2, 5))
    assert list(by_name(tmp_path / "anno/UAV20L")) == ["bird1"]


def test_uav123s_ranges_are_got10ks():
    listed = json.loads((resources.files("got10k") / "datasets/uav123.json").read_text())["UAV123"]
    parts = {name: (at["start_frame"], at["end_frame"]) for name, at in listed.items() if at["folder_name"] != name}
    assert len(parts) == 51
    assert {name: benchmarks.uav_range(name, False) for name in parts} == parts


def test_tc128(tmp_path):
    write_images(tmp_path / "David/img", 8)
    write_lines(tmp_path / "David/David_gt.txt", rows(range(2, 6)))
    write_lines(tmp_path / "David/David_frames.txt", ["3,6"])
    write_lines(tmp_path / "David/David_att.txt", ["SV", "IPR"])
    (sequence,) = find_sequences(tmp_path)
    assert_aligned(sequence, range(2, 6))
    assert (sequence.dataset, sequence.attributes) == ("TC-128", ("SV", "IPR"))


def test_videos_with_box_files(tmp_path):
    for video, truth in [
        ("one/video.avi", "one/groundtruth_rect.txt"),
        ("two/take.avi", "two/boxes.csv"),
        ("flat/a.avi", "flat/a.txt"),
        ("flat/b.avi", "flat/b.csv"),
    ]:
        write_video(tmp_path / video, 4)
        write_lines(tmp_path / truth, rows(range(4)))
    write_video(tmp_path / "preview.avi", 2)
    write_lines(tmp_path / "readme.txt", ["Not boxes"])
    found = by_name(tmp_path)
    assert {name: len(list(sequence.load().frames())) for name, sequence in found.items()} == dict.fromkeys(
        ["a", "b", "one", "two"], 4
    )


@pytest.mark.parametrize("truth", ["gate.txt", "gate_gt.txt"])
def test_a_video_beside_folders_of_sequences_goes_by_its_own_name(tmp_path, truth):
    write_video(tmp_path / "gate.avi", 2)
    write_lines(tmp_path / truth, rows(range(2)))
    write_sequence(tmp_path / "yard", 2)
    assert list(by_name(tmp_path)) == ["gate", "yard"]


def test_broken_sequences_are_found_and_say_why(tmp_path):
    write_images(tmp_path / "bare/img", 2)
    write_lines(tmp_path / "blind/groundtruth.txt", rows(range(2)))
    write_video(tmp_path / "long/video.avi", 3)
    write_lines(tmp_path / "long/groundtruth.txt", rows(range(5)))
    write_lines(write_sequence(tmp_path / "twice", 2) / "groundtruth.txt", rows(range(2)))
    write_lines(write_sequence(tmp_path / "one-row", 3) / "groundtruth_rect.txt", rows([0]))
    causes = {
        "bare": "has no box file",
        "blind": "no video and no images",
        "long": r"groundtruth\.txt, line 4: this row has no frame",
        "twice": "cannot tell which box file",
        "one-row": "1 rows for 3 frames",
    }
    found = by_name(tmp_path)
    assert set(found) == set(causes)
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            found[name].load()


def test_a_folder_without_sequences_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no sequences"):
        find_sequences(tmp_path)
    with pytest.raises(FileNotFoundError):
        find_sequences(tmp_path / "missing")


def test_equal_names_are_told_apart(tmp_path):
    for folder in ("day/car", "night/car", "night/bus"):
        write_sequence(tmp_path / folder, 2)
    assert set(by_name(tmp_path)) == {"day-car", "night-car", "bus"}


def test_the_index_and_selection(tmp_path):
    for name in ("Car4", "Biker", "mine"):
        write_sequence(tmp_path / name, 2)
    write_lines(tmp_path / "INDEX.tsv", ["\ufeffName\tDataset\tAttributes\r", "mine\tyard\tnight, rain\r", ""])
    found = find_sequences(tmp_path)
    assert by_name(tmp_path / "mine")["mine"].attributes == ("night", "rain")

    def names(*args, **kwargs):
        return [sequence.name for sequence in select(found, *args, **kwargs)]

    assert names(["car*", "MINE"]) == ["Car4", "mine"]
    assert names(datasets=["otb-2013"]) == ["Car4"]
    assert names(datasets=["OTB-100"]) == names(datasets=["OTB"]) == ["Biker", "Car4"]
    assert names(datasets=["yard"]) == ["mine"]
    with pytest.raises(ValueError, match="did you mean Car4"):
        names(["Car5"])
    with pytest.raises(ValueError, match="OTB-100, OTB-2013, yard"):
        names(datasets=["VOT"])
