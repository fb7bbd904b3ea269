"""The real window, on a virtual screen, worked by a virtual mouse. scripts/check-window.sh runs these."""

import os
import shutil
import subprocess
import time

import cv2
import numpy as np
import pytest
from PIL import ImageGrab

from keepsight.io.drawing import target_colour
from tests.cli.commands import box, rows, start_track
from tests.footage import box_text, read_video, scene, true_box, write_video

pytestmark = pytest.mark.skipif(
    "QT" not in cv2.getBuildInformation().split("GUI:")[1].splitlines()[0]
    or not all(map(shutil.which, ["Xvfb", "xdotool"])),
    reason="needs Xvfb, xdotool and an OpenCV with windows: run scripts/check-window.sh",
)


class Screen:
    def __init__(self, display):
        self.display = display
        self.processes = []

    def xdotool(self, *words):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.check_output(["xdotool", *map(str, words)], env=environment, text=True, timeout=60)

    def track(self, *words):
        """Start the command, and wait for its picture."""
        self.processes.append(start_track(*words, environment={"DISPLAY": self.display}))
        self.window = self.xdotool("search", "--sync", "--onlyvisible", "--name", "^keepsight$").split()[0]
        self.wait_for(lambda pixels: (np.ptp(pixels, axis=2) > 10).sum() > 100_000)
        self.xdotool("windowfocus", "--sync", self.window)
        return self.processes[-1]

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display), np.int16)[..., ::-1]

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition(self.pixels()):
            assert time.monotonic() < deadline, "the window never showed it"
            time.sleep(0.05)

    def wait_for_box(self, target):
        self.wait_for(lambda pixels: (pixels == target_colour(target)).all(axis=2).sum() > 300)

    def drag(self, x, y, width, height):
        """In the frame's pixels, which the window shows half as large again."""
        start, end = (round(1.5 * x), round(1.5 * y)), (round(1.5 * (x + width)), round(1.5 * (y + height)))
        self.xdotool("mousemove", "--window", self.window, *start, "sleep", 0.5, "mousedown", 1, "sleep", 0.1)
        self.xdotool("mousemove", "--window", self.window, *end, "sleep", 0.1, "mouseup", 1, "sleep", 0.1)


@pytest.fixture
def screen():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        screen = Screen(f":{server.stdout.readline().strip()}")
        yield screen
        for process in screen.processes:
            process.kill()
        server.terminate()


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clip") / "a.mp4", scene(120), fps=2)


def test_boxes_are_drawn_in_any_direction_and_can_be_undone(screen, clip):
    process = screen.track(clip)
    screen.drag(150, 60, 30, 30)
    screen.wait_for_box(1)
    screen.xdotool("key", "BackSpace")
    screen.drag(*true_box(0, 0))
    x, y, width, height = true_box(0, 1)
    screen.drag(x + width, y + height, -width, -height)
    screen.wait_for_box(2)
    screen.xdotool("key", "Return")
    table = rows(process.communicate(timeout=60)[0])
    assert process.returncode == 0
    assert len(table) == 240
    assert np.allclose([box(row) for row in table[:2]], [true_box(0, 0), true_box(0, 1)], atol=2)


def test_choosing_nothing_writes_nothing(screen, clip, tmp_path):
    process = screen.track(clip, "--out", tmp_path / "a.csv")
    screen.xdotool("key", "Escape")
    assert process.communicate(timeout=60)[1].endswith("keepsight: no box was chosen\n")
    assert process.returncode == 1
    assert not (tmp_path / "a.csv").exists()


def test_the_live_view_shows_the_box_and_q_keeps_the_outputs(screen, clip, tmp_path):
    process = screen.track(clip, "--box", box_text(), "--show", "--video", tmp_path / "a.mp4")
    screen.wait_for_box(1)
    screen.xdotool("key", "q")
    table = rows(process.communicate(timeout=60)[0])
    assert process.returncode == 0
    assert 0 < len(table) == len(read_video(tmp_path / "a.mp4")[0]) < 120


def test_a_screen_that_cannot_be_used_gives_a_message_rather_than_an_abort(screen, clip):
    environment = {"DISPLAY": screen.display, "QT_QPA_PLATFORM": "no-such-platform"}
    process = start_track(clip, environment=environment)
    assert "none opens on this screen" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
