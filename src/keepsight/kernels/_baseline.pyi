"""The interface of every build of the kernels. Arrays are C-contiguous; ext/ documents their shapes."""

from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.workspace import Floats, Spectrum

KINDS: dict[np.dtype[Any], int]

@final
class Frame:
    @property
    def height(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def planes(self) -> int: ...
    def __new__(cls, array: NDArray[Any], rgb: bool = ..., black: float = ..., gain: float = ...) -> Frame: ...
    def brightened(self, gain: float) -> Frame: ...

def matmul(left: Floats, right: Floats, out: Floats) -> None: ...
def extend_gram(rows: Floats, known: int, gram: Floats) -> None: ...
def sample(frame: Frame, cx: float, cy: float, width: float, height: float, out: Floats) -> None: ...
def warp(image: Floats, maps: Floats, nearest: bool, outside: float, out: Floats) -> None: ...
def hog(image: Floats, work: Floats, out: Floats, noise: float = ...) -> None: ...
def colour_codes(image: Floats, out: NDArray[np.uint16]) -> None: ...
def colour_names(codes: NDArray[np.uint16], table: NDArray[np.uint8], out: Floats) -> None: ...
def iif(image: Floats, window: int, work: Floats, out: Floats) -> None: ...
def step_code(image: Floats, window: int, work: Floats, out: NDArray[np.int16]) -> None: ...
def taper(features: Floats, window: Floats) -> None: ...
def cross_power(a: Spectrum, b: Spectrum, out: Spectrum) -> None: ...
def blend_shifted(model: Spectrum, sample: Spectrum, row: float, column: float, rate: float) -> None: ...
def highest_cell(spectrum: Spectrum, hartley: Floats) -> tuple[int, int]: ...
def gaussian_kernel(x: Spectrum, z: Spectrum, falloff: float, hartley: Floats, out: Spectrum) -> None: ...
def blend_dual(dual: Spectrum, kernel: Spectrum, label: Spectrum, ridge: float, rate: float) -> None: ...
def project_window(
    frame: Frame,
    cx: float,
    cy: float,
    width: float,
    height: float,
    cell: int,
    noise: float,
    table: NDArray[np.uint8],
    projection: Floats,
    window: Floats,
    work: Floats,
    codes: NDArray[np.uint16],
    out: Floats,
) -> None: ...
def blend_moments(
    mean: Spectrum, variance: Floats, sample: Spectrum, row: float, column: float, rate: float
) -> None: ...
def fit_moments(
    mean: Spectrum,
    variance: Floats,
    label: Spectrum,
    confined: Spectrum,
    multiplier: Spectrum,
    spread: float,
    penalty: float,
    out: Spectrum,
) -> None: ...
def settle(result: Spectrum, confined: Spectrum, multiplier: Spectrum) -> None: ...
def blend_histogram(
    histogram: Floats,
    codes: NDArray[np.uint16],
    visible: tuple[float, float, float, float],
    box: tuple[float, float, float, float],
    hole: tuple[float, float, float, float],
    rate: float,
) -> None: ...
def tabulate_likelihood(target: Floats, surroundings: Floats, doubt: float, unseen: float, out: Floats) -> None: ...
def colour_presence(
    codes: NDArray[np.uint16],
    visible: tuple[float, float, float, float],
    box: tuple[float, float, float, float],
    target: Floats,
    likelihood: Floats,
    unseen: float,
) -> float: ...
def sum_likelihood(
    codes: NDArray[np.uint16], visible: tuple[float, float, float, float], likelihood: Floats, sums: Floats
) -> None: ...
def likelihood_plane(sums: Floats, window: Floats, gain: float, floor: float, out: Floats) -> None: ...
def box_mean(sums: Floats, x: float, y: float, width: float, height: float) -> float: ...
def fuse_response(
    response: Spectrum,
    hartley: Floats,
    sums: Floats,
    half_width: int,
    half_height: int,
    weight: float,
    prior: Floats,
    out: Spectrum,
) -> tuple[int, int, float]: ...
def add_contrast(sums: Floats, rows: int, columns: int, weight: float, scores: Floats) -> None: ...
def barrier_distance(image: Floats, out: Floats) -> None: ...
def ring_mean(values: Floats, inner: int, outer: int) -> float: ...
def edge_profiles(
    distances: Floats, ceiling: float, codes: NDArray[np.uint16], likelihood: Floats, reach: int, out: Floats
) -> None: ...
def place_edges(
    profiles: Floats, first: Floats, edge: int, threshold: float, mass: float, stay: float, cut: float, match: float
) -> tuple[float, float, float, float]: ...
def newton_peak(
    spectrum: Spectrum, columns: int, row: float, column: float, steps: int
) -> tuple[float, float, float]: ...
def newton_best(spectrum: Spectrum, count: int, steps: int) -> float: ...
def hog_pyramid(
    image: Floats, down: Floats, across: Floats, cell: int, noise: float, work: Floats, out: Floats
) -> None: ...
def colour_pyramid(image: Floats, down: Floats, across: Floats, gain: float, work: Floats, out: Floats) -> None: ...
def scale_response(weights: Floats, sample: Floats, label: Floats, out: Spectrum) -> None: ...
def learn_scale(
    mean: Floats,
    spread: Floats,
    sample: Floats,
    turns: float,
    rate: float,
    distrust: float,
    ridge: float,
    work: Floats,
    weights: Floats,
) -> None: ...
def lasso(
    gram: Floats,
    correlations: Floats,
    codes: Floats,
    explained: Floats,
    penalty: float,
    positive: bool = ...,
    ridge: float = ...,
    steps: int = ...,
) -> None: ...
def kmeans(points: Floats, centres: Floats, rounds: int, work: Floats, inertia: float = ...) -> None: ...
def cut_patches(image: Floats, side: int, stride: int, flatness: float, out: Floats) -> None: ...
def patch_residuals(
    patches: Floats,
    members: NDArray[np.int32],
    columns: Floats,
    grams: Floats,
    penalty: float,
    good_enough: float,
    work: Floats,
    out: Floats,
) -> int: ...
def cluster_patches(
    patches: Floats,
    members: NDArray[np.int32],
    columns: Floats,
    grams: Floats,
    inertia: float,
    rounds: int,
    work: Floats,
) -> None: ...
def score_windows(code: NDArray[np.int16], weights: Floats, work: Floats, out: Floats) -> None: ...
def cut_windows(code: NDArray[np.int16], corners: NDArray[np.int32], rows: int, columns: int, out: Floats) -> None: ...
def train_svm(
    samples: Floats,
    gram: Floats,
    counts: Floats,
    cost: float,
    duals: Floats,
    scores: Floats,
    weights: Floats,
    tolerance: float,
    steps: int,
) -> float: ...
def drop_idle(counts: Floats, duals: Floats, scores: Floats, old: int, budget: int, far: float) -> None: ...
def merge_prototypes(
    samples: Floats, gram: Floats, counts: Floats, duals: Floats, budget: int, fewest_positives: int
) -> int: ...
