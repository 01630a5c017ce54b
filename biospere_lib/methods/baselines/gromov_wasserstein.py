"""Gromov-Wasserstein (Alvarez-Melis and Jaakkola, 2018): match words so that distances agree.

The distance matrices are kept as their factors, in float32, and Sinkhorn is not warm-started.
The published regularisation suits 300 dimensions of fastText, so the quick preset sets it from
the spread of the costs instead.
"""

import torch
from torch import Tensor

from ...core.linalg import dots
from ...core.maps import Directions, procrustes
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting
from ..task import Method, Task
from .transport import plan, planned_cross


class GromovSettings(Settings):
    words: int = setting(2000, "Most frequent words matched", ge=10, le=20_000)
    steps: int = setting(1000, "Most outer iterations", ge=1)
    regularisation: float = setting(5e-4, "Weight of the entropy", gt=0)
    sharpness: float = setting(0, "If not 0, it is the costs' spread over this", ge=0)


def coupling(x: Tensor, y: Tensor, settings: GromovSettings, progress: Progress = silent) -> Tensor:
    """The entropic Gromov-Wasserstein plan between equally many unit rows; its rows sum to one.

    With cosine distances, each divided by its mean, the cost is -4 X (Xᵀ T Y) Yᵀ over those
    means, apart from terms that are constant along a row or a column.
    """
    scale = 4 / float((1 - x.mean(0).square().sum()) * (1 - y.mean(0).square().sum()) + 1e-12)
    covariance = torch.outer(x.mean(0), y.mean(0))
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


def start(task: Task) -> Directions:
    settings = task.of(GromovSettings)
    words = min(settings.words, len(task.x), len(task.y))
    matching = coupling(task.x[:words], task.y[:words], settings, task.progress)
    sources, best = torch.arange(words, device=matching.device), matching.argmax(1)
    pairs = torch.stack([sources, best], 1)[matching.argmax(0)[best] == sources]
    return [procrustes(task.x, task.y, pairs)]


QUICK = {"gromov.words": 3000, "gromov.steps": 200, "gromov.sharpness": 4}
METHOD = Method({"gromov": GromovSettings}, start, quick=QUICK, seeds="refused")
