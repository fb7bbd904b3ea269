"""Where to look: particles, and training samples on and around the target."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from keepsight.sparse.states import CENTRE, SIZE, TURN, State

Scores = NDArray[np.float64]
"""A log-likelihood for each candidate."""


def diffuse(states: State, random: Generator, shift: float, scale: float, aspect: float, turn: float) -> State:
    """Add Gaussian noise: `shift` in pixels, `scale` and `aspect` to logarithms, `turn` to both angles."""
    noise = random.standard_normal(states.shape)
    moved = states.copy()
    moved[:, CENTRE] += shift * noise[:, CENTRE]
    moved[:, SIZE] *= np.exp(scale * noise[:, 2:3] + aspect * noise[:, 3:4] * [-0.5, 0.5])
    moved[:, TURN:] += turn * noise[:, TURN:]
    return moved


def keep_winner(states: State, scores: Scores, count: int) -> State:
    """Every particle of the next frame starts from the best of this one."""
    return np.tile(states[scores.argmax()], (count, 1))


def resample(states: State, scores: Scores, count: int) -> State:
    """Each particle gets copies in proportion to its likelihood, rounded; the winner makes up any shortfall."""
    order = np.argsort(-scores, kind="stable")
    likelihoods = np.exp(scores[order] - scores[order[0]])
    kept = np.repeat(order, np.rint(count * likelihoods / likelihoods.sum()).astype(int))[:count]
    copies: State = states[np.concatenate([np.full(count - len(kept), order[0]), kept])]
    return copies


def jittered(state: State, random: Generator, count: int, pixels: float = 1.0) -> State:
    """The state itself, then copies with their centres moved a little."""
    states = np.tile(state, (count, 1))
    states[1:, CENTRE] += pixels * random.standard_normal((count - 1, 2))
    return states


def corner_shifted(state: State, random: Generator, count: int, pixels: float = 0.6) -> State:
    """The state itself, then copies with each edge moved a little."""
    states = np.tile(state, (count, 1))
    near, far = np.minimum(pixels, state[SIZE] / 16) * random.standard_normal((2, count - 1, 2)).clip(-3, 3)
    states[1:, CENTRE] += (near + far) / 2
    states[1:, SIZE] += far - near
    return states


def background(state: State, random: Generator, count: int, gap: float = 0.25) -> State:
    """Copies about one size away, and at least `gap` sizes away along each axis."""
    states = np.tile(state, (count, 1))
    offsets = random.standard_normal((count, 2))
    states[:, CENTRE] += np.copysign(abs(offsets).clip(gap, 3), offsets) * state[SIZE]
    return states


def size_of(state: State) -> float:
    return math.sqrt(state[2] * state[3])
