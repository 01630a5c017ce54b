"""Our help to the baselines that climb from one start: many small trials, of which the best is kept.

These methods stop at the nearest optimum, so one run seldom finds a pair that it was not tuned on.
A trial takes a random sample of the frequent words, on a few partly whitened principal components,
and begins from the plan that pairs words of like rank. No `paper` preset has trials.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import dots, spread_of_products
from ...core.maps import Space
from ...core.progress import Progress, counted
from ...core.settings import Settings, setting
from ...paper.correspond import induce
from ..self_learning import rotate_in_rounds
from ..soft_matching import expected_cross, reduction

JUDGED_WORDS, JUDGED_ROUNDS = 2000, 4
SHARPNESS = 2
NARROWEST_POOL, WIDEST_POOL = 1.1, 2.3
"""A sample is drawn from the most frequent words, and from this many times its size."""
type Solver = Callable[[Tensor, Tensor, Tensor], Tensor]
"""From two samples and a first cross-covariance to a rotation."""


class TrialSettings(Settings):
    count: int = setting(0, "Small trials that look for a start; 0 starts as published", ge=0)
    words: int = setting(1000, "Words from each language in a trial", ge=5, le=8192)
    dimensions: int = setting(50, "Principal components in a trial", ge=1)
    whitening: float = setting(0.4, "0 keeps their variances; 1 levels them", ge=0, le=1)


def best_trial(
    x: Tensor, y: Tensor, solve: Solver, settings: TrialSettings, draws: Draws, progress: Progress
) -> Tensor:
    """The mutual pairs of the trial with the best criterion, after a few rounds of Procrustes."""
    dimensions = min(settings.dimensions, x.shape[1], y.shape[1])
    x, y = (reduction(side[:8000], dimensions, settings.whitening)(side) for side in (x, y))
    size = min(settings.words, *(int(len(side) / NARROWEST_POOL) for side in (x, y)))
    log_ranks = (torch.arange(size, device=x.device) + 5).log()
    like_ranks = torch.exp(-2 * (log_ranks[:, None] - log_ranks) ** 2)
    matchings = []
    for _ in counted("Trials", settings.count, progress):
        pool = int(size * (NARROWEST_POOL + (WIDEST_POOL - NARROWEST_POOL) * draws.uniform(1)))
        u, v = (
            side[draws.permutation(min(pool, len(side)))[:size].sort().values] for side in (x, y)
        )
        space = Space.linear(solve(u, v, expected_cross(like_ranks, u, v)))
        space = rotate_in_rounds(x, y, [space], JUDGED_ROUNDS, JUDGED_WORDS)
        matchings.append(induce(x, y, [space], JUDGED_WORDS))
    return max(matchings, key=lambda matching: matching.criterion).mutual


def softly_crossed(mapped: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """XᵀPY / n for the entropic plan between `mapped` and `y`, regularised to suit their spread."""
    logits = dots(mapped * (SHARPNESS / spread_of_products(mapped, y)), y)
    return expected_cross(logits.clamp_(-30, 30).exp_(), x, y)
