"""Holding BLAS, OpenMP and OpenCV to one thread, so that timings compare and workers do not crowd each other."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from keepsight.extras import require
from keepsight.io.opencv import load_cv2

_DECODER_THREADS = "OPENCV_FFMPEG_THREADS"

# The limits belong to the process, so the last of its threads to leave lifts them.
_lock = threading.Lock()
_undo = ExitStack()
_holders = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits the libraries that are loaded by now."""
    global _holders
    cv2, threadpoolctl = load_cv2(), require("threadpoolctl", "eval")
    with _lock:
        _undo.enter_context(threadpoolctl.threadpool_limits(1))
        if not _holders:
            _undo.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
            if _DECODER_THREADS not in os.environ:
                _undo.callback(os.environ.pop, _DECODER_THREADS, None)
                os.environ[_DECODER_THREADS] = "1"
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _undo.close()
