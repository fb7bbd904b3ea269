import numpy as np
import pytest

import keepsight
from tests.footage import scene, true_box, write_images

experiments = pytest.importorskip("got10k.experiments")

from keepsight.adapters.got10k import Got10kTracker  # noqa: E402

FRAMES = 15


@pytest.fixture
def root(tmp_path):
    """A validation set of one sequence, laid out as GOT-10k is."""
    folder = write_images(tmp_path / "val" / "swing", scene(FRAMES), "{:08}.jpg")
    (tmp_path / "val" / "list.txt").write_text("swing\n")
    np.savetxt(folder / "groundtruth.txt", [true_box(number) for number in range(FRAMES)], delimiter=",")
    (folder / "meta_info.ini").write_text("[METAINFO]\nresolution: (320, 240)\n")
    for label, value in {"cover": 8, "absence": 0, "cut_by_image": 0}.items():
        np.savetxt(folder / f"{label}.label", [value] * FRAMES)
    return tmp_path


def test_the_toolkit_runs_and_scores_it(root, monkeypatch):
    experiment = experiments.ExperimentGOT10k(str(root), "val", str(root / "results"), str(root / "reports"))
    monkeypatch.setattr(experiment, "plot_curves", lambda *_: None)
    tracker = Got10kTracker()
    experiment.run(tracker)
    assert experiment.report([tracker.name])["keepsight-default"]["overall"]["ao"] > 0.85


def test_the_toolkits_rgb_images_track_as_our_bgr_frames_do(tmp_path):
    frames = list(scene(5))
    files = sorted(write_images(tmp_path, frames).iterdir())
    boxes, _ = Got10kTracker("paper").track(files, np.array(true_box(0)))
    own = keepsight.Tracker("paper")
    own.init(frames[0], true_box(0))
    assert np.allclose(boxes[1:], [own.update(frame).box for frame in frames[1:]], atol=1e-3)
