import re
import runpy
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from tests.footage import texture, write_video

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def numbers(line):
    return [float(number) for number in re.findall(r"[-+]?\d+(?:\.\d+)?", line)]


def panning(count):
    """640×480 frames whose content moves right by two pixels each."""
    view = texture((480, 640), 5)
    return [np.roll(view, 2 * number, axis=1) for number in range(count)]


def test_webcam(run, tmp_path):
    lines = run("webcam.py", write_video(tmp_path / "camera.avi", panning(20)))
    assert len(lines) == 10
    assert lines[-1].startswith("tracking")
    assert numbers(lines[-1])[:4] == pytest.approx([280, 180, 120, 120], abs=5)


def test_raspberry_pi_with_a_mock_camera(run, monkeypatch):
    camera = mock.MagicMock()
    camera.__enter__.return_value = camera
    camera.capture_array.side_effect = [
        *(np.dstack([frame, np.full((480, 640), 255, np.uint8)]) for frame in panning(11)),
        KeyboardInterrupt,
    ]
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda: camera))
    monkeypatch.setattr(time, "sleep", lambda _: None)
    assert numbers(run("raspberry_pi.py")[-1]) == pytest.approx([20, 0], abs=4)


def test_detector(run):
    lines = run("detector.py")
    assert [line.split()[1] for line in lines] == ["tracked" if number % 15 else "detected" for number in range(100)]
    for number, *box in map(numbers, lines):
        assert box == pytest.approx([40 + 4 * number, 150 + 60 * np.sin(number / 15), 48, 48], abs=6)


def test_many_targets(run):
    lines = run("many_targets.py")
    assert lines[:13] == [*(f"added {target}" for target in range(1, 13)), "dropped 1"]
    expected = [[index + 1, 89 + 140 * (index % 4), 69 + 140 * (index // 4)] for index in range(1, 12)]
    assert np.allclose([numbers(line) for line in lines[13:]], expected, atol=5)
