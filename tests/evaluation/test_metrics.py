import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from got10k.experiments import ExperimentOTB
from got10k.utils import metrics as got10k_metrics

from keepsight.evaluation import center_error, evaluate, overlap
from keepsight.io import frames
from keepsight.io.boxes import otb_row
from tests.evaluation.footage import Oracle, Still, rows, true_box, write_lines, write_sequence

FAR = (100, 70, 10, 10)


def summary(*args, **kwargs):
    evaluation = evaluate(*args, **kwargs)
    assert not evaluation.problems
    return evaluation.summary()[0]


def test_overlap_and_centre_error_agree_with_got10k():
    first, second = np.random.default_rng(0).uniform(1, 60, (2, 500, 4))
    np.testing.assert_allclose(overlap(first, second), got10k_metrics.rect_iou(first, second), atol=1e-12)
    np.testing.assert_allclose(center_error(first, second), got10k_metrics.center_error(first, second))


def test_got10k_reads_our_box_files_and_gets_our_scores(root, tmp_path, monkeypatch):
    noise = np.random.default_rng(1).normal(0, [12, 12, 3, 3], (50, 4)).round(3)
    answers = {index: true_box(index) + noise[index] for index in range(50)}
    evaluation = evaluate(root, Oracle(answers=answers), out=tmp_path / "out", report=False)

    class Dataset(list):
        seq_names = ("long", "short")

    dataset = Dataset((None, np.loadtxt(root / n / "groundtruth_rect.txt", delimiter=",")) for n in Dataset.seq_names)
    monkeypatch.setattr("got10k.experiments.otb.OTB", lambda *args, **kwargs: dataset)
    monkeypatch.setattr(ExperimentOTB, "plot_curves", lambda *args: None)
    experiment = ExperimentOTB(root, report_dir=tmp_path / "theirs")
    experiment.result_dir = tmp_path / "out" / "boxes"
    theirs = experiment.report(["Oracle"])["Oracle"]["overall"]

    success, precision = evaluation.curves("Oracle")
    np.testing.assert_allclose(success, theirs["success_curve"])
    np.testing.assert_allclose(precision, theirs["precision_curve"])
    ours = evaluation.summary()[0]
    assert 0.1 < ours["auc"] < 0.6
    assert [ours["auc"], ours["precision"], ours["success_rate"]] == pytest.approx(
        [theirs["success_score"], theirs["precision_score"], theirs["success_rate"]]
    )
    assert theirs["speed_fps"] > 0


def test_published_boxes_get_their_published_scores(shared):
    evaluation = evaluate(shared / "sequences", results=shared / "peers/boxes/ECO-HC")
    row = evaluation.summary()[0]
    assert (row["tracker"], row["sequences"]) == ("ECO-HC", 39)
    assert (row["auc"], row["precision"]) == pytest.approx((0.642, 0.861), abs=0.002)
    with (shared / "peers/published.tsv").open() as file:
        published = {r["sequence"]: r for r in csv.DictReader(file, delimiter="\t") if r["tracker"] == "ECO-HC"}
    for row in evaluation.by_sequence():
        theirs = published[row["sequence"]]
        assert (row["auc"], row["precision"]) == pytest.approx((float(theirs["auc"]), float(theirs["p20"])), abs=0.004)


def test_our_tracker_scores_as_it_does_on_the_independent_scoreboard(shared, tmp_path):
    names, scores = ["Crossing", "Football1"], tmp_path / "scores.json"
    command = [sys.executable, shared / "tools/scoreboard.py", "fast", "--only", ",".join(names), "--json", scores]
    subprocess.run(command, check=True, capture_output=True)
    theirs = json.loads(scores.read_text())["fast"]
    ours = {row["sequence"]: row for row in evaluate(shared / "sequences", "fast", sequences=names).by_sequence()}
    for name in names:
        assert ours[name]["auc"] == pytest.approx(theirs[name]["auc"], abs=0.005)
        assert ours[name]["precision"] == pytest.approx(theirs[name]["p20"], abs=0.005)


def test_a_perfect_tracker(root):
    row = summary(root, Oracle)
    assert (row["auc"], row["precision"], row["overlap_std"], row["failures"]) == (pytest.approx(20 / 21), 1, 0, 0)


