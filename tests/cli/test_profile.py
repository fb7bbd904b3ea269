import re

import pytest

import keepsight
from keepsight import kernels
from keepsight.cli import main
from keepsight.kernels import fft
from tests.evaluation.footage import write_sequence


def test_profile_prints_stages_memory_and_build(tmp_path, capsys):
    assert main(["profile", str(write_sequence(tmp_path, 9)), "--tracker", "fast", "--frames", "5"]) == 0
    text = capsys.readouterr().out
    assert "128x96, box 10,30,24,24\n" in text
    assert len(re.findall(r"(?m)^[a-z ]+( +\d+\.\d{3}){3} +\d+%", text)) == len(keepsight.Tracker.stages) + 2
    assert re.search(r"total .* 100% +5\n", text)
    assert float(re.search(r"tracker ([\d.]+) MB", text)[1]) > 0
    assert kernels.SIMD in text and fft.library() in text


def test_without_a_box_it_says_what_it_follows(tmp_path, capsys):
    assert main(["profile", str(write_sequence(tmp_path, 3) / "img")]) == 0
    assert "the middle; choose one with --box" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("frames", "arguments", "cause"),
    [(1, [], "nothing to time"), (2, ["--frames", "0"], "at least 1"), (2, ["--set", "nonsense=1"], "nonsense")],
)
def test_profile_refuses_clearly(tmp_path, capsys, frames, arguments, cause):
    assert main(["profile", str(write_sequence(tmp_path, frames)), *arguments]) == 1
    assert cause in capsys.readouterr().err
