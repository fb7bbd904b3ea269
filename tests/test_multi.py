import copy
import gc
import pickle

import numpy as np
import pytest

import keepsight
from keepsight import scenes
from keepsight.multi.worker import WorkerError
from tests.shots import background, follow, overlap, sprite

COUNT = 18


def box(target, frame):
    return 15 + 75 * (target % 6) + 2 * frame, 15 + 80 * (target // 6) + frame, 36, 36


FRAMES = [scenes.render(background(480, 260, 0), [(sprite(k), box(k, i)) for k in range(COUNT)]) for i in range(6)]


def started(count, workers=1, frame=FRAMES[0]):
    multi = keepsight.MultiTracker("fast", workers=workers)
    assert [multi.add(frame, box(k, 0)) for k in range(count)] == list(range(1, count + 1))
    return multi


def test_each_target_gets_what_a_tracker_of_its_own_would():
    multi = started(3)
    results = [multi.update(frame) for frame in FRAMES[1:]]
    for k in range(3):
        assert [result[k + 1] for result in results] == follow(keepsight.Tracker("fast"), FRAMES, box(k, 0))
        assert overlap(results[-1][k + 1].box, box(k, 5)) > 0.8


def test_ids_are_not_reused():
    multi = started(2)
    multi.remove(2)
    assert multi.add(FRAMES[0], box(4, 0)) == 3
    assert list(multi.update(FRAMES[1])) == [1, 3]
    with pytest.raises(ValueError, match="no target with the id 2"):
        multi.remove(2)


def test_no_targets():
    assert keepsight.MultiTracker().update(FRAMES[0]) == {}


def test_worker_processes_change_no_result():
    alone, spread = started(COUNT), started(COUNT, workers=2)
    (process,) = (worker._process for worker in spread._workers)
    assert len(spread._local.trackers) == COUNT // 2
    for multi in (alone, spread):
        multi.correct(16, FRAMES[0], box(0, 0))
        for target_id in (1, 2, 3, 4):
            multi.remove(target_id)
    for frame in (FRAMES[1], FRAMES[2][..., 1], FRAMES[3].astype(np.float32)):
        assert list(spread.update(frame).items()) == list(alone.update(frame).items())
    assert pickle.loads(pickle.dumps(spread)).update(FRAMES[4]) == alone.update(FRAMES[4])

    del spread, multi
    gc.collect()
    assert process.poll() is not None


def test_a_dead_worker_is_reported():
    multi = started(COUNT, workers=2)
    multi._workers[0]._process.kill()
    with pytest.raises(WorkerError, match="ended with status"):
        multi.update(FRAMES[1])


def test_a_refused_frame_moves_no_target():
    multi = started(3, frame=FRAMES[0].astype(float))
    twin, broken, harmless = copy.deepcopy(multi), FRAMES[1].astype(float), FRAMES[1].astype(float)
    broken[20:40, 180:200] = harmless[-1, -1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        multi.update(broken)
    with pytest.raises(ValueError, match="480×100"):
        multi.add(FRAMES[1][:100], box(0, 0))
    assert multi.update(harmless) == twin.update(FRAMES[1].astype(float))
    assert multi.update(FRAMES[2]) == twin.update(FRAMES[2])
