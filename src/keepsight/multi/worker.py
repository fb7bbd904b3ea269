"""A shard in a process of its own.

Threads would not do: an update is some thirty short kernels with Python between them, and handing the GIL back and
forth that often cancels the gain. Nor would `multiprocessing`, which runs the user's script again unless it is guarded.
"""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import uuid
import weakref
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsight.base import BaseTracker
from keepsight.kernels import fft
from keepsight.multi.shard import Shard
from keepsight.result import Result

_START = "import sys; sys.path[:] = sys.argv[1:]; from keepsight.multi.worker import serve; serve()"


class WorkerError(RuntimeError):
    """A worker process has ended, and its targets with it."""


class Address(NamedTuple):
    """Where a frame lies in shared memory: an inherited file descriptor or, on Windows, a name."""

    place: Any
    shape: tuple[int, ...]
    dtype: str

    def open(self) -> NDArray[Any]:
        size = int(np.prod(self.shape)) * np.dtype(self.dtype).itemsize
        if sys.platform == "win32":
            memory = mmap.mmap(-1, size, tagname=self.place)
        else:
            memory = mmap.mmap(self.place, size)
        return np.frombuffer(memory, self.dtype).reshape(self.shape)


class SharedFrame:
    """One copy of the frame for all workers, in memory that has no path and ends with them."""

    def __init__(self) -> None:
        self.descriptors: list[int] = []
        self._address: Address | None = None
        if sys.platform != "win32":
            if hasattr(os, "memfd_create"):
                self.descriptors = [os.memfd_create("keepsight")]
            else:
                with tempfile.TemporaryFile() as file:
                    self.descriptors = [os.dup(file.fileno())]
            weakref.finalize(self, os.close, self.descriptors[0])

    def publish(self, frame: NDArray[Any]) -> Address:
        if self._address is None or self._address[1:] != (frame.shape, frame.dtype.str):
            if self.descriptors:
                os.ftruncate(self.descriptors[0], frame.nbytes)
            place = self.descriptors[0] if self.descriptors else f"keepsight-{uuid.uuid4()}"
            self._address = Address(place, frame.shape, frame.dtype.str)
            self._array = self._address.open()
        self._array[...] = frame
        return self._address


def _send(stream: IO[bytes], message: Any) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        process.communicate()


class Worker:
    def __init__(self, shared: SharedFrame) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=shared.descriptors,
        )
        self._owner, self._unanswered = os.getpid(), 0
        self.stop = weakref.finalize(self, _stop, self._process, self._owner)

    def put(self, target_id: int, tracker: BaseTracker) -> None:
        self._call("put", target_id, tracker)

    def get(self, target_id: int) -> BaseTracker:
        tracker: BaseTracker = self._call("get", target_id)
        return tracker

    def drop(self, target_id: int) -> None:
        self._call("drop", target_id)

    def begin_update(self, frame: Address) -> None:
        self._ask("update", frame)

    def finish_update(self) -> dict[int, Result]:
        results: dict[int, Result] = self._answer()
        return results

    def _call(self, *request: Any) -> Any:
        self._ask(*request)
        return self._answer()

    def _ask(self, *request: Any) -> None:
        if os.getpid() != self._owner:
            raise WorkerError("a MultiTracker with worker processes cannot be used after a fork; pickle it instead")
        while self._unanswered:  # left by an interrupt
            self._answer()
        assert self._process.stdin
        try:
            _send(self._process.stdin, request)
        except OSError:
            raise self._ended() from None
        self._unanswered += 1

    def _answer(self) -> Any:
        assert self._process.stdout
        try:
            answer = pickle.load(self._process.stdout)
        except EOFError:
            raise self._ended() from None
        self._unanswered -= 1
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _ended(self) -> WorkerError:
        return WorkerError(
            f"a worker process of MultiTracker ended with status {self._process.wait()}; "
            "MultiTracker(workers=1) uses none"
        )


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    fft.load()  # now, not in the first update
    shard, address, frame = Shard(), None, None
    while True:
        try:
            method, *arguments = pickle.load(requests)
        except EOFError:
            return
        try:
            if method == "update":
                if arguments[0] != address:
                    address, frame = arguments[0], arguments[0].open()
                arguments = [frame]
            answer = getattr(shard, method)(*arguments)
        except Exception as error:
            answer = error
        _send(answers, answer)
