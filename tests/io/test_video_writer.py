import errno
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from keepsight.io.video_writer import CODECS, VideoWriter
from tests.footage import read_video, scene


def write(path, frames, fps=25):
    with VideoWriter(path, fps, frames[0].shape) as video:
        for frame in frames:
            video.write(frame)
    return read_video(path)


@pytest.mark.parametrize("suffix", CODECS)
def test_every_container_plays_back(tmp_path, suffix):
    frames = list(scene(4))
    played, fps = write(tmp_path / f"видео 100%{suffix}", frames)
    assert fps == 25
    assert np.abs(np.array(played, int) - frames).mean() < 5


@pytest.mark.parametrize("fps", [0.5, 30000 / 1001, 200 / 3, 120000 / 1001, 1000])
def test_the_frame_rate_is_kept(tmp_path, fps):
    assert write(tmp_path / "a.mp4", list(scene(4)), fps)[1] == pytest.approx(fps, rel=1e-4)


def test_an_odd_size_is_padded_rather_than_cropped(tmp_path):
    played, _ = write(tmp_path / "a.mp4", [frame[:101, :151].copy() for frame in scene(2)])
    assert played[0].shape == (102, 152, 3)


def test_a_filling_disk_stops_it_while_the_video_can_still_be_finished(tmp_path, monkeypatch):
    path, capacity = tmp_path / "a.mp4", 600_000
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=capacity - path.stat().st_size))
    with pytest.raises(OSError, match="No space") as caught:
        write(path, list(scene(600)))
    assert caught.value.errno == errno.ENOSPC
    assert path.stat().st_size <= capacity
    assert 20 < len(read_video(path)[0]) < 600
