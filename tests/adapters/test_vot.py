"""The adapter, driven by TraX's own client and by the VOT toolkit. scripts/check-vot.sh runs the latter."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from tests.footage import scene, true_box, write_images

trax = pytest.importorskip("trax")
Client = pytest.importorskip("trax.client").Client

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the toolkit uses sockets there")


@contextmanager
def session(*words):
    command = [sys.executable, "-m", "keepsight.adapters.vot", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        client = Client(stream=(process.stdin.fileno(), process.stdout.fileno()), log=lambda _: None)
        yield client
        client.quit()
    assert process.returncode == 0


def run(client, folder, frames, region):
    """The box and confidence for each frame after the first."""
    images = [{"color": trax.FileImage.create(str(folder / f"{number + 1}.png"))} for number in frames]
    client.initialize(images[0], [(region, {})], {})
    replies = [client.frame(image, {}, [])[0][0] for image in images[1:]]
    return [(box.bounds(), float(properties["confidence"])) for box, properties in replies]


def test_it_tracks_and_is_restarted_from_a_polygon(tmp_path):
    write_images(tmp_path, scene(12))
    x, y, width, height = true_box(6, target=1)
    polygon = trax.Polygon.create([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])
    with session("fast") as client:
        assert client.tracker_name == "keepsight-fast"
        first = run(client, tmp_path, range(6), trax.Rectangle.create(*true_box(0)))
        second = run(client, tmp_path, range(6, 12), polygon)
    assert first[-1][0] == pytest.approx(true_box(5), abs=3)
    assert second[-1][0] == pytest.approx(true_box(11, target=1), abs=3)


@pytest.mark.parametrize("words", [[], ["--report-absence"]])
def test_a_lost_target_has_a_low_confidence_and_an_empty_box_if_asked(tmp_path, words):
    write_images(tmp_path, scene(12, blank=range(5, 12)))
    with session(*words) as client:
        replies = run(client, tmp_path, range(12), trax.Rectangle.create(*true_box(0)))
    assert replies[-1][1] < replies[2][1]
    assert (replies[-1][0][2:] == (0, 0)) == bool(words)


@pytest.mark.parametrize("kind", ["unsupervised", "supervised"])
def test_the_toolkit_runs_an_experiment_with_it(kind, tmp_path, monkeypatch):
    pytest.importorskip("vot.workspace", reason="needs vot-toolkit and its own OpenCV: run scripts/check-vot.sh")
    from vot import toolkit_version
    from vot.experiment import run_experiment
    from vot.workspace import Workspace

    if kind == "supervised" and toolkit_version() == "0.9.0":
        pytest.skip("this version's supervised experiment fails before it reaches any TraX tracker")

    sequence = tmp_path / "sequences" / "swing"
    write_images(sequence / "color", scene(20), "{:08}.jpg")
    np.savetxt(sequence / "groundtruth.txt", [true_box(number) for number in range(20)], "%d", delimiter=",")
    files = {
        "sequences/swing/sequence": "channels.color=color/%08d.jpg\nformat=default\nfps=30\nname=swing\n",
        "sequences/list.txt": "swing\n",
        "config.yaml": "stack: ./stack.yaml\nregistry: [./trackers.ini]\n",
        "stack.yaml": f"title: Local\nexperiments:\n  baseline:\n    type: {kind}\n",
        "trackers.ini": "[keepsight]\nprotocol = trax\ncommand = python -m keepsight.adapters.vot default\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin", prepend=os.pathsep)
    workspace = Workspace.load(str(tmp_path))
    (tracker,) = workspace.registry.resolve("keepsight", storage=workspace.storage.substorage("results"))
    (experiment,) = workspace.stack
    run_experiment(experiment, tracker, workspace.dataset)
    (trajectory,) = experiment.gather(tracker, workspace.dataset["swing"])
    last = trajectory.region(19)
    assert (last.x, last.y, last.width, last.height) == pytest.approx(true_box(19), abs=4)
    assert float(trajectory.properties(19)["confidence"]) > 0.5
