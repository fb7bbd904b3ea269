"""What each part of a preset adds in AUC and costs in time, by taking it out.

    python bench/ablation.py ../shared/sequences default
    python bench/ablation.py ../shared/sequences paper

AUC is the mean of runs from the true first box and from boxes a little larger and smaller, which halves the luck of
a single run. Times are CPU times, with the variants taking turns on each sequence.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from tabulate import tabulate

import keepsight
from keepsight.evaluation import overlap
from keepsight.io.datasets import find_sequences
from keepsight.parts.geometry import Target

START_SCALES = (1.0, 1.05, 0.95)
ALWAYS_LEARN = {"learn_odds": -50, "learn_span": 0.01, "wariness": 0, "follow_odds": -50, "refollow_odds": -50}
NEVER_SEARCH = {"search_tiles": 0, "scout_interval": 0, "search_odds": -50, "jump_odds": 50, "svm_interval": 1000}
NO_COLOUR = {"colour_weight": 0, "likelihood_gain": 0, "search_colour": 0}
NO_COLOUR |= {"contrast_odds": 0, "stranger_cost": 0, "absence_cost": 0}
PRINTED_OCCLUSION = {"region_side": 14, "atoms": 50, "patch_flatness": 0, "residual_limit": 0.04}
PRINTED_OCCLUSION |= {"occlusion_limit": 20 / 196, "update_limit": 5 / 196}
PRINTED_ACCEPTANCE = {"jump_odds": -50, "jump_margin": 50, "search_odds": -50, "trust_odds": -50}
PRINTED_SEARCH = {"search_tiles": 0, "search_reach": 1}
VARIANTS = {
    "default": {
        "The preset": {},
        "The paper's filter in place of the linear one": {"filter": "kernel", "window": 2.5, "ridge": 1e-4},
        "No variance weighting, in either filter": {"variance_weight": 0, "scale_distrust": 0},
        "No colour evidence in locating and judging": NO_COLOUR,
        "No likelihood channel": {"likelihood_gain": 0},
        "No outline": {"outline": False},
        "No anchor to the first frame": {"anchor": 0, "scale_anchor": 0, "own_share": 0, "memory_share": 0},
        "No shape filter": {"aspect_interval": 1000},
        "No change of size or shape": {"aspect_gain": 0, "scale_gain": 0, "scale_interval": 1000},
        "No momentum": {"momentum": 0},
        "Learning from every frame": ALWAYS_LEARN,
        "No say for the occlusion test": {"occlusion_odds": 0, "occlusion_gate": 0, "atom_interval": 1000},
        "No re-detection": NEVER_SEARCH,
        "No look-alikes": {"scout_interval": 0},
        "No grip and no relighting": {"grip_reach": 0, "relighting": False},
    },
    "paper": {
        "The preset": {},
        "The occlusion test as printed": PRINTED_OCCLUSION,
        "The filters learn from every frame": ALWAYS_LEARN,
        "Only O starts a search and accepts its result": PRINTED_ACCEPTANCE,
        "The search stays within one size": PRINTED_SEARCH,
        "All four as printed": PRINTED_OCCLUSION | ALWAYS_LEARN | PRINTED_ACCEPTANCE | PRINTED_SEARCH,
    },
}


def measure(preset, sequence):
    """[variant, (AUC, share of frames ok while off target, ms)]"""
    clip = sequence.load()
    frames, present, rows = list(clip.frames()), ~np.isnan(clip.truth[1:, 0]), []
    for changes in VARIANTS[preset].values():
        runs = []
        for scale in START_SCALES:
            tracker = keepsight.Tracker(preset, **changes)
            tracker.init(frames[0], Target.of(clip.truth[0]).scaled(scale, scale).box)
            began = time.process_time()
            results = [tracker.update(frame) for frame in frames[1:]]
            ms = 1e3 * (time.process_time() - began) / len(results)
            overlaps = np.nan_to_num(overlap([result.box for result in results], clip.truth[1:]))
            wrong = (overlaps < 0.1) & [result.ok for result in results]
            runs.append([(overlaps[present, None] > np.linspace(0, 1, 21)).mean(), wrong.mean(), ms])
        rows.append(np.mean(runs, axis=0))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root")
    parser.add_argument("preset", choices=VARIANTS)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    sequences = [s for s in find_sequences(args.root) if s.is_otb or args.preset != "paper"]
    with ProcessPoolExecutor(args.jobs) as pool:
        means = np.mean(list(pool.map(partial(measure, args.preset), sequences)), axis=0)
    rows = [
        [label, auc, auc - means[0, 0], *rest] for label, (auc, *rest) in zip(VARIANTS[args.preset], means, strict=True)
    ]
    headers = [f"{len(sequences)} sequences", "AUC", "Change", "Ok while off target", "ms"]
    print(tabulate(rows, headers, "pipe", floatfmt=["", ".3f", "+.3f", ".1%", ".2f"]))


if __name__ == "__main__":
    main()
