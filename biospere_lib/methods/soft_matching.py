"""A start that takes seconds: annealed soft matching of small random samples.

The state is one small matrix, the cross-covariance C = XᵀPY under a soft matching P. Each step
compares fresh samples through C, and takes the next C from their matching. The strongest
directions of C count most at first, so broad topics are matched before single words.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ..core.draws import Draws
from ..core.linalg import cross, dots, spread_of_products, unit
from ..core.maps import Chain, Space, normalisation, projection
from ..core.progress import Progress, counted, silent
from ..core.settings import Settings, setting
from .signatures import Signatures

_BITS = math.log2(math.e)
SINKHORN_SWEEPS = 3
ANCHOR_WEIGHT = 0.1
SNAPSHOTS = 25


class MatchSettings(Settings):
    steps: int = setting(76, "Steps in one start", ge=1)
    words: int = setting(8000, "Most frequent words that samples come from", ge=10)
    sample: int = setting(1000, "Words from each language in a step", ge=5, le=8192)
    dimensions: int = setting(80, "Principal components kept", ge=1)
    whitening: float = setting(0.54, "0 keeps their variances; 1 levels them", ge=0, le=1)
    first_focus: float = setting(1, "Power of C's singular values at first", ge=0, le=8)
    last_focus: float = setting(0.3, "And at the last step", ge=0, le=8)
    sharpness: float = setting(2.5, "Standard deviation of the logits", gt=0, le=20)
    frequency: float = setting(0.6, "Penalty on differences of log rank", ge=0, le=8)
    signature: float = setting(0.35, "Reward for like signatures, which falls to 0", ge=0, le=8)
    evenness: float = setting(0.45, "How much less a word counts in a crowded place", ge=0, le=4)


class Snapshot(NamedTuple):
    step: int
    reduction: Space
    covariance: Tensor
    focus: float

    @property
    def space(self) -> Space:
        return self.reduction + Space.factored(self.covariance, self.focus)

    @property
    def strength(self) -> float:
        """The sum of C's singular values. It jumps when the matching converges."""
        return float(torch.linalg.svdvals(self.covariance).sum())


class SoftMatch(NamedTuple):
    history: tuple[Snapshot, ...]

    @property
    def space(self) -> Space:
        return self.history[-1].space


def soft_match(
    x: Tensor,
    y: Tensor,
    settings: MatchSettings = MatchSettings(),
    seed: int = 0,
    progress: Progress = silent,
    *,
    pairs: Tensor | None = None,
    anchored: bool = False,
    signed: tuple[Signatures, Signatures] | None = None,
) -> SoftMatch:
    """One start, on normalised vectors in order of frequency.

    It begins from `pairs` of rows if there are any, and from frequency order alone otherwise.
    `anchored` pairs are trusted, and pull on every step. `signed` holds the signatures of the
    sampled words; without them, the settings `signature` and `evenness` do nothing.
    """
    words = min(settings.words, len(x), len(y))
    size = min(settings.sample, words // 2)
    dimensions = min(settings.dimensions, max(2, words // 8))
    reduce = Space(*(reduction(side[:words], dimensions, settings.whitening) for side in (x, y)))
    draws = Draws(seed, x.device)
    sources, targets = (_Sampler(side, size, draws) for side in reduce(x[:words], y[:words]))
    rank_gaps = (sources.log_ranks[:, None] - targets.log_ranks).abs()
    prior = rank_gaps * (-settings.frequency * _BITS)
    if pairs is None:
        first = expected_cross(torch.exp(-2 * rank_gaps**2), sources.means, targets.means)
    else:
        first = cross(*reduce(x[pairs[:, 0]], y[pairs[:, 1]]))
    covariance, history = first, []
    for step in counted("Soft matching", settings.steps, progress):
        done = step / settings.steps
        focus = settings.first_focus + (settings.last_focus - settings.first_focus) * done
        i, j = sources.draw(), targets.draw()
        xs, ys = sources.x[i], targets.x[j]
        # The samples have length one already, so each map's own scaling is passed over.
        halves = Space.factored(covariance, focus)
        u, v = unit(halves.source.steps[0](xs)), unit(halves.target.steps[0](ys))
        u *= settings.sharpness * _BITS / spread_of_products(u, v)
        masses = None
        if signed:
            reward = settings.signature * _BITS * (1 - done)
            u = torch.cat([u, reward * signed[0].traits[i]], 1)
            v = torch.cat([v, signed[1].traits[j]], 1)
            masses = _mass(signed[0].crowding[i], settings), _mass(signed[1].crowding[j], settings)
        kernel = dots(u, v).add_(prior).clamp_(-60, 60).exp2_()
        covariance = expected_cross(kernel, xs, ys, masses)
        if step % max(1, settings.steps // SNAPSHOTS) == 0 or step == settings.steps:
            history.append(Snapshot(step, reduce, covariance, focus))
        if anchored:
            pull = ANCHOR_WEIGHT * covariance.norm() / first.norm().clamp_min(1e-20)
            covariance = covariance + pull * first
    return SoftMatch(tuple(history))


def _mass(crowding: Tensor, settings: MatchSettings) -> Tensor:
    """Ten forms of a verb in one language should weigh no more than its two in the other."""
    return len(crowding) * (-settings.evenness * crowding).softmax(0)


def expected_cross(
    kernel: Tensor, x: Tensor, y: Tensor, masses: tuple[Tensor, Tensor] | None = None
) -> Tensor:
    """XᵀPY / n, where Sinkhorn's sweeps scale `kernel` to a P whose rows and columns sum to
    `masses`, or else to one.
    """
    of_rows, of_columns = masses or (1, 1)
    columns = kernel.new_ones(len(y))
    for _ in range(SINKHORN_SWEEPS):
        rows = of_rows / (kernel @ columns)
        columns = of_columns / (rows @ kernel)
    return cross(x * rows[:, None], dots(kernel, (y * columns[:, None]).T)) / len(x)


def reduction(x: Tensor, dimensions: int, whitening: float) -> Chain:
    """Normalise, keep some partly whitened principal components, and normalise again."""
    chain = normalisation(x)
    chain += projection(chain(x), dimensions, whitening)
    return chain + normalisation(chain(x))


class _Sampler:
    """Draws one word from each band of neighbouring ranks, so that the prior never changes."""

    def __init__(self, x: Tensor, size: int, draws: Draws) -> None:
        self.width, self.draws = len(x) // size, draws
        self.x, self.means = x, x[: size * self.width].unflatten(0, (size, self.width)).mean(1)
        self.places = torch.arange(size, device=x.device)
        self.log_ranks = ((self.places + 0.5) * self.width + 5).log()
        self.chosen = draws.integers(self.width, size)

    def draw(self) -> Tensor:
        # Never the same word twice running: a chance match would vote for itself.
        skip = 1 + self.draws.integers(max(1, self.width - 1), len(self.places))
        self.chosen = (self.chosen + skip) % self.width
        return self.places * self.width + self.chosen
