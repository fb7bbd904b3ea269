import itertools
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from keepsight.io.background import batch_scheduling, read_ahead, write_behind


def test_an_error_in_reading_comes_after_the_items_before_it():
    def items():
        yield from range(10)
        raise OSError("unplugged")

    got = []
    with pytest.raises(OSError, match="unplugged"):
        got.extend(read_ahead(items()))
    assert got == list(range(10))


def test_reading_runs_ahead_by_a_bounded_amount_and_stops():
    fetched, ahead = [], threading.Event()

    def items():
        for item in itertools.count():
            fetched.append(item)
            if item == 3:
                ahead.set()
            yield item

    reader = read_ahead(items(), depth=3)
    assert next(reader) == 0
    assert ahead.wait(10)
    reader.close()
    assert len(fetched) <= 6
    assert "keepsight-read" not in [thread.name for thread in threading.enumerate()]


def test_all_that_was_queued_is_written_after_an_interrupt():
    written, release = [], threading.Event()
    with pytest.raises(KeyboardInterrupt), write_behind(lambda item: release.wait(10) and written.append(item)) as put:
        for item in range(3):
            put(item)
        assert written == []
        release.set()
        raise KeyboardInterrupt
    assert written == [0, 1, 2]


@pytest.mark.parametrize("count", [1, 1000])
def test_an_error_in_writing_reaches_the_caller_promptly(count):
    def fail(item):
        raise OSError("full")

    queued = []
    with pytest.raises(OSError, match="full"), write_behind(fail, depth=3) as put:
        for item in range(count):
            put(item)
            queued.append(item)
    assert len(queued) <= 4


def _policies_inside_and_after(chosen):
    """On a thread of its own, so that no other test inherits the policy."""

    def run():
        if chosen:
            os.sched_setscheduler(0, chosen, os.sched_param(0))
        with batch_scheduling():
            (inside,) = read_ahead(map(os.sched_getscheduler, [0]))
        return inside, os.sched_getscheduler(0)

    if os.sched_getscheduler(0) != os.SCHED_OTHER:
        pytest.skip("the tests were started with another scheduling policy")
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has SCHED_BATCH")


@linux_only
def test_batch_scheduling_reaches_new_threads_and_is_undone():
    assert _policies_inside_and_after(None) == (os.SCHED_BATCH, os.SCHED_OTHER)


@linux_only
def test_batch_scheduling_keeps_a_chosen_policy():
    assert _policies_inside_and_after(os.SCHED_IDLE) == (os.SCHED_IDLE, os.SCHED_IDLE)


@linux_only
def test_batch_scheduling_may_be_refused(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    assert _policies_inside_and_after(None) == (os.SCHED_OTHER, os.SCHED_OTHER)
