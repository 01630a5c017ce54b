"""DeMa-BWE (Zhou et al., 2019): map each language to where the other's words are dense.

The paper's seeds are the words spelt alike, so use `--identical` to follow it; any seeds work. The
two maps are summed into one space, and the last pair of them is kept.

It starts from Procrustes on the seeds, and not from random rotations, and takes 100 larger steps in
place of 150,000.
"""

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from ...core.draws import Draws
from ...core.linalg import cross, polar
from ...core.maps import Directions, Space
from ...core.progress import counted
from ...core.settings import Settings, setting
from ...paper.cyclegan import descend
from ..task import Method, Task


class DemaSettings(Settings):
    steps: int = setting(150_000, "Adam steps", ge=0)
    words: int = setting(20_000, "Most frequent words in each mixture", ge=10)
    batch: int = setting(2048, "Words from each language in a step", ge=1)
    variance: float = setting(0.01, "Of the noise and of each Gaussian", gt=0)
    rate: float = setting(1e-3, "Learning rate", gt=0)
    seed_pairs: int = setting(2000, "Most frequent seed pairs used", ge=1)
    warm: bool = setting(False, "Start from Procrustes on the seeds")


def _one_way(
    x: Tensor, y: Tensor, there: Tensor, back: Tensor, settings: DemaSettings, draws: Draws
) -> Tensor:
    """The density loss of x·there under the mixture on y, and half the round trip's loss."""
    rows = draws.integers(len(x), settings.batch)
    noisy = x[rows] + settings.variance**0.5 * draws.normal(len(rows), x.shape[1])
    mapped, log_ranks = noisy @ there, torch.arange(len(y), device=y.device).log1p()
    log_weights = ((rows.log1p()[:, None] - log_ranks).abs() / -2).log_softmax(1)
    # The centres have length one, so only this part of the distance differs among them.
    terms = torch.addmm(log_weights, mapped / settings.variance, y.T)
    # Terms far below the largest change no sum, and their gradients would be slow denormals.
    peaks = terms.detach().amax(1)
    mixture = peaks + (terms - peaks[:, None]).clamp_min(-25).exp().sum(1).log()
    likelihood = mixture - mapped.square().sum(1) / (2 * settings.variance)
    round_trip = 1 - cosine_similarity(noisy, mapped @ back).mean()
    return -likelihood.mean() - there.slogdet().logabsdet + 0.5 * round_trip


@torch.enable_grad()
def fit_seeds(task: Task, _: Directions) -> Space:
    settings, draws, width = task.of(DemaSettings), task.draws, task.x.shape[1]
    x, y = task.x[: settings.words], task.y[: settings.words]
    seeds = task.known[: settings.seed_pairs]
    known_x, known_y = task.x[seeds[:, 0]], task.y[seeds[:, 1]]
    paired = cross(known_x, known_y)
    starts = torch.stack([paired, paired.T]) if settings.warm else draws.normal(2, width, width)
    f, g = (polar(start).requires_grad_() for start in starts)
    optimiser = torch.optim.Adam([f, g], settings.rate)
    for _step in counted("DeMa", settings.steps, task.progress):
        density = _one_way(x, y, f, g, settings, draws) + _one_way(y, x, g, f, settings, draws)
        cosines = cosine_similarity(known_x @ f, known_y) + cosine_similarity(known_y @ g, known_x)
        descend(optimiser, density + 10 * (2 - cosines.mean()))
    return Space.factored((f + g.T).detach())


_QUICK = {"dema.steps": 100, "dema.words": 4000, "dema.batch": 256, "dema.rate": 4e-3}
_WARM = {"dema.seed_pairs": 10_000, "dema.warm": True}
METHOD = Method({"dema": DemaSettings}, refine=fit_seeds, quick=_QUICK | _WARM, seeds="required")
