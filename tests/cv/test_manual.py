"""The code in docs/opencv.md runs, and its table of Params is the real one."""

import re
from pathlib import Path

import pytest

import keepsight.cv
from tests.footage import scene, true_box

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "opencv.md").read_text(encoding="utf-8")
FROM_OPENCV, FROM_DLIB = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def run(code, **names):
    names["first_frame"], *names["frames"] = scene(10)
    exec(code, names)
    return names


def test_the_opencv_snippet():
    assert run(FROM_OPENCV, box=true_box(0))["box"] == pytest.approx(true_box(9), abs=3)


def test_the_dlib_snippet():
    names = run(FROM_DLIB, left=30, top=30, right=77, bottom=69)
    assert [names[side] for side in ("left", "top", "right", "bottom")] == pytest.approx([39, 30, 86, 69], abs=3)


def test_the_table_lists_the_fields_that_act():
    kinds = {name[7:-7]: kind for name, kind in vars(keepsight.cv).items() if name.endswith("_Params")}
    acting = {(name, field) for name, kind in kinds.items() for field in kind._acts}
    assert set(re.findall(r"^\| (KCF|CSRT|MIL|Nano|Vit) \| `(\w+)` \|", PAGE, re.MULTILINE)) == acting
