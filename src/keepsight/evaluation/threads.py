"""Holding BLAS, OpenMP and OpenCV to one thread, so that timings compare and workers do not crowd each other."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from keepsight.extras import require
from keepsight.io.opencv import load_cv2

_DECODER_THREADS = "OPENCV_FFMPEG_THREADS"

# The limits belong to the process, so the last of its threads to leave lifts them.
_lock = threading.Lock()
_undo = ExitStack()
_holders = 0


def _in_passing_thread(action: Callable[[], object]) -> None:
    """threadpoolctl 3.8 obeys only the thread that first set OpenBLAS's limit, for as long as that one lives."""
    with ThreadPoolExecutor(1) as passing:
        passing.submit(action).result()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits the libraries that are loaded by now."""
    global _holders
    cv2, threadpoolctl = load_cv2(), require("threadpoolctl", "eval")
    with _lock:
        libraries = threadpoolctl.ThreadpoolController()
        _in_passing_thread(lambda: _undo.enter_context(libraries.limit(limits=1)))
        if not _holders:
            _undo.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            if _DECODER_THREADS not in os.environ:
                _undo.callback(os.environ.pop, _DECODER_THREADS, None)
                os.environ[_DECODER_THREADS] = "1"
        _holders += 1
    try:
        with libraries.select(user_api="openmp").limit(limits=1):  # OpenMP keeps a limit for each thread
            yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _in_passing_thread(_undo.close)
