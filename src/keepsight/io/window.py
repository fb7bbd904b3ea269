"""A window for watching the tracker and for drawing boxes with the mouse."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

from keepsight.extras import MissingExtraError
from keepsight.io import drawing
from keepsight.io.opencv import install_advice, load_cv2
from keepsight.io.source import Frame
from keepsight.result import Box

TITLE = "keepsight"
_LARGEST, _NARROWEST = (1280, 720), 480
_QUIT, _START, _UNDO, _PAUSE = {27, ord("q")}, {10, 13, ord(" ")}, {8, 127}, ord(" ")
_HELP = "Drag a box. Enter: track. Backspace: undo. Esc: quit."
_SMALLEST_DRAG = 3  # pixels; less is a click


def has_screen() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def check_window(need: str) -> None:
    """Raise, naming the cause, unless a window can be opened. The message starts with `need`."""
    if not has_screen():
        raise OSError(f"{need}, but there is no screen (DISPLAY is not set)")
    cv2 = load_cv2("gui")
    if any(line.split() == ["GUI:", "NONE"] for line in cv2.getBuildInformation().splitlines()):
        raise MissingExtraError(f"{need}, but this OpenCV is headless. {install_advice('gui')}")
    if sys.platform == "linux":  # Qt aborts the process that fails to reach the screen, so let that be another
        script = "import sys; sys.path[:] = sys.argv[1:]; import cv2; cv2.namedWindow('keepsight is starting')"
        trial = subprocess.run([sys.executable, "-c", script, *sys.path], capture_output=True, text=True, check=False)
        if trial.returncode:
            reason = trial.stderr.strip().partition("\n")[0]
            raise OSError(f"{need}, but none opens on this screen ({reason})")


class Window:
    """Use it in a `with`, on the main thread, after `check_window`."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._cv2 = cv2 = load_cv2("gui")
        height, width = shape[:2]
        zoom = min(max(1, _NARROWEST / width), _LARGEST[0] / width, _LARGEST[1] / height)
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
        cv2.resizeWindow(TITLE, round(width * zoom), round(height * zoom))
        self._due = 0.0

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._cv2.destroyAllWindows()
        self._cv2.waitKey(1)  # the window goes only when its events are handled

    def play(self, picture: Frame, seconds: float) -> bool:
        """Show `picture`, pacing calls `seconds` apart. Space pauses. False once the user has quit."""
        now = time.monotonic()
        self._due = max(self._due + seconds, now)
        self._cv2.imshow(TITLE, picture)
        key = self._key(self._due - now)
        if key == _PAUSE:
            while (key := self._key(0.05)) != _PAUSE and key not in _QUIT:
                pass
        return key not in _QUIT

    def choose_boxes(self, frames: Iterator[Frame]) -> list[Box]:
        """Boxes drawn on the last frame taken from `frames`, which play until the first drag. Empty if the user quits.

        OpenCV's selectROIs will not do: it prints to standard output, and ignores Ctrl-C and the close button.
        """
        frame = next(frames)
        drags = _Drags(frame.shape)
        self._cv2.setMouseCallback(TITLE, drags.on_mouse)
        while True:
            picture = drawing.to_picture(frame)
            drawing.draw_text(picture, _HELP, (0, picture.shape[0]), (255, 255, 255))
            for target, box in enumerate(drags.shown(), 1):
                drawing.draw_box(picture, box, drawing.target_colour(target), f"#{target}")
            self._cv2.imshow(TITLE, picture)
            key = self._key(0.01)
            if key in _QUIT:
                return []
            if key in _START and drags.boxes:
                return drags.boxes.copy()
            if key in _UNDO:
                del drags.boxes[-1:]
            if not drags.shown():
                frame = next(frames, frame)

    def _key(self, seconds: float) -> int:
        """The key pressed within `seconds`. Closing the window counts as q."""
        key = int(self._cv2.waitKey(max(1, round(1000 * seconds))))
        try:
            closed = self._cv2.getWindowProperty(TITLE, self._cv2.WND_PROP_AUTOSIZE) < 0
        except self._cv2.error:  # Qt's way to say that its last window has gone
            closed = True
        return ord("q") if closed else key


class _Drags:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.boxes: list[Box] = []
        self._height, self._width = shape[:2]
        self._anchor: tuple[int, int] | None = None
        self._pointer = (0, 0)

    def shown(self) -> list[Box]:
        """The finished boxes, and the one being dragged."""
        if self._anchor is None:
            return self.boxes
        (left, right), (top, bottom) = map(sorted, zip(self._anchor, self._pointer, strict=True))
        return [*self.boxes, (float(left), float(top), float(right - left), float(bottom - top))]

    def on_mouse(self, event: int, x: int, y: int, *_: object) -> None:
        cv2 = load_cv2()
        self._pointer = min(max(x, 0), self._width), min(max(y, 0), self._height)
        if event == cv2.EVENT_LBUTTONDOWN:
            self._anchor = self._pointer
        elif event == cv2.EVENT_LBUTTONUP and self._anchor:
            box = self.shown()[-1]
            self._anchor = None
            if min(box[2:]) >= _SMALLEST_DRAG:
                self.boxes.append(box)
