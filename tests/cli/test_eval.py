import argparse
import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from keepsight.cli import main
from keepsight.cli.eval import parse_setting
from tests.evaluation import footage
from tests.evaluation.footage import write_lines, write_sequence


@pytest.fixture
def command(tmp_path):
    write_sequence(tmp_path / "data/short", 12)
    write_sequence(tmp_path / "data/long", 40)
    return ["eval", str(tmp_path / "data"), "--out", str(tmp_path / "out"), "--no-report"]


def summary(tmp_path):
    with (tmp_path / "out/summary.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=1", ("a", [1])),
        ("paper:a = 1e-3, 2", ("paper:a", [0.001, 2])),
        ("a=true,False,none,linear", ("a", [True, False, None, "linear"])),
        ("a=(1,2),(3,4)", ("a", [(1, 2), (3, 4)])),
    ],
)
def test_settings(text, expected):
    assert parse_setting(text) == expected


@pytest.mark.parametrize("text", ["a", "a=", "=1", "a=1,,2"])
def test_malformed_settings(text):
    with pytest.raises(argparse.ArgumentTypeError):
        parse_setting(text)


def test_the_default_tracker_runs_with_progress_and_then_resumes(command, tmp_path, capsys):
    assert main([*command, "-j", "1"]) == 0
    printed = capsys.readouterr()
    assert "52/52" in printed.err and "Reused" not in printed.out
    (row,) = summary(tmp_path)
    assert (row["tracker"], row["precision"]) == ("default", "1")
    assert f"{float(row['auc']):.3f}" in printed.out
    assert main(command) == 0
    assert "Reused 2" in capsys.readouterr().out
    assert summary(tmp_path) == [row]


def test_a_users_tracker_swept_on_listed_sequences(command, tmp_path):
    names = write_lines(tmp_path / "names.txt", ["\ufeffshort\r", ""])
    mine = ["--trackers", f"{footage.__file__}:Oracle", "--set", "shift=0,30", "--sequences", f"@{names}", "-j", "1"]
    assert main([*command, *mine]) == 0
    assert [(row["set:shift"], row["frames"], row["failures"]) for row in summary(tmp_path)] == [
        ("0", "12", "0"),
        ("30", "12", "1"),
    ]


def test_the_manuals_sweep_draws_figure_3(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text(encoding="utf-8")
    words = next(line for line in manual.splitlines() if line.endswith("--out fig3")).split()
    write_sequence(tmp_path / "OTB100/Car4", 4)
    assert main([str(tmp_path / word) if word in ("OTB100", "fig3") else word for word in words[1:]]) == 0
    assert len(list(tmp_path.glob("fig3/plots/sweep-*.png"))) == 1


def test_a_broken_sequence_is_named_and_fails_the_command(command, tmp_path, capsys):
    truth = write_lines(tmp_path / "data/long/groundtruth_rect.txt", ["1,2,3,4", "1,2,three,4"])
    assert main([*command, "--trackers", "fast", "-q"]) == 1
    assert capsys.readouterr().err == f"keepsight: long: {truth}, line 2: cannot read 'three' as a number\n"
    assert summary(tmp_path)[0]["sequences"] == "1"


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_stops_busy_workers_and_the_next_run_resumes(command, tmp_path, monkeypatch, capsys):
    gate = write_lines(tmp_path / "gate", [])
    monkeypatch.setenv("GATE", str(gate))
    command += ["--trackers", f"{footage.__file__}:Stalls"]
    with subprocess.Popen(
        [sys.executable, "-m", "keepsight", *command, "-j", "2"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        try:
            while not (Path(f"{gate}.reached").exists() and list(tmp_path.glob("out/cache/*.npz"))):
                assert process.poll() is None
                time.sleep(0.05)
            os.kill(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=60)[1]  # the pipe closes only when the workers have gone too
        finally:
            gate.unlink()
    assert process.returncode == 130
    assert "resume" in errors and "Traceback" not in errors
    assert main([*command, "-j", "1"]) == 0
    assert "Reused 1 " in capsys.readouterr().out
