import sys

import cv2
import numpy as np

import keepsight
from keepsight import kernels
from keepsight.cli import main
from keepsight.kernels import fft


def test_info_has_the_versions_and_the_build(capsys):
    assert main(["info"]) == 0
    text = capsys.readouterr().out
    for fact in (keepsight.__version__, np.__version__, cv2.__version__, kernels.SIMD, fft.library(), sys.executable):
        assert fact in text


def test_info_works_when_the_extras_do_not(monkeypatch, capsys):
    for module in ("cv2", "matplotlib", "jinja2", "threadpoolctl"):
        monkeypatch.setitem(sys.modules, module, None)
    assert main(["info"]) == 0
    assert "OpenCV does not load" in capsys.readouterr().out
