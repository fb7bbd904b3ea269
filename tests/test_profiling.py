import pickle

import numpy as np
import pytest

import keepsight
from keepsight import profiling
from tests.evaluation.footage import picture, true_box


class Staged:
    """Spends time on a clock of its own."""

    stages = ("_locate", "_wide_search")

    def __init__(self):
        self.now = 0.0

    def update(self, searches):
        self._locate()
        for _ in range(searches):
            self._wide_search()
        self.now += 0.001
        return searches

    def _locate(self):
        self.now += 0.002

    def _wide_search(self):
        self.now += 0.010


def test_time_is_split_by_stage(monkeypatch):
    tracker = Staged()
    monkeypatch.setattr("time.perf_counter", lambda: tracker.now)
    with profiling.profile(tracker) as profile:
        tracker._locate()  # as init might: not part of any frame
        assert [tracker.update(searches) for searches in (0, 2, 0, 0)] == [0, 2, 0, 0]
    means = {stage: timing.mean_ms for stage, timing in profile.stages.items()}
    assert means == pytest.approx({"locate": 2, "wide search": 5, "other": 1})
    assert (profile.frames, profile.total.worst_ms, profile.total.fps) == pytest.approx((4, 23, 125))
    assert profile.stages["wide search"].p99_ms == pytest.approx(19.4)
    assert str(profile).splitlines()[3].split()[2:] == ["5.000", "19.400", "20.000", "62%", "1"]


@pytest.mark.parametrize("name", ["default", "ct"])
def test_profiling_changes_no_box_and_leaves_no_trace(name):
    plain, profiled = keepsight.create(name), keepsight.create(name)
    for tracker in (plain, profiled):
        tracker.init(picture(0), true_box(0))
    with pytest.raises((TypeError, ValueError)), profiling.profile(profiled) as profile:
        assert [profiled.update(picture(i)) for i in range(1, 6)] == [plain.update(picture(i)) for i in range(1, 6)]
        profiled.update(None)
    assert profile.frames == 5
    assert len(profile.stages) == len(profiled.stages) + 1
    assert sum(timing.mean_ms > 0 for timing in profile.stages.values()) > 2
    assert vars(profiled).keys() == vars(plain).keys()
    assert pickle.loads(pickle.dumps(profiled)).update(picture(6)) == plain.update(picture(6))


def test_memory_tells_what_is_kept_from_what_is_passing():
    class Hungry:
        def __init__(self):
            self.model = np.ones(1_000_000, np.uint8)

        def update(self, frame):
            np.ones(3_000_000, np.uint8)

    memory = profiling.memory(Hungry(), None)
    assert (memory.held, memory.peak) == pytest.approx((1e6, 4e6), rel=0.05)
