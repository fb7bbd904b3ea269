"""Measure how speed and memory hold across sizes, frame types, builds and many targets, on generated scenes.

    python bench/speed.py [SECTION ...]

Run it on an idle machine. Frames arrive in one reused buffer, as from a camera.
"""

import argparse
import itertools
import os
import subprocess
import sys
import time

import numpy as np
from tabulate import tabulate

import keepsight
from keepsight import profiling, scenes

PRESETS = ["default", "fast", "paper"]
VGA, HD, UHD = (640, 480), (1280, 720), (3840, 2160)
REPEATS = 5


def scene(size, side, count=24, target=None, seed=0):
    """A target that circles, so that the frames can be played in a loop."""
    background = scenes.texture(*size, seed, grain=max(8, side / 2))
    target = scenes.sprite(1, max(96, side)) if target is None else target
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    x, y = (size[0] - side + 0.6 * side * np.cos(angles)) / 2, (size[1] - side + 0.6 * side * np.sin(angles)) / 2
    boxes = [(left, top, side, side) for left, top in zip(x, y, strict=True)]
    return [scenes.render(background, [(target, box)]) for box in boxes], boxes


def run_ms(preset, frames, box, view=lambda buffer: buffer):
    """The time of each update."""
    tracker, buffer, times = keepsight.Tracker(preset), frames[0].copy(), []
    tracker.init(view(frames[0]), box)
    for frame in frames[1:]:
        np.copyto(buffer, frame)
        given, began = view(buffer), time.perf_counter()
        tracker.update(given)
        times.append(1e3 * (time.perf_counter() - began))
    return times


def update_ms(*arguments):
    """Each update's least time over a few identical runs: its own work, without the machine's interruptions."""
    return np.min([run_ms(*arguments) for _ in range(REPEATS)], axis=0)


def means_in_turns(*cases):
    """As [case, preset], the mean of such least times. The cases take turns, so that drift hits all alike."""
    runs = [[[run_ms(preset, *case) for preset in PRESETS] for case in cases] for _ in range(REPEATS)]
    return np.min(runs, axis=0).mean(axis=-1)


def in_new_process(call, **variables):
    """The value of a call to one of this file's functions, with no thread variables set."""
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")} | variables
    code = f"import sys; sys.path.insert(0, sys.argv[1]); import speed; print(speed.{call})"
    return float(subprocess.check_output([sys.executable, "-c", code, sys.path[0]], env=environment))


def worst_case():
    frames, boxes = scene(HD, 32)
    video = frames * 8 + [scenes.texture(*HD, 0, grain=16)] * 30 + frames * 4
    times = [update_ms(preset, video, boxes[0]) for preset in PRESETS]
    yield "Mean ms, 720p, lost for a tenth of the time", [t.mean() for t in times]
    yield "p99 / mean", [np.percentile(t, 99) / t.mean() for t in times]
    yield "Worst / mean", [t.max() / t.mean() for t in times]
    yield "`init` ms", [in_new_process(f"init_ms({preset!r}, 20)") for preset in PRESETS]
    yield "First `init` of a process, ms", [in_new_process(f"init_ms({preset!r}, 1)") for preset in PRESETS]


def init_ms(preset, count):
    (frame,), (box,) = scene(VGA, 64, 1)
    tracker, times = keepsight.Tracker(preset), []
    for _ in range(count):
        began = time.perf_counter()
        tracker.init(frame, box)
        times.append(time.perf_counter() - began)
    return 1e3 * np.median(times)


def mean_overlap(preset, frames, boxes):
    from keepsight.evaluation.metrics import overlap

    tracker = keepsight.Tracker(preset)
    tracker.init(frames[0], boxes[0])
    found = np.array([tracker.update(frame).box for frame in frames[1:] + frames])
    return overlap(found, np.array(boxes[1:] + boxes)).mean()


def sizes():
    cases = {}
    for label, size, side in (("16 px in VGA", VGA, 16), ("200 px in 720p", HD, 200), ("1,000 px in 4K", UHD, 1000)):
        fine = np.random.default_rng(0).normal(0, 45, (side, side, 1)) * (size == UHD)
        target = (scenes.resized(scenes.sprite(1), (0, 0, 96, 96), side, side) / 2 + 64 + fine).clip(0, 255)
        frames, boxes = scene(size, side, target=target.astype(np.uint8))
        cases[label] = frames * 2, boxes[0]
    large, spare = itertools.cycle(frames), frames[0].copy()

    def after_4k_copy(buffer):
        np.copyto(spare, next(large))
        return buffer

    cases["16 px in VGA, after a 4K copy"] = *cases["16 px in VGA"], after_4k_copy
    means = means_in_turns(*cases.values())
    yield from zip((f"Mean ms, {label}" for label in cases), means, strict=True)
    yield "4K / VGA", means[2] / means[0]
    shrunk = [f.reshape(270, 8, 480, 8, 3).mean(axis=(1, 3)).round().astype(np.uint8) for f in frames]
    yield "Overlap, finely textured, in 4K", [mean_overlap(preset, frames, boxes) for preset in PRESETS]
    boxes = [tuple(value / 8 for value in box) for box in boxes]
    yield "Overlap, the same shrunk 8× first", [mean_overlap(preset, shrunk, boxes) for preset in PRESETS]


