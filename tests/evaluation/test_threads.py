from concurrent.futures import ThreadPoolExecutor

import pytest

from keepsight.evaluation.threads import one_thread

threadpoolctl = pytest.importorskip("threadpoolctl")


def blas_threads():
    return {pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"}


def test_limits_hold_until_the_last_thread_leaves_and_no_longer():
    before = blas_threads()
    if max(before, default=1) == 1:
        pytest.skip("BLAS has one thread already")
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for first, last in ((one, other), (other, one)):
            early, late = one_thread(), one_thread()
            first.submit(early.__enter__).result()
            last.submit(late.__enter__).result()
            first.submit(early.__exit__, None, None, None).result()
            assert last.submit(blas_threads).result() == {1}
            last.submit(late.__exit__, None, None, None).result()
            assert blas_threads() == before
