"""Our help to the baselines that climb from one start: many small trials, of which the best is kept.

These methods stop at the nearest optimum, so one run seldom finds a pair that it was not tuned on.
A trial takes a random sample of the frequent words, on a few partly whitened principal components,
and begins from the plan that pairs words of like rank. No `paper` preset has trials.
"""

from collections.abc import Callable
from itertools import cycle
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import dots, spread_of_products
from ...core.maps import Space, procrustes
from ...core.progress import Progress, counted
from ...core.settings import Settings, setting
from ...paper.correspond import induce
from ..self_learning import rotate_in_rounds
from ..soft_matching import expected_cross, reduction

FITTED = 8000
"""How many words give the principal components."""
JUDGED_WORDS, JUDGED_ROUNDS = 2000, 3
LAST_WORDS, LAST_ROUNDS = 4000, 20
SHARPNESS = 2
NARROWEST_POOL, WIDEST_POOL = 1.1, 2.3
"""A sample is drawn from the most frequent words, and from this many times its size."""
type Solver = Callable[[Tensor, Tensor, Tensor], Tensor]
"""From two samples and a first cross-covariance to a rotation."""


class TrialSettings(Settings):
    count: int = setting(0, "Small trials that look for a start; 0 starts as published", ge=0)
    words: int = setting(1000, "Words from each language in a trial", ge=5, le=8192)
    dimensions: int = setting(50, "Principal components in a trial", ge=1)
    whitenings: tuple[Annotated[float, Field(ge=0, le=1)], ...] = setting(
        (0.55, 0.8, 0.3), "Taken in turn; 0 keeps their variances, and 1 levels them", min_length=1
    )


def best_trial(
    x: Tensor, y: Tensor, solve: Solver, settings: TrialSettings, draws: Draws, progress: Progress
) -> Tensor:
    """The mutual pairs of the trial with the best criterion, after some rounds of Procrustes."""
    dimensions = min(settings.dimensions, x.shape[1], y.shape[1])
    reduced = [
        [reduction(side, dimensions, whitening)(side) for side in (x[:FITTED], y[:FITTED])]
        for whitening in settings.whitenings
    ]
    # Criteria can be compared only in one set of coordinates.
    x, y = reduced[0]
    size = min(settings.words, *(int(len(side) / NARROWEST_POOL) for side in (x, y)))
    log_ranks = (torch.arange(size, device=x.device) + 5).log()
    like_ranks = torch.exp(-2 * (log_ranks[:, None] - log_ranks) ** 2)
    scored = []
    for _, (own_x, own_y) in zip(counted("Trials", settings.count, progress), cycle(reduced)):
        pool = int(size * (NARROWEST_POOL + (WIDEST_POOL - NARROWEST_POOL) * draws.uniform(1)))
        u, v = (
            s[draws.permutation(min(pool, len(s)))[:size].sort().values] for s in (own_x, own_y)
        )
        found = Space.linear(solve(u, v, expected_cross(like_ranks, u, v)))
        space = procrustes(x, y, induce(own_x, own_y, [found], JUDGED_WORDS).mutual)
        space = rotate_in_rounds(x, y, [space], JUDGED_ROUNDS, JUDGED_WORDS)
        scored.append((induce(x, y, [space], JUDGED_WORDS).criterion, space))
    best = max(scored, key=lambda one: one[0])[1]
    return induce(
        x, y, [rotate_in_rounds(x, y, [best], LAST_ROUNDS, LAST_WORDS)], LAST_WORDS
    ).mutual


def softly_crossed(mapped: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """XᵀPY / n for the entropic plan between `mapped` and `y`, regularised to suit their spread."""
    logits = dots(mapped * (SHARPNESS / spread_of_products(mapped, y)), y)
    return expected_cross(logits.clamp_(-30, 30).exp_(), x, y)
