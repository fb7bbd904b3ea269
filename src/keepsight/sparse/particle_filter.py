"""The loop that 11 of the survey's trackers share: draw particles, cut their patches, judge them, learn."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels import native
from keepsight.kernels.workspace import Floats
from keepsight.settings import one_of, within
from keepsight.sparse import samplers, states
from keepsight.sparse.base import SparseConfig, SparseTracker
from keepsight.sparse.samplers import Scores
from keepsight.sparse.states import State


@dataclass(frozen=True, kw_only=True)
class ParticleConfig(SparseConfig):
    particles: int = within(600, 2, 4000)
    shift_noise: float = within(0.08, 0, 2)
    least_shift_noise: float = within(4.0, 0, 1000)
    scale_noise: float = within(0.008, 0, 0.2)
    aspect_noise: float = within(0.003, 0, 0.2)
    turn_noise: float = within(0.0, 0, 0.2)


@dataclass(frozen=True, kw_only=True)
class PrunedConfig(ParticleConfig):
    prune: bool = one_of(True, False)
    shortlist: int = within(60, 1, 4000)


class Candidates(NamedTuple):
    states: State
    patches: Floats


class Verdict(NamedTuple):
    scores: NDArray[np.floating]
    """Log-likelihoods, at most 0."""
    codes: Floats
    """Whatever `learn` needs to know of each candidate."""


class Winner(NamedTuple):
    state: State
    patch: Floats
    code: Floats
    score: float


ConfigT = TypeVar("ConfigT", bound=ParticleConfig)


class ParticleTracker(SparseTracker[ConfigT]):
    """A subclass gives `config`, `begin`, `judge` and `learn`, and with a `PrunedConfig` also `screen`."""

    stages = ("propose", "observe", "choose", "learn")
    shape: ClassVar[tuple[int, int]] = 32, 32
    """Rows and columns of a patch."""
    survivors: ClassVar[Callable[[State, Scores, int], State]] = samplers.keep_winner
    """Which particles the next frame's start from."""

    @abstractmethod
    def judge(self, candidates: Candidates) -> Verdict:
        """Solve the sparse model, and score the candidates by it."""

    @abstractmethod
    def learn(self, frame: native.Frame, winner: Winner) -> None:
        """Update the model."""

    def screen(self, patches: Floats) -> Floats:
        """A cheap first score, higher for better. Only the best `shortlist` patches are judged."""
        raise NotImplementedError(f"{type(self).__name__} has a PrunedConfig, so it must define screen")

    def cut(self, frame: native.Frame, where: State) -> Floats:
        """Grey patches of 0..255, as [state, row, column]."""
        return states.cut(frame, where, self.shape)

    def place(self, state: State) -> None:
        super().place(state)
        self.particles = np.tile(state, (self.config.particles, 1))

    def follow(self, frame: native.Frame) -> float:
        winner = self.search(frame)
        self.learn(frame, winner)
        return winner.score

    def search(self, frame: native.Frame) -> Winner:
        return self.choose(self.observe(frame, self.propose(frame)))

    def propose(self, frame: native.Frame, spread: float = 1.0) -> State:
        config = self.config
        shift = spread * max(config.least_shift_noise, config.shift_noise * samplers.size_of(self.state))
        noises = shift, config.scale_noise, config.aspect_noise, config.turn_noise
        return states.confine(samplers.diffuse(self.particles, self.random, *noises), self.state, frame)

    def observe(self, frame: native.Frame, where: State) -> Candidates:
        return Candidates(where, self.cut(frame, where))

    def choose(self, candidates: Candidates) -> Winner:
        config = self.config
        if isinstance(config, PrunedConfig) and config.prune and config.shortlist < len(candidates.states):
            kept = np.argsort(-self.screen(candidates.patches), kind="stable")[: config.shortlist]
            candidates = Candidates(candidates.states[kept], candidates.patches[kept])
        scores, codes = self.judge(candidates)
        best = scores.argmax()
        self.state = candidates.states[best].copy()
        self.particles = type(self).survivors(candidates.states, scores.astype(np.float64), config.particles)
        return Winner(self.state, candidates.patches[best].copy(), codes[best].copy(), float(scores[best]))
