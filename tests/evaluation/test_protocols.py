import numpy as np
import pytest
from scipy.io import loadmat

from keepsight.evaluation import evaluate
from keepsight.evaluation.protocols import PERTURBATIONS, perturb
from tests.evaluation.footage import Oracle, Still, rows, true_box, write_images, write_lines, write_sequence

FAR = (True, (100, 70, 10, 10))
ABSENT = "nan,nan,nan,nan"


def starts(root, protocol, tracker=None):
    tracker = tracker or Oracle()
    assert not evaluate(root, tracker, protocol=protocol).problems
    return tracker.starts


def test_one_pass_starts_where_the_target_first_shows(tmp_path):
    write_sequence(tmp_path / "late", 6, {0: ABSENT, 1: ABSENT})
    assert starts(tmp_path, "ope") == [(2, true_box(2))]


def test_tre_spreads_twenty_starts_and_the_last_leaves_twenty_frames(tmp_path):
    write_sequence(tmp_path / "a", 76)
    assert starts(tmp_path, "tre") == [(frame, true_box(frame)) for frame in [*range(0, 55, 3), 56]]


def test_tre_on_short_sequences_and_around_an_absent_target(tmp_path):
    assert [frame for frame, _ in starts(write_sequence(tmp_path / "a", 23, {1: ABSENT}), "tre")] == [0, 2, 3]
    assert [frame for frame, _ in starts(write_sequence(tmp_path / "b", 5), "tre")] == [0]


def test_tre_pools_its_runs_by_frame(tmp_path):
    row = evaluate(write_sequence(tmp_path / "a", 22), Still, protocol="tre").summary()[0]
    assert (row["frames"], row["success_rate"]) == (63, pytest.approx(3 * 8 / 63))


def test_sres_twelve_boxes():
    assert [perturb((100, 50, 40, 20), name, 640, 480) for name in PERTURBATIONS] == [
        (96, 50, 40, 20),
        (104, 50, 40, 20),
        (100, 48, 40, 20),
        (100, 52, 40, 20),
        (96, 48, 44, 22),
        (100, 48, 44, 22),
        (96, 50, 44, 22),
        (100, 50, 44, 22),
        (104, 52, 32, 16),
        (102, 51, 36, 18),
        (98, 49, 44, 22),
        (96, 48, 48, 24),
    ]
    assert perturb((0, 0, 40, 20), "scale_12", 44, 480) == (0, 0, 44, 24)


def test_sre_starts_each_on_the_first_frame(tmp_path):
    write_sequence(tmp_path / "a", 3)
    assert starts(tmp_path, "sre") == [(0, perturb(true_box(0), name, 128, 96)) for name in PERTURBATIONS]


def test_reset_restarts_five_frames_after_a_failure(tmp_path):
    write_sequence(tmp_path / "data/a", 45, {17: ABSENT, 30: ABSENT})
    tracker = Oracle(8, {12: FAR, 30: FAR, 42: (False, (0, 0, 0, 0))})
    evaluation = evaluate(tmp_path / "data", tracker, protocol="reset", out=tmp_path / "out", report=False)
    assert [frame for frame, _ in tracker.starts] == [0, 18]  # 17 has no box to start from
    scores = evaluation.scores["Oracle"]["a"][0]
    assert scores.frame[scores.measured].tolist() == [10, 11, 28, 29, *range(31, 42)]
    assert (evaluation.summary()[0]["failures"], evaluation.summary()[0]["overlap_mean"]) == (2, 0.5)
    lines = (tmp_path / "out/boxes-reset/Oracle/baseline/a/a_001.txt").read_text().split()
    assert [lines[0], *lines[11:19]] == ["1", "30,31,24,24", "2", "0", "0", "0", "0", "0", "1"]


@pytest.mark.parametrize("protocol", ["ope", "tre", "sre", "reset"])
def test_written_boxes_score_the_same_when_read_back(tmp_path, protocol):
    write_sequence(tmp_path / "data/Tiger1", 40)
    write_sequence(tmp_path / "data/late", 26, {0: ABSENT})
    ran = evaluate(tmp_path / "data", Still, protocol=protocol, out=tmp_path / "out", report=False)
    (folder,) = (tmp_path / "out").glob("boxes*/Still")
    stored = evaluate(tmp_path / "data", results=folder, protocol=protocol)
    assert not stored.problems
    for column in ("sequences", "frames", "auc", "precision", "overlap_mean", "failures"):
        assert stored.summary()[0][column] == pytest.approx(ran.summary()[0][column])


def test_files_are_named_and_cut_as_each_toolkit_expects(tmp_path):
    write_sequence(tmp_path / "data/Tiger1", 9)
    write_sequence(tmp_path / "data/Jogging-1", 2)
    evaluate(tmp_path / "data", Oracle, out=tmp_path / "out", report=False)
    folder = tmp_path / "out/boxes/Oracle"
    assert (folder / "Jogging.1.txt").read_text().split() == rows(range(2))
    assert (folder / "Tiger1.txt").read_text().split() == rows([5] * 6 + [6, 7, 8])
    result = loadmat(folder / "otb/Tiger1_Oracle.mat", simplify_cells=True)["results"]
    assert (result["type"], result["len"], result["startFrame"]) == ("rect", 4, 6)
    np.testing.assert_array_equal(result["res"], np.loadtxt(rows(range(5, 9)), delimiter=","))


def test_withheld_truth_gives_boxes_and_no_score(tmp_path):
    name = "GOT-10k_Test_000001"
    write_images(tmp_path / "test" / name, 4)
    write_lines(tmp_path / "test" / name / "groundtruth.txt", rows([0]))
    row = evaluate(tmp_path / "test", Oracle, out=tmp_path / "out").summary()[0]
    assert np.isnan([row["auc"], row["wrong_ok"], row["failures"]]).all()
    assert (tmp_path / "out/boxes/Oracle" / name / f"{name}_001.txt").read_text().split() == rows(range(4))
    assert "only the first box" in evaluate(tmp_path / "test", Oracle, protocol="tre").problems[0].message
