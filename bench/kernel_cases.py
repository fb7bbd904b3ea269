"""A call of each kernel at the size that the presets use, with the arithmetic and memory traffic that it needs.

`python bench/kernel_cases.py` prints each one's time beside what the hardware allows. `pytest bench` times the same
calls with pytest-benchmark, on every build.
"""

import timeit
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from keepsight import kernels, scenes
from keepsight.kernels.fft import hartley
from keepsight.kernels.workspace import aligned_zeros, work
from keepsight.parts.features import colour_name_table

# What one Ice Lake Xeon core does in a microsecond, at its nominal 2.8 GHz. Change these for another CPU.
VECTOR_OPERATIONS = 2800 * 2 * 16  # two 16-lane multiply-adds a cycle
SCALAR_STORES = 2800 * 2
CACHE_BYTES = 2800 * 64  # between the second-level cache and the first


class Case(NamedTuple):
    call: Callable[[], object]
    operations: int
    scattered: int
    """Loads or stores at places that the data decide, which go one at a time."""
    size: int

    @property
    def bound(self):
        """In µs, if all three overlapped perfectly."""
        return max(self.operations / VECTOR_OPERATIONS, self.scattered / SCALAR_STORES, self.size / CACHE_BYTES)


def cases(native):
    random, found, space = np.random.default_rng(0), {}, work()

    def floats(*shape):
        array = aligned_zeros(shape)
        array[...] = random.uniform(size=shape)
        return array

    def spectra(channels):
        return floats(channels, 32, 34).view(np.complex64)

    def unit(*shape):
        rows = random.normal(size=shape)
        return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)

    def case(name, *arguments, operations=0, scattered=0, fresh=()):
        """`fresh` are the arrays that the kernel consumes, and that are restored before each call."""
        call, saved = partial(getattr(native, name), *arguments), [array.copy() for array in fresh]

        def restored_call():
            for array, values in zip(fresh, saved, strict=True):
                array[...] = values
            call()

        size = sum(a.nbytes for a in arguments if isinstance(a, np.ndarray) and a is not space and a is not table)
        found[name] = Case(restored_call if fresh else call, operations, scattered, size)
        found[name].call()

    frame, table = native.Frame(scenes.texture(640, 480, 0)), colour_name_table()
    pixels, bins, image, codes = 128 * 128, 32 * 17, floats(3, 128, 128), np.zeros((64, 64), np.uint16)
    region, window = (320, 240, 250, 250), floats(32, 32)
    case("sample", frame, *region, image, operations=54 * pixels, scattered=2 * pixels)
    case(
        "warp", image[0], floats(100, 2, 3) * 2, False, 0, floats(100, 32, 32), operations=25 * 102400, scattered=204800
    )
    case("hog", image, space, floats(31, 32, 32), operations=62 * pixels, scattered=pixels)
    case("colour_codes", image, codes, operations=7 * pixels)
    case("colour_names", codes, table, floats(12, 32, 32), operations=20 * 4096, scattered=4096 * 2)
    case("iif", image, 4, space, floats(32, 32), operations=35 * pixels)
    case("matmul", floats(16, 43), floats(43, 1024), floats(16, 1024), operations=16 * 43 * 1024)
    arguments = table, floats(16, 43), window, space, codes, floats(16, 32, 32)
    case("project_window", frame, *region, 4, 1e-3, *arguments, operations=175 * pixels, scattered=7 * pixels // 2)

    a, b, c, out, one, variance = spectra(16), spectra(16), spectra(16), spectra(16), spectra(1), floats(16, 32, 17)
    case("taper", floats(16, 32, 32), np.ones_like(window), operations=16 * 1024)
    case("cross_power", a, b, one, operations=4 * 16 * bins)
    transform = 2 * 32**3
    case("gaussian_kernel", a, b, 0.1, hartley(32), one, operations=8 * 16 * bins + 2 * transform + 16 * 1024)
    case("highest_cell", one, hartley(32), operations=transform)
    case("blend_dual", spectra(1), one, spectra(1), 1e-4, 0.025, operations=8 * bins)
    case("blend_shifted", a, b, 0.3, 0.4, 0.025, operations=6 * 16 * bins)
    case("blend_moments", a, variance, b, 0.3, 0.4, 0.025, operations=12 * 16 * bins)
    case("fit_moments", a, variance, one, b, c, 5, 2, out, operations=23 * 16 * bins, fresh=[c])
    case("settle", out, b, c, operations=2 * 16 * bins, fresh=[c])
    peak = np.fft.rfft2(np.fft.ifftshift(np.outer(*[np.hanning(32) ** 20] * 2)))[None].astype(np.complex64, order="C")
    case("newton_peak", peak, 32, 0, 0, 3, operations=3 * 10 * bins)
    case("newton_best", peak[:, :1].copy(), 33, 5, operations=33 * 34)

    sums, edges, histogram = floats(65, 65), (0, 64, 0, 64), floats(4096)
    case("blend_histogram", histogram, codes, edges, (12, 52, 12, 52), (24, 40, 24, 40), 0.1, scattered=1344)
    case("tabulate_likelihood", histogram, floats(4096), 2, 1e-5, floats(4096), operations=5 * 4096)
    case("sum_likelihood", codes, edges, histogram, sums, operations=7 * 4096, scattered=4096)
    case("colour_presence", codes, edges, (24, 40, 24, 40), floats(4096), histogram, 1e-5, operations=4 * 4096)
    case("likelihood_plane", sums, window, 2, 1, floats(32, 32), operations=10 * 1024)
    case("box_mean", sums, 32, 32, 16, 16, scattered=16)
    case(
        "fuse_response", one, hartley(32), sums, 6, 6, 0.4, window, spectra(1), operations=2 * transform, scattered=2048
    )
    case("add_contrast", sums, 8, 8, 1, floats(57, 57), operations=8 * 57 * 57)

    source, barriers, profiles, glimpse = image[:, :48, :48].copy(), floats(48, 48), floats(4, 24), 48 * 48
    case("barrier_distance", source, barriers, operations=150 * glimpse, scattered=5 * glimpse)
    case("ring_mean", barriers, 12, 18, operations=60 * 48)
    colours = codes[:48, :48].copy(), histogram
    case("edge_profiles", barriers, 50, *colours, 10, profiles, operations=22 * glimpse, scattered=2 * glimpse)
    case("place_edges", profiles, floats(4, 24), 10, 0.7, 4, 1, 4, 5, operations=72 * 40)

    def banded(count, length):
        band = abs(np.subtract.outer(np.linspace(0, length - 1, count), np.arange(length))) < 2
        return floats(11, count, length) * band / 2

    pyramid, resizers = floats(11, 1500), (banded(24, 48), banded(24, 48))
    case("hog_pyramid", source, *resizers, 4, 1e-4, space, pyramid, operations=11 * 576 * 100, scattered=11 * 576)
    case("colour_pyramid", source, banded(8, 24), banded(16, 24), 0.3, space, pyramid, operations=11 * 10_000)
    mean, sample, weights = floats(10, 1500), floats(10, 1500), floats(10, 1500)
    case("learn_scale", mean, floats(5, 1500), sample, 0.01, 0.03, 2, 0.01, space, weights, operations=28 * 7500)
    case("scale_response", weights, sample, floats(5), np.zeros((1, 1, 6), np.complex64), operations=4 * 7500)

    patches, atoms, members = floats(196, 37), unit(50, 37), np.arange(196, dtype=np.int32).reshape(49, 4)
    columns, grams = unit(49, 16, 37).transpose(0, 2, 1).copy(), floats(49, 16, 16)
    case("cut_patches", image[:1, :32, :32].copy(), 6, 2, 1, patches, operations=4 * 196 * 37)
    case("cluster_patches", patches, np.tile(members, 4), columns, grams, 2, 1, space, operations=49 * 37 * 600)
    case("patch_residuals", patches, members, columns, grams, 0.005, 0.3, space, floats(196), operations=196 * 37 * 17)
    case("lasso", atoms @ atoms.T, patches @ atoms.T, floats(196, 50), floats(196), 0.1, True, operations=196 * 2500)
    case("kmeans", patches, atoms, 1, space, operations=196 * 50 * 38)

    code, samples, gram = aligned_zeros((16, 68, 88), np.int16), floats(69, 1024).round(), floats(69, 69)
    labels, duals = np.where(np.arange(69) < 12, 1, -1).astype(np.float32), np.zeros(69, np.float32)
    case("step_code", image[:, :68, :88].copy(), 4, space, code, operations=130 * 68 * 88)
    code[...] = random.integers(0, 2, code.shape)
    case("score_windows", code, floats(16, 8, 8), space, floats(61, 81), operations=1024 * 68 * 88 // 2)
    case("cut_windows", code, np.zeros((9, 2), np.int32), 8, 8, floats(9, 1024), scattered=9 * 128)
    native.extend_gram(samples, 0, gram)
    case("extend_gram", samples, 60, gram, operations=9 * 65 * 1024)
    scores, arguments = floats(69), (floats(1024), 0.05, 300)
    case("train_svm", samples, gram, labels, 100, duals, scores, *arguments, operations=200_000, fresh=[duals])
    case("drop_idle", labels.copy(), duals, scores, 60, 60, 2, scattered=2 * 69)
    case("merge_prototypes", samples, gram, labels, duals, 60, 10, operations=130_000, fresh=[labels, gram])
    return found


if __name__ == "__main__":
    builds = {build: cases(kernels.load(build)) for build in kernels.available()}
    rows = [
        [f"`{name}`", case.operations / 1e3, case.scattered / 1e3, case.size / 1e3, case.bound]
        + [min(timeit.repeat(build[name].call, number=20, repeat=15)) / 20 * 1e6 for build in builds.values()]
        for name, case in builds[kernels.SIMD].items()
    ]
    headers = ["Kernel", "Operations, 1000s", "Scattered, 1000s", "kB", "Bound, µs", *(f"`{b}`, µs" for b in builds)]
    print(tabulate(rows, headers, "pipe", floatfmt=["", ".0f", ".0f", ".0f", ".1f", *[".1f"] * len(builds)]))