def frame_types():
    frames, boxes = scene(VGA, 64)
    kinds = {
        "Grey": (lambda f: f[..., 1].copy(), lambda f: f),
        "BGRA": (lambda f: np.dstack([f, f[..., 0]]), lambda f: f),
        "16-bit BGR": (lambda f: f * np.uint16(257), lambda f: f),
        "Cropped": (lambda f: np.pad(f, ((9, 9), (9, 9), (0, 0))), lambda f: f[9:-9, 9:-9]),
        "Strided": (lambda f: f.repeat(2, 0).repeat(2, 1), lambda f: f[::2, ::2]),
        "float32 BGR": (lambda f: f / np.float32(255), lambda f: f),
    }
    cases = [([store(frame) for frame in frames] * 3, boxes[0], view) for store, view in kinds.values()]
    plain, *others = means_in_turns((frames * 3, boxes[0]), *cases)
    yield from zip((f"{label} / BGR" for label in kinds), others / plain, strict=True)


def mean_ms(preset):
    frames, boxes = scene(VGA, 64)
    return update_ms(preset, frames * 4, boxes[0]).mean()


def builds():
    def times(**variables):
        return np.array([in_new_process(f"mean_ms({preset!r})", **variables) for preset in PRESETS])

    best = times()
    yield "`scipy.fft` / pyFFTW", times(KEEPSIGHT_FFT="scipy") / best
    for build in keepsight.kernels.available()[1:]:
        yield f"`{build}` / `{keepsight.kernels.SIMD}`", times(KEEPSIGHT_SIMD=build) / best


def cpu_share(preset):
    frames, boxes = scene(VGA, 64)
    time.sleep(0.5)  # OpenBLAS's threads spin for a while after NumPy is imported
    wall, cpu = time.perf_counter(), time.process_time()
    update_ms(preset, frames * 10, boxes[0])
    return (time.process_time() - cpu) / (time.perf_counter() - wall)


def cores():
    background, targets = scenes.texture(*HD, 0), [scenes.sprite(k) for k in range(50)]
    boxes = [[(20 + 120 * (k % 10) + 2 * i, 20 + 135 * (k // 10) + i, 48, 48) for k in range(50)] for i in range(25)]
    frames = [scenes.render(background, zip(targets, row, strict=True)) for row in boxes]

    def play(multi):
        began = time.perf_counter()
        for frame in frames[1:] + frames[-2::-1]:
            multi.update(frame)
        return time.perf_counter() - began

    def speed_up(preset):
        """The two take turns, so that the machine's drift hits both alike."""
        pair = [keepsight.MultiTracker(preset, workers=workers) for workers in (1, 2)]
        for multi, box in itertools.product(pair, boxes[0]):
            multi.add(frames[0], box)
        one, two = np.min([[play(multi) for multi in pair] for _ in range(REPEATS)], axis=0)
        return one / two

    yield "50 targets, speed on two cores / on one", [speed_up(preset) for preset in PRESETS]
    yield "One tracker, CPU time / wall time", [in_new_process(f"cpu_share({preset!r})") for preset in PRESETS]


def resident_mb():
    import psutil

    return psutil.Process().memory_info().rss / 1e6


def process_mb(preset, updates, inits):
    """With no work to repeat, what the process holds; otherwise how much that grows."""
    frames, boxes = scene(VGA, 64, 12)
    tracker, random = keepsight.Tracker(preset), np.random.default_rng(0)

    def repeat(updates, inits):
        for _ in range(inits):
            tracker.init(frames[0], (200, 150, *random.uniform(8, 300, 2)))
        tracker.init(frames[0], boxes[0])
        for index in range(updates):
            tracker.update(frames[index % 12] if index % 200 < 180 else frames[0][::-1, ::-1] // 9)

    repeat(1000, 200)
    before = resident_mb()
    repeat(updates, inits)
    return resident_mb() - before if updates or inits else before - sum(frame.nbytes for frame in frames[1:]) / 1e6


def memory():
    frames, boxes = scene(VGA, 64, 1)
    trackers = [keepsight.Tracker(preset) for preset in PRESETS]
    for tracker in trackers:
        profiling.warm_up(tracker, frames[0], boxes[0])
    yield "MB a tracker", [profiling.memory(tracker, frames[0]).peak / 1e6 for tracker in trackers]
    yield "MB a process, with one VGA frame", [in_new_process(f"process_mb({p!r}, 0, 0)") for p in PRESETS]
    code = "import time; t = time.perf_counter(); import keepsight; print(time.perf_counter() - t)"
    yield "`import keepsight`, s", [min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))]


def endurance():
    yield "MB gained over 100,000 frames", [in_new_process("process_mb('default', 100_000, 0)")]
    yield "MB gained over 10,000 inits", [in_new_process("process_mb('default', 0, 10_000)")]


SECTIONS = {section.__name__: section for section in (worst_case, sizes, frame_types, builds, cores, memory, endurance)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    rows = [[label, *values] for name in parser.parse_args().sections or SECTIONS for label, values in SECTIONS[name]()]
    print(tabulate(rows, ["", *(f"`{preset}`" for preset in PRESETS)], "pipe", floatfmt=".2f"))
