"""How well the occlusion count O tells the target from a half-covered target and from background.

    python bench/occlusion.py ../shared/sequences

On the OTB sequences, with true boxes, and a dictionary that is refreshed from them every fifth frame.
"""

import argparse

import numpy as np
from scipy.stats import mannwhitneyu
from tabulate import tabulate

import keepsight
from keepsight.io.datasets import find_sequences
from keepsight.kernels import native
from keepsight.parts.geometry import Target
from keepsight.parts.occlusion import OcclusionTest

SIDE = 32
WHOLE = Target(SIDE / 2, SIDE / 2, SIDE, SIDE)
HALVES = [np.s_[: SIDE // 2], np.s_[SIDE // 2 :], np.s_[:, : SIDE // 2], np.s_[:, SIDE // 2 :]]
PAPER = keepsight.Tracker("paper").config
TESTS = {
    "As printed": PAPER.replace(region_side=14, atoms=50, patch_flatness=0, residual_limit=0.04),
    "Means removed": PAPER.replace(region_side=14, atoms=50),
    "Means removed, a dictionary a region: `paper`": PAPER,
    "The same with 49 patches: `default`": keepsight.Config(),
}


def crop(frame, target):
    out = np.empty((1, SIDE, SIDE), np.float32)
    target.sample(frame, out)
    return out[0]


def views(clip, random):
    """For each frame: the target, the target half covered by background, and that background."""
    for index, (image, box) in enumerate(zip(clip.frames(), clip.truth, strict=True)):
        if np.isnan(box).any():
            continue
        frame, target = native.Frame(image), Target.of(box)
        places = random.uniform(size=(50, 2)) * (frame.width - box[2], frame.height - box[3]) + box[2:] / 2
        apart = (abs(places - (target.x, target.y)) / box[2:]).max(axis=1).clip(max=1)
        clear, background = crop(frame, target), crop(frame, target.at(*places[apart.argmax()]))
        covered = clear.copy()
        covered[HALVES[index % 4]] = background[HALVES[index % 4]]
        yield [native.Frame(view) for view in (clear, covered, background)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root")
    counts, random = {label: [] for label in TESTS}, np.random.default_rng(0)
    for sequence in find_sequences(parser.parse_args().root):
        if sequence.is_otb:
            first, *later = views(sequence.load(), random)
            for label, config in TESTS.items():
                test = OcclusionTest(config, first[0], WHOLE)
                for index, trio in enumerate(later, 1):
                    counts[label].append([test.measure(view, WHOLE) for view in trio])
                    if index % 5 == 0:
                        test.study(trio[0], WHOLE)()
    rows = []
    for label, measured in counts.items():
        clear, *others = np.transpose(measured)
        rows.append([label, *(mannwhitneyu(other, clear).statistic / clear.size**2 for other in others)])
    print(tabulate(rows, ["Area under ROC", "Against half covered", "Against background"], "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
