"""Worker processes that fail one at a time.

When one worker of a ProcessPoolExecutor crashes, every task in the pool is lost. Here each has a pool to itself.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class WorkerPool(ThreadPoolExecutor):
    """Leaving its `with` stops the workers at once, busy or not."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._processes: dict[int, ProcessPoolExecutor] = {}
        self._context = multiprocessing.get_context("spawn")  # forking a process with threads can deadlock
        self._lifeline, self._held_end = self._context.Pipe(duplex=False)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(self._call, fn, *args, **kwargs)

    def __exit__(self, *exception: object) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        if exception[0] is not None:
            self._held_end.close()
        self.shutdown()
        for process in self._processes.values():
            process.shutdown()
        self._held_end.close()
        self._lifeline.close()

    def _call(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        thread = threading.get_ident()
        if thread not in self._processes:
            self._processes[thread] = ProcessPoolExecutor(1, self._context, _start_worker, (self._lifeline,))
        try:
            return self._processes[thread].submit(fn, *args, **kwargs).result()
        except BrokenProcessPool:
            self._processes.pop(thread).shutdown()
            raise RuntimeError("the worker process crashed or was killed") from None


def _start_worker(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ[variable] = "1"  # for the libraries that a tracker loads later
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()  # nothing is sent: this returns when the parent closes its end, or dies
    os._exit(1)
