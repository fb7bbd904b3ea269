import sys
from types import ModuleType

import pytest

from keepsight.extras import MissingExtraError
from keepsight.io import opencv


def test_without_opencv_the_message_is_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    monkeypatch.setattr(opencv, "installed_wheels", list)
    with pytest.raises(MissingExtraError, match=r'not installed.*pip install "\.\[video\]"') as caught:
        opencv.load_cv2()
    assert "uninstall" not in str(caught.value)


@pytest.mark.parametrize("remains", [None, ModuleType("cv2")], ids=["does not import", "empty folder"])
def test_a_broken_wheel_is_to_be_uninstalled_first(monkeypatch, remains):
    monkeypatch.setitem(sys.modules, "cv2", remains)
    with pytest.raises(MissingExtraError, match=r'pip uninstall opencv-\S+\n.*pip install "\.\[video\]"'):
        opencv.load_cv2()