def test_the_thresholds_edges_and_the_first_frame(root):
    half, twenty = (summary(root, Oracle(shift), sequences="short") for shift in (8, 20))
    assert half["success_rate"] == pytest.approx(1 / 30)  # an overlap of exactly 0.5 misses
    assert half["overlap_mean"] == pytest.approx((1 + 29 * 0.5) / 30)
    assert half["overlap_std"] == pytest.approx(np.std([1] + [0.5] * 29))
    assert (twenty["precision"], twenty["center_error"]) == (1, pytest.approx(20 * 29 / 30))


def test_curves_weigh_sequences_and_means_weigh_frames(root):
    row = summary(root, Oracle(answers=dict.fromkeys(range(30, 50), FAR)))
    assert row["success_rate"] == pytest.approx((1 + 0.6) / 2)
    assert row["overlap_mean"] == pytest.approx(60 / 80)
    assert row["area_error"] == pytest.approx(20 * (576 - 100) / 80)
    assert row["failures"] == 1


@pytest.mark.parametrize("answer", [None, (False, (0, 0, 0, 0)), (False, None), [np.nan] * 4, (5, 5, -1, 3)])
def test_an_empty_answer_repeats_the_box_before(root, answer):
    evaluation = evaluate(root, Oracle(answers={5: answer, 6: answer}), sequences="short")
    assert evaluation.scores["Oracle"]["short"][0].center_error[4:8].tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("name", "conventions", "otb"),
    [("Board", "auto", True), ("mine", "auto", False), ("Board", "visible", False), ("mine", "otb", True)],
)
def test_rows_without_a_usable_box(tmp_path, name, conventions, otb):
    write_sequence(tmp_path / name, 10, {3: "0,0,0,0", 4: "0,80,9,9"})
    evaluation = evaluate(tmp_path, Oracle, conventions=conventions)
    row = evaluation.summary()[0]
    assert (row["success_rate"], row["precision"]) == pytest.approx((8 / 10, 1) if otb else (8 / 9, 8 / 9))
    assert ("OTB's toolkit" in evaluation.notes[0]) == otb


def test_trust_in_the_lost_flag(tmp_path):
    write_sequence(tmp_path / "mine", 11, {9: "nan,nan,nan,nan", 10: "nan,nan,nan,nan"})
    answers = {1: (True, FAR), 2: (False, FAR), 3: (False, true_box(3)), 10: (False, FAR)}
    row = summary(tmp_path, Oracle(answers=answers))
    assert (row["wrong_ok"], row["false_ok"], row["true_ok"]) == pytest.approx((2 / 10, 2 / 4, 5 / 6))
    assert np.isnan(summary(tmp_path, Still)["wrong_ok"])


def test_speed_is_frames_over_total_time(root, tmp_path):
    write_lines(tmp_path / "stored/short.txt", rows(range(30)))
    write_lines(tmp_path / "stored/times/short_time.txt", [5, 0.072] + [0.001] * 28)
    row = summary(root, results=tmp_path / "stored")
    assert (row["fps"], row["ms_worst"], row["init_ms"]) == pytest.approx((290, 72, 5000))
    assert row["ms_mean"] < row["ms_p99"] < row["ms_worst"]


def test_decoding_is_not_timed(root, monkeypatch):
    clock, read_image = [0.0], frames.read_image

    def slow_read(path):
        clock[0] += 100
        return read_image(path)

    class Slow(Still):
        def update(self, frame):
            clock[0] += 0.25

    monkeypatch.setattr(frames, "read_image", slow_read)
    monkeypatch.setattr("time.perf_counter", lambda: clock[0])
    assert summary(root, Slow)["ms_worst"] == 250
    assert clock[0] > 8000


def test_attributes_of_sequences_and_of_frames(root, tmp_path):
    write_lines(root / "short/attrs.txt", ["OCC, SV"])
    write_lines(root / "long/attrs.txt", ["SV"])
    write_lines(root / "long/occlusion.tag", [0] * 25 + [1] * 20)
    for name, count in (("short", 30), ("long", 50)):
        write_lines(tmp_path / "stored" / f"{name}.txt", rows(range(30)) + [otb_row(FAR)] * (count - 30))
    found = evaluate(root, results=tmp_path / "stored").by_attribute()
    assert {row["attribute"]: row["success_rate"] for row in found} == {"OCC": 1, "SV": 0.8, "occlusion": 0.25}
