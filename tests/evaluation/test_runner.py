import os
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import got10k.trackers
import numpy as np
import pytest

import keepsight
from keepsight.evaluation import Entry, cache, environment, evaluate
from keepsight.evaluation.entries import make_entries
from tests.evaluation.footage import (
    CountsThreads,
    Crashes,
    Oracle,
    Raises,
    Still,
    index_of,
    picture,
    rows,
    true_box,
    write_lines,
)


def boxes(evaluation):
    return {label: {name: runs[0].boxes for name, runs in own.items()} for label, own in evaluation.runs.items()}


def test_our_trackers_and_opencvs_follow_the_target(root):
    trackers = ["fast", keepsight.Tracker("paper").config, keepsight.Tracker(), "cv-csrt", cv2.TrackerCSRT_create]
    evaluation = evaluate(root, trackers, sequences="short")
    assert [row["tracker"] for row in evaluation.summary() if row["success_rate"] == 1] == [
        "fast",
        "config",
        "Tracker",
        "cv-csrt",
        "TrackerCSRT_create",
    ]


def test_sharing_a_decoding_does_not_change_the_boxes(root, monkeypatch):
    monkeypatch.setattr("keepsight.evaluation.playback.BATCH_BYTES", 7 * picture(0).nbytes)
    runs = evaluate(root, ["fast", "cv-mosse"], protocol="tre", sequences="short").runs["fast"]["short"]
    tracker = keepsight.Tracker("fast")
    tracker.init(picture(4), true_box(4))
    np.testing.assert_array_equal(runs[4].boxes[1:], [tracker.update(picture(index)).box for index in range(5, 30)])


def test_a_got10k_tracker_gets_rgb_pil_images(root):
    seen = []

    class Theirs(got10k.trackers.IdentityTracker):
        def update(self, image):
            seen.append(np.asarray(image))
            return self.box + 0

    assert evaluate(root, Theirs(), sequences="short").summary()[0]["tracker"] == "IdentityTracker"
    np.testing.assert_array_equal(seen[0], picture(1)[..., ::-1])


def test_settings_sweep_and_leave_the_baselines_alone(root):
    settings = {"shift": [0, 8], "cv-kcf:detect_thresh": 0.1}
    evaluation = evaluate(root, [Oracle, "cv-kcf"], settings=settings, sequences="short")
    exact, shifted, baseline = evaluation.summary()
    assert (exact["tracker"], exact["center_error"]) == ("Oracle shift=0", 0)
    assert (shifted["set:shift"], shifted["center_error"]) == (8, pytest.approx(8 * 29 / 30))
    assert baseline["tracker"] == "cv-kcf detect_thresh=0.1"


