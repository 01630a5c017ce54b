"""Gromov-Wasserstein (Alvarez-Melis and Jaakkola, 2018): match words so that distances agree.

The distance matrices are kept as their factors, in float32, and Sinkhorn is not warm-started.

It runs as 48 of our trials, and then briefly on 4,000 words. The regularisation follows the spread
of the costs, since the published one suits only fastText's 300 dimensions.
"""

import torch
from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import cross, dots, polar
from ...core.maps import Directions, procrustes
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, Stages, setting
from ..task import Method, Task
from .transport import plan, planned_cross
from .trials import TrialSettings, best_trial, softly_crossed

TRIAL_STEPS = 45


class GromovSettings(Settings):
    words: int = setting(2000, "Most frequent words matched", ge=10, le=20_000)
    steps: int = setting(1000, "Most outer iterations", ge=1)
    # The authors' 5e-4 weighs against half this cost.
    regularisation: float = setting(1e-3, "Weight of the entropy", gt=0)
    sharpness: float = setting(0, "If not 0, it is the costs' spread over this", ge=0)


def coupling(
    x: Tensor,
    y: Tensor,
    settings: GromovSettings,
    progress: Progress = silent,
    first: Tensor | None = None,
) -> Tensor:
    """The entropic Gromov-Wasserstein plan between equally many unit rows; its rows sum to one.

    With cosine distances, each divided by its mean, the cost is -4 X (Xᵀ T Y) Yᵀ over those
    means, apart from terms that are constant along a row or a column. `first` is the Xᵀ T Y to
    begin from, if not that of the uniform plan.
    """
    scale = 4 / float((1 - x.mean(0).square().sum()) * (1 - y.mean(0).square().sum()) + 1e-12)
    covariance = torch.outer(x.mean(0), y.mean(0)) if first is None else first
    # Centring adds only such constant terms, and makes the spread of the costs meaningful.
    centred_x, centred_y = x - x.mean(0), y - y.mean(0)
    for _ in counted("Gromov-Wasserstein", settings.steps, progress):
        gain = dots(centred_x @ (scale * covariance), centred_y)
        relative = settings.sharpness and max(float(gain.std()), 1e-20) / settings.sharpness
        matching = plan(gain, relative or settings.regularisation, 30)
        before, covariance = covariance, planned_cross(x, matching, y) / len(x)
        if (covariance - before).norm() < 1e-4 * covariance.norm():
            break
    return matching


def _trial(x: Tensor, y: Tensor, covariance: Tensor) -> Tensor:
    """The same iteration, with a few sweeps of Sinkhorn."""
    x, y = x - x.mean(0), y - y.mean(0)
    for _ in range(TRIAL_STEPS):
        covariance = softly_crossed(x @ covariance, x, y)
    return polar(covariance)


def frequent_coupling(
    x: Tensor,
    y: Tensor,
    settings: GromovSettings,
    trials: TrialSettings,
    draws: Draws,
    progress: Progress,
) -> Tensor:
    """The plan between the most frequent words, from the best trial if there are any."""
    first, words = None, min(settings.words, len(x), len(y))
    if trials.count:
        pairs = best_trial(x, y, _trial, trials, draws, progress)
        first = cross(x[pairs[:, 0]], y[pairs[:, 1]]) / len(pairs)
    return coupling(x[:words], y[:words], settings, progress, first)


def start(task: Task) -> Directions:
    settings = task.of(GromovSettings), task.of(TrialSettings)
    matching = frequent_coupling(task.x, task.y, *settings, task.draws, task.progress)
    sources, best = torch.arange(len(matching), device=matching.device), matching.argmax(1)
    pairs = torch.stack([sources, best], 1)[matching.argmax(0)[best] == sources]
    return [procrustes(task.x, task.y, pairs)]


QUICK = {"gromov.words": 4000, "gromov.steps": 6, "gromov.sharpness": 25, "trials.count": 48}
STAGES: Stages = {"trials": TrialSettings, "gromov": GromovSettings}
METHOD = Method(STAGES, start, quick=QUICK, seeds="refused")
