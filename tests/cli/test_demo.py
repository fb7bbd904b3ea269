import itertools
import re
import subprocess
import sys

import pytest

from keepsight import scenes
from keepsight.cli import main
from tests.footage import read_video

ONLY_THE_VIDEO_EXTRA = """
import os, sys
os.chdir(sys.argv[1])
sys.modules.update(dict.fromkeys(["jinja2", "matplotlib", "numba", "PIL", "pyfftw"]))
from keepsight.cli import main
sys.exit(main(["demo"]))
"""


@pytest.fixture
def short_scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip = list(itertools.islice(scenes.demo(), 5))
    monkeypatch.setattr(scenes, "demo", lambda: ((frame.copy(), box) for frame, box in clip))


def test_it_loses_the_target_finds_it_again_and_writes_the_video(tmp_path):
    out = subprocess.check_output([sys.executable, "-c", ONLY_THE_VIDEO_EXTRA, tmp_path], text=True)
    frames, _, hidden, mean, last = map(float, re.findall(r"\d[\d.]*", out)[:5])
    assert 10 < hidden < frames / 2
    assert min(mean, last) > 0.6
    assert out.rstrip().endswith("keepsight-demo.mp4")
    assert len(read_video(tmp_path / "keepsight-demo.mp4")[0]) == frames


def test_running_it_again_replaces_nothing_and_leaves_no_litter(short_scene, tmp_path, capsys):
    (tmp_path / "keepsight-demo.mp4").write_bytes(b"the user's own")
    for _ in range(2):
        assert main(["demo"]) == 0
        assert capsys.readouterr().out.rstrip().endswith("keepsight-demo-2.mp4")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["keepsight-demo-2.mp4", "keepsight-demo.mp4"]
    assert (tmp_path / "keepsight-demo.mp4").read_bytes() == b"the user's own"


def test_a_named_video_is_replaced_only_when_asked(short_scene, tmp_path):
    (tmp_path / "mine.mp4").write_bytes(b"the user's own")
    assert main(["demo", "--video", "mine.mp4"]) == 1
    assert (tmp_path / "mine.mp4").read_bytes() == b"the user's own"
    assert main(["demo", "--video", "mine.mp4", "--overwrite"]) == 0
    assert len(read_video("mine.mp4")[0]) == 5


@pytest.mark.parametrize("words", [["demo"], ["track", __file__, "--box", "1,1,9,9"]], ids=["demo", "track"])
def test_without_opencv_it_gives_the_install_command(short_scene, monkeypatch, capsys, words):
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert main(words) == 1
    assert 'pip install ".[video]"' in capsys.readouterr().err
