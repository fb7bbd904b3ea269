"""LSK (Liu et al. 2011): mean shift on a histogram of local codes, with votes for the centre."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import within
from keepsight.sparse import states
from keepsight.sparse.base import SparseConfig, SparseTracker
from keepsight.sparse.jit import compiled
from keepsight.sparse.local_coding import NEIGHBOURS, code_locally, select_atoms
from keepsight.sparse.solvers import TINY
from keepsight.sparse.states import CENTRE, SIZE, State

Doubles = NDArray[np.float64]

_SIDE = 5
_AREA, _SIDES = 1024, (14, 72)
"""The target is resampled to about this many pixels, and this range of pixels a side."""
_DICTIONARY_SHARE = 0.15
_SHIFTS = 20


@dataclass(frozen=True, kw_only=True)
class LSKConfig(SparseConfig):
    margin: int = within(12, 2, 64)
    flatness: float = within(2.0, 0, 64)
    error_scale: float = within(1.0, 1e-4, 100)
    vote_spread: float = within(16.0, 0.1, 100)
    scale_step: float = within(1.03, 1, 1.25)
    scale_rate: float = within(0.5, 0, 1)
    learning_rate: float = within(0.05, 0, 1)


class _Field(NamedTuple):
    """The codes of every patch of a window, as [row, column, neighbour]."""

    atoms: NDArray[np.int32]
    weights: Floats
    likelihoods: Floats


class LSK(SparseTracker[LSKConfig]):
    config = LSKConfig()
    stages = ("locate", "resize", "learn")

    def begin(self, frame: native.Frame) -> None:
        stretch = np.sqrt(self.state[SIZE] / self.state[SIZE][::-1])
        self.sides = np.rint(math.sqrt(_AREA) * stretch).clip(*_SIDES).astype(int)
        patches = self._patches(frame, self.state, 0)
        patches = patches.reshape(-1, patches.shape[2])
        self.atoms = select_atoms(patches, round(_DICTIONARY_SHARE * len(patches)))
        field = self._field(frame, self.state, 0)
        self.histogram = self._histogram(field)
        # Each atom votes for the centre from the places where the first frame used it.
        used = field.atoms.ravel()
        order = np.argsort(used, kind="stable")
        rows, columns = np.divmod(order // NEIGHBOURS, field.atoms.shape[1])
        shares = field.weights.ravel()[order] / (np.bincount(used, field.weights.ravel())[used[order]] + TINY)
        self.ballots = np.searchsorted(used[order], np.arange(len(self.atoms) + 1)), rows, columns, shares

    def follow(self, frame: native.Frame) -> float:
        self.locate(frame)
        self.resize(frame)
        return self.learn(frame)

    def locate(self, frame: native.Frame) -> None:
        """Mean shift finds the histogram's mode; the strongest vote near it is the centre."""
        margin = self.config.margin
        field = self._field(frame, self.state, margin)
        mode = _mean_shift(*field, self.histogram, margin)
        offsets = np.arange(2 * margin + 1)
        across, down = np.exp(-0.5 * ((offsets - mode[:, None]) / self.config.vote_spread) ** 2)
        support = (self._votes(field, margin) + TINY) * np.outer(down, across)
        row, column = np.unravel_index(support.argmax(), support.shape)
        shift = np.array([_refined(support[row], int(column)), _refined(support[:, column], int(row))]) - margin
        moved: State = self.state.copy()
        moved[CENTRE] += shift * self.state[SIZE] / self.sides
        self.state = states.confine(moved, self.state, frame)

    def resize(self, frame: native.Frame) -> None:
        """Move towards whichever of three sizes gathers the most votes at its centre."""
        factors, margin = self.config.scale_step ** np.array([0, -1, 1]), 2
        fields = [self._field(frame, _scaled(self.state, factor), margin) for factor in factors]
        best = np.argmax([self._votes(field, margin)[margin, margin] for field in fields])
        self.state = states.confine(_scaled(self.state, factors[best] ** self.config.scale_rate), self.state, frame)

    def learn(self, frame: native.Frame) -> float:
        field = self._field(frame, self.state, 0)
        histogram = self._histogram(field)
        match = np.sqrt(histogram * self.histogram).sum() * field.likelihoods.mean()
        self.histogram = self.histogram + self.config.learning_rate * (histogram - self.histogram)
        return math.log(match + TINY)

    def _patches(self, frame: native.Frame, state: State, margin: int) -> Floats:
        columns, rows = counts = self.sides + 2 * margin
        window = np.concatenate([state[CENTRE], state[SIZE] * counts / self.sides])
        patches = np.empty((rows - _SIDE + 1, columns - _SIDE + 1, _SIDE * _SIDE + 1), np.float32)
        image = states.picture(frame, window, (rows, columns))[None]
        native.cut_patches(image, _SIDE, 1, self.config.flatness, patches.reshape(-1, patches.shape[2]))
        return patches

    def _field(self, frame: native.Frame, state: State, margin: int) -> _Field:
        patches = self._patches(frame, state, margin)
        rows, columns, length = patches.shape
        atoms, weights, errors = code_locally(patches.reshape(-1, length), self.atoms)
        likelihoods = np.exp(-errors / self.config.error_scale).reshape(rows, columns)
        return _Field(atoms.reshape(rows, columns, -1), abs(weights).reshape(rows, columns, -1), likelihoods)

    def _histogram(self, field: _Field) -> Doubles:
        return _histogram(field.atoms, field.weights, len(self.atoms), 0, 0.0, 0.0)

    def _votes(self, field: _Field, margin: int) -> Doubles:
        votes: Doubles = ndimage.gaussian_filter(_vote(*field, *self.ballots, 2 * margin + 1), 1.0, mode="constant")
        return votes


