"""Finished runs on disk, so that an interrupted evaluation resumes."""

import hashlib
import os
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np

from keepsight.evaluation.environment import digest
from keepsight.evaluation.protocols import Start
from keepsight.evaluation.runs import Run
from keepsight.io.datasets import Clip

FORMAT = 1


def clip_digest(clip: Clip) -> str:
    """Changes with the truth and with any file of frames. Those may be hundreds of gigabytes, so are not read."""
    files = clip.source if isinstance(clip.source, list) else [clip.source]
    stamps = [(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path in files for stat in [path.stat()]]
    return digest([stamps, clip.skip, hashlib.sha256(clip.truth.tobytes()).hexdigest()])


class Cache:
    """For one protocol in one environment. Whatever could change a run is in its file's name."""

    def __init__(self, folder: Path, protocol: str, environment: dict[str, str]) -> None:
        self._folder, self._context = folder, [FORMAT, protocol, environment]
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, tracker: str, clip: str, starts: list[Start]) -> Path:
        return self._folder / f"{digest([self._context, tracker, clip, repr(starts)])}.npz"


def load(path: Path) -> list[Run] | None:
    try:
        with path.open("rb") as stream, np.load(stream) as file:
            if file["format"] != FORMAT:
                return None
            return [
                Run(start, *(file[f"{field.name}{number}"] for field in fields(Run)[1:]))
                for number, start in enumerate(file["starts"].tolist())
            ]
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):  # absent or damaged: run it again
        return None


def save(path: Path, runs: list[Run]) -> None:
    arrays = {f"{f.name}{number}": getattr(run, f.name) for number, run in enumerate(runs) for f in fields(Run)[1:]}
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    with unfinished.open("wb") as stream:
        np.savez(stream, format=FORMAT, starts=[run.start for run in runs], **arrays)
    unfinished.replace(path)