def test_sparse_means_the_surveys_trackers_and_they_take_a_seed(root):
    assert len(make_entries("sparse", {}, None)) == 13
    found = boxes(evaluate(root, "ct", settings={"seed": [1, 2]}, sequences="short"))
    assert not np.array_equal(found["ct seed=1"]["short"], found["ct seed=2"]["short"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"trackers": "defualt"}, "no tracker is called 'defualt'"),
        ({"trackers": "missing.py:Mine"}, "cannot load Mine"),
        ({"trackers": [Still, Still]}, "two trackers"),
        ({"trackers": dict}, "needs init"),
        ({"trackers": "cv-nano"}, "--models"),
        ({"settings": {"no_such_key": 1}}, "no_such_key"),
        ({"trackers": "cv-kcf", "settings": {"sigma": 1}}, "applies to none"),
        ({"trackers": "cv-kcf", "settings": {"cv-kcf:sigmo": 1}}, "'sigmo' is not one of"),
        ({"protocol": "vot"}, "ope, tre, sre, reset"),
        ({"jobs": 0}, "at least 1"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(root, tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(root, out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("broken", ["groundtruth_rect.txt", "img/0020.jpg"])
def test_a_broken_sequence_does_not_lose_the_rest(root, broken):
    (root / "long" / broken).write_text("1,2,3,4\nnonsense")
    evaluation = evaluate(root, [Oracle, Still])
    (problem,) = evaluation.problems
    assert (problem.sequence, problem.tracker) == ("long", "")
    assert str(root / "long" / broken) in problem.message
    assert [row["sequences"] for row in evaluation.summary()] == [1, 1]


def test_trackers_are_compared_on_the_sequences_that_all_finished(root):
    evaluation = evaluate(root, [Oracle, Raises, Still])
    assert list(map(str, evaluation.problems)) == ["Raises on long: frame 36: KeyError: 'out of luck'"]
    assert [row["frames"] for row in evaluation.summary()] == [30, 30, 30]
    assert len(evaluation.by_sequence()) == 5
    assert "result for long" in evaluation.notes[0]


def test_an_answer_that_is_no_box_is_reported(root):
    problems = evaluate(root, Oracle(answers={1: "north"})).problems
    assert "frame 2: TypeError: update must return (ok, box)" in problems[0].message


def test_stored_boxes_narrow_the_run_and_are_checked(root, tmp_path):
    write_lines(tmp_path / "Oracle/SHORT.txt", rows(range(30)))
    evaluation = evaluate(root, Oracle, results=tmp_path / "Oracle")
    assert [(row["sequences"], row["precision"]) for row in evaluation.summary()] == [(1, 1), (1, 1)]
    assert "has no boxes for long" in evaluation.notes[0]
    write_lines(tmp_path / "Oracle/long.txt", rows(range(49)))
    (problem,) = evaluate(root, results=tmp_path / "Oracle").problems
    assert "long.txt, line 49: the file ends here (49 rows for 50 frames)" in problem.message
    with pytest.raises(ValueError, match=r"files like long/long_001\.txt"):
        evaluate(root, results=tmp_path / "Oracle", protocol="sre")


def test_a_crash_loses_one_task_and_workers_use_one_thread(root):
    sharing = [Entry(kind.__name__, kind, built_in=True) for kind in (Crashes, CountsThreads)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keepsight.evaluation.schedule.TASKS_PER_WORKER", 1)
        evaluation = evaluate(root, sharing, jobs=2)
    assert [(problem.tracker, problem.sequence) for problem in evaluation.problems] == [("Crashes", "long")]
    assert set(boxes(evaluation)["CountsThreads"]["long"][1:, 2]) == {1}


def test_thread_limits_are_lifted_afterwards(root):
    before = cv2.getNumThreads(), dict(os.environ)
    cv2.setNumThreads(3)
    try:
        with ThreadPoolExecutor(2) as executor:
            evaluation = evaluate(root, CountsThreads(), executor=executor)
        assert set(boxes(evaluation)["CountsThreads"]["short"][1:, 2]) == {1}
        assert (cv2.getNumThreads(), dict(os.environ)) == (3, before[1])
    finally:
        cv2.setNumThreads(before[0])


def test_an_object_that_cannot_be_copied_runs_here_only(root):
    tracker = Still()
    tracker.lock = threading.Lock()
    assert evaluate(root, tracker).summary()[0]["sequences"] == 2
    with pytest.raises(TypeError, match="cannot be sent"):
        evaluate(root, tracker, jobs=2)
    with ThreadPoolExecutor(2) as executor, pytest.raises(TypeError, match="cannot be copied"):
        evaluate(root, tracker, executor=executor)


def test_a_local_dask_cluster_gives_the_same_boxes(root, tmp_path):
    from dask.distributed import Client, LocalCluster

    # Even without a dashboard the scheduler opens an HTTP port, by default on every interface.
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local, **quiet) as cluster, Client(cluster) as client:
        spread = evaluate(root, ["fast", Still], executor=client.get_executor(), out=tmp_path / "out", report=False)
        with pytest.raises(TypeError, match="get_executor"):
            evaluate(root, executor=client)
    assert not spread.problems
    np.testing.assert_equal(boxes(spread), boxes(evaluate(root, ["fast", Still])))
    assert evaluate(root, "fast", out=tmp_path / "out", report=False).resumed == 2


class TestResuming:
    @pytest.fixture
    def resumed(self, root, tmp_path):
        def resumed(tracker=None, **arguments):
            tracker = tracker or Entry("mine", Oracle, "1")
            return evaluate(root, tracker, out=tmp_path / "out", report=False, **arguments).resumed

        assert (resumed(), resumed()) == (0, 2)
        return resumed

    def test_an_interruption_keeps_what_was_finished(self, root, tmp_path):
        class Interrupted(Oracle):
            def init(self, frame, box):
                started.append(index_of(frame))
                if len(started) == 2:
                    raise KeyboardInterrupt

        started, arguments = [], {"trackers": Entry("mine", Interrupted, "1"), "out": tmp_path / "out", "report": False}
        with pytest.raises(KeyboardInterrupt):
            evaluate(root, **arguments)
        evaluation = evaluate(root, **arguments)
        assert (evaluation.resumed, len(started)) == (1, 3)
        np.testing.assert_equal(boxes(evaluation)["mine"], boxes(evaluate(root, Oracle))["Oracle"])

    def test_not_for_other_settings_versions_or_protocols(self, resumed):
        assert resumed(settings={"shift": 1}) == 0
        assert resumed(Entry("mine", Oracle, "2")) == 0
        assert resumed(protocol="reset") == 0
        assert resumed(resume=False) == 0
        assert [resumed(Oracle), resumed(Oracle)] == [0, 0]

    def test_not_for_another_config_under_the_same_label(self, resumed):
        configs = [keepsight.Config(learning_rate=rate) for rate in (0.01, 0.02, 0.01)]
        assert [resumed({"mine": config}, sequences="short") for config in configs] == [0, 0, 1]

    @pytest.mark.parametrize(
        ("target", "value"),
        [
            ("keepsight.__version__", "99"),
            ("keepsight.kernels.SIMD", "another"),
            ("keepsight.kernels.fft.library", lambda: "another"),
            ("keepsight.evaluation.environment.code_digest", lambda: "edited"),
            ("keepsight.evaluation.cache.FORMAT", cache.FORMAT + 1),
        ],
    )
    def test_not_for_another_build(self, resumed, monkeypatch, target, value):
        monkeypatch.setattr(target, value)
        assert resumed() == 0

    def test_not_for_changed_data(self, root, resumed):
        write_lines(root / "short/groundtruth_rect.txt", rows(range(1, 31)))
        assert resumed() == 1
        (root / "long/img/0007.jpg").write_bytes(cv2.imencode(".png", picture(70))[1])
        assert resumed() == 1

    def test_a_damaged_file_is_made_again(self, resumed, tmp_path):
        first, second = (tmp_path / "out/cache").iterdir()
        first.write_bytes(first.read_bytes()[:200])
        second.write_bytes(b"")
        assert (resumed(), resumed()) == (0, 2)

    def test_not_from_a_worker_with_other_code(self, root, tmp_path, monkeypatch):
        monkeypatch.setattr(environment, "code_digest", lambda: threading.current_thread().name)
        with ThreadPoolExecutor(1) as executor:
            evaluation = evaluate(root, Entry("mine", Oracle, "1"), executor=executor, out=tmp_path / "o", report=False)
        assert "differs from this process (code)" in evaluation.notes[0]
        assert not list((tmp_path / "o/cache").iterdir())


@pytest.mark.parametrize("name", ["parts/filter.py", "kernels/fast.so"])
def test_the_code_digest_follows_the_installed_files(tmp_path, monkeypatch, name):
    monkeypatch.setattr(keepsight, "__file__", str(tmp_path / "__init__.py"))
    digests = {write_lines(tmp_path / name, [text]) and environment.code_digest.__wrapped__() for text in "aba"}
    assert len(digests) == 2
