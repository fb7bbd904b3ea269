"""Decoding and encoding on threads of their own, a bounded number of frames away from the tracker.

Both use SimpleQueue, with a second queue of tickets as the bound: it is written in C, so a hand-over is cheap
and Ctrl-C cannot leave it locked.
"""

import os
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

DEPTH = 4
_END: Any = object()
_LARGE_BLOCK = 30 << 20  # bytes; a block over 32 MiB does not count, nor on 32-bit systems one over 512 KiB


def keep_freed_frames() -> None:
    """Stop glibc from giving a drained queue's frames back to the system, only to fault them in again.

    It keeps free up to twice the largest block freed so far; see mallopt(3). This one is never touched.
    """
    np.empty(_LARGE_BLOCK, np.uint8)


@contextmanager
def batch_scheduling() -> Iterator[None]:
    """On Linux, this thread and those it starts no longer take a core from the slowest stage whenever they wake.

    A policy that the user chose is kept; see sched(7).
    """
    with ExitStack() as stack:
        with suppress(OSError):  # a sandbox may refuse
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


def read_ahead(items: Iterable[T], depth: int = DEPTH) -> Generator[T, None, None]:
    """Yield `items`, fetched by another thread. Its error is raised here, after the items before it."""
    ready: SimpleQueue[tuple[T, Exception | None]] = SimpleQueue()
    tickets = _tickets(depth)
    stop = threading.Event()

    def fetch() -> None:
        try:
            for item in items:
                ready.put((item, None))
                tickets.get()
                if stop.is_set():
                    return
            ready.put((_END, None))
        except Exception as error:
            ready.put((_END, error))

    thread = threading.Thread(target=fetch, name="keepsight-read", daemon=True)
    thread.start()
    try:
        while True:
            item, error = ready.get()
            if error:
                raise error
            if item is _END:
                return
            tickets.put(None)
            yield item
    finally:
        stop.set()
        tickets.put(None)
        thread.join(timeout=1)  # a stalled stream may not return for much longer


@contextmanager
def write_behind(write: Callable[[T], None], depth: int = DEPTH) -> Iterator[Callable[[T], None]]:
    """Give a function that queues an item for `write` on another thread. Leaving waits for all that were queued."""
    waiting: SimpleQueue[T] = SimpleQueue()
    tickets = _tickets(depth)
    errors: list[Exception] = []

    def drain() -> None:
        try:
            while (item := waiting.get()) is not _END:
                write(item)
                tickets.put(None)
        except Exception as error:
            errors.append(error)
            tickets.put(None)

    def submit(item: T) -> None:
        if errors:
            raise errors[0]
        waiting.put(item)
        tickets.get()

    thread = threading.Thread(target=drain, name="keepsight-write", daemon=True)
    thread.start()
    try:
        yield submit
    finally:
        waiting.put(_END)
        thread.join()
    if errors:
        raise errors[0]


def _tickets(count: int) -> SimpleQueue[None]:
    tickets: SimpleQueue[None] = SimpleQueue()
    for _ in range(count):
        tickets.put(None)
    return tickets