def _scaled(state: State, factor: float) -> State:
    scaled = state.copy()
    scaled[SIZE] *= factor
    return scaled


def _refined(line: Doubles, peak: int) -> float:
    """The top of the parabola through a peak and its neighbours."""
    if not 0 < peak < len(line) - 1:
        return peak
    before, top, after = line[peak - 1 : peak + 2]
    return float(peak + (after - before) / (2 * (2 * top - before - after) + TINY))


@compiled
def _profile(shape: tuple[int, ...], margin: int, left: float, top: float, row: int, column: int) -> float:
    """Epanechnikov's kernel at a patch of the field, for a box whose corner is (left, top)."""
    height, width = shape[0] - 2 * margin, shape[1] - 2 * margin
    down, across = (2 * (row - top) + 1) / height - 1, (2 * (column - left) + 1) / width - 1
    return max(0.0, 1 - down * down - across * across)


@compiled
def _histogram(atoms: NDArray[np.int32], weights: Floats, bins: int, margin: int, left: float, top: float) -> Doubles:
    counts = np.zeros(bins)
    for row in range(atoms.shape[0]):
        for column in range(atoms.shape[1]):
            share = _profile(atoms.shape, margin, left, top, row, column)
            if share > 0:
                for k in range(NEIGHBOURS):
                    counts[atoms[row, column, k]] += share * weights[row, column, k]
    counts /= counts.sum() + TINY
    return counts


@compiled
def _mean_shift(
    atoms: NDArray[np.int32], weights: Floats, likelihoods: Floats, target: Doubles, margin: int
) -> Doubles:
    """The corner (left, top) of the box in the field at which its histogram is locally most like the target's."""
    left = top = float(margin)
    for _ in range(_SHIFTS):
        ratios = np.sqrt(target / (_histogram(atoms, weights, len(target), margin, left, top) + TINY))
        total = across = down = 0.0
        for row in range(atoms.shape[0]):
            for column in range(atoms.shape[1]):
                if _profile(atoms.shape, margin, left, top, row, column) > 0:
                    pull = 0.0
                    for k in range(NEIGHBOURS):
                        pull += weights[row, column, k] * ratios[atoms[row, column, k]] * likelihoods[row, column]
                    total += pull
                    across += pull * (column - left - (atoms.shape[1] - 1) / 2 + margin)
                    down += pull * (row - top - (atoms.shape[0] - 1) / 2 + margin)
        across, down = across / (total + TINY), down / (total + TINY)
        left, top = min(max(left + across, 0), 2 * margin), min(max(top + down, 0), 2 * margin)
        if across * across + down * down < 0.01:
            break
    return np.array([left, top])


@compiled
def _vote(
    atoms: NDArray[np.int32],
    weights: Floats,
    likelihoods: Floats,
    starts: NDArray[np.int64],
    rows: NDArray[np.int64],
    columns: NDArray[np.int64],
    shares: Doubles,
    side: int,
) -> Doubles:
    """Votes for each of side × side corners of the box. Atom j's ballots are those from starts[j] to starts[j + 1]."""
    votes = np.zeros((side, side))
    for row in range(atoms.shape[0]):
        for column in range(atoms.shape[1]):
            for k in range(NEIGHBOURS):
                atom, weight = atoms[row, column, k], weights[row, column, k] * likelihoods[row, column]
                for ballot in range(starts[atom], starts[atom + 1]):
                    top, left = row - rows[ballot], column - columns[ballot]
                    if 0 <= top < side and 0 <= left < side:
                        votes[top, left] += weight * shares[ballot]
    return votes
