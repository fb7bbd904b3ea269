import base64
import csv
import re

import cv2
import numpy as np

from keepsight.evaluation import Entry, evaluate
from keepsight.evaluation.failures import worst_failures
from tests.evaluation.footage import Oracle, Raises, Still, write_lines

FAR = (True, (100, 70, 10, 10))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_has_everything_and_names_stay_text(root, tmp_path):
    out, label = tmp_path / "out", r"=<b>$\oops$/../x"
    write_lines(root / "short/attrs.txt", ["OCC"])
    evaluate(root, {label: Still, "Oracle": Oracle, "Raises": Raises}, settings={"Oracle:shift": [0, 4]}, out=out)

    plots = {path.relative_to(out / "plots").as_posix() for path in out.glob("plots/**/*.png")}
    overview = {"success.png", "precision.png", "speed.png", "sweep-shift.png"}
    assert plots == overview | {"attributes/OCC.png", "errors/long.png", "errors/short.png"}
    assert [row["tracker"] for row in read_csv(out / "summary.csv")][:2] == [f"'{label}", "Oracle shift=0"]
    assert read_csv(out / "summary.csv")[1]["auc"] == "0.952381"
    assert (len(read_csv(out / "sequences.csv")), len(read_csv(out / "attributes.csv"))) == (7, 4)
    assert len(list((out / "boxes").iterdir())) == 4

    page = (out / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;" in page
    assert "out of luck" in page
    assert "on long:\noff target for 30 frames" in page
    sources = re.findall(r'src="([^"]*)"', page)
    assert sum(source.startswith("data:image/jpeg") for source in sources) >= 12
    for source in sources:
        assert cv2.imdecode(np.frombuffer(base64.b64decode(source.partition(",")[2]), np.uint8), 1).std() > 0


def test_the_worst_failure_is_the_longest_time_off_target(root):
    evaluation = evaluate(root, Oracle(answers=dict.fromkeys([3, 4, *range(35, 42)], FAR)))
    worst, second = worst_failures(evaluation, 5)
    assert [(failure.clip.name, failure.row, failure.frames_off) for failure in (worst, second)] == [
        ("long", 35, 7),
        ("short", 3, 2),
    ]
    assert [caption for caption, _ in worst.pictures()] == [
        "Frame 26: overlap 1.00, reported ok",
        "Frame 36: overlap 0.00, reported ok",
        "Frame 46: overlap 1.00, reported ok",
    ]


def test_a_box_folder_never_mixes_versions_and_other_files_are_kept(root, tmp_path):
    out = tmp_path / "out"
    mine = write_lines(out / "boxes/mine/notes.txt", ["keep me"])

    def files_after(version, sequence):
        evaluate(root, Entry("mine", Oracle, version), sequences=sequence, out=out, report=False)
        return {path.stem for path in mine.parent.glob("*.txt")}

    assert files_after("1", "long") == {"notes", "long"}
    assert files_after("1", "short") == {"notes", "long", "short"}
    assert files_after("2", "short") == {"notes", "short"}


def test_a_run_without_results_leaves_the_earlier_summary(root, tmp_path):
    evaluate(root, Oracle, out=tmp_path / "out", report=False)
    assert evaluate(root, Raises, sequences="long", out=tmp_path / "out").problems
    assert read_csv(tmp_path / "out/summary.csv")[0]["tracker"] == "Oracle"
