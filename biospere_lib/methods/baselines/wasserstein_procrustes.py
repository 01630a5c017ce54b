"""Wasserstein-Procrustes (Grave et al., 2019): a convex start, then stochastic matching.

The Gram matrices are kept as their factors. As in the released script there is no refinement, which
the paper's best figures have.

The stochastic phase runs as 48 of our trials, in place of the convex start. It then runs briefly in
all the dimensions, and MUSE's refinement follows.
"""

from functools import partial

from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import cross, dots, polar, principal_axes
from ...core.maps import Directions, Space
from ...core.progress import Progress, counted
from ...core.settings import Settings, Stages, setting
from ..self_learning import rotate_in_rounds
from ..task import Method, Task
from .transport import plan, planned_cross
from .trials import TrialSettings, best_trial, softly_crossed

TRIAL_STEPS, TRIAL_BATCH = 150, 400


class WassersteinSettings(Settings):
    convex_words: int = setting(2500, "Words in the convex start", ge=10, le=8192)
    convex_steps: int = setting(100, "Its Frank-Wolfe steps", ge=1)
    words: int = setting(20_000, "Most frequent words that are sampled", ge=10)
    batch: int = setting(500, "Words a side; doubles each epoch", ge=2, le=8192)
    steps: int = setting(5000, "Steps in an epoch; quartered each epoch", ge=1)
    epochs: int = setting(5, "Epochs", ge=0, le=8)
    rate: float = setting(500, "Learning rate", gt=0)
    regularisation: float = setting(0.05, "Of Sinkhorn's plans", gt=0)
    rounds: int = setting(0, "Rounds of Procrustes refinement", ge=0)


def _half_whitened(x: Tensor) -> Tensor:
    variances, axes = principal_axes(x)
    return x @ (axes * variances**-0.25) @ axes.T


def convex_start(x: Tensor, y: Tensor, settings: WassersteinSettings, progress: Progress) -> Tensor:
    """Minimise ‖P Kx - Ky P‖² over doubly stochastic P, and return the rotation that P implies."""
    words = min(settings.convex_words, len(x), len(y))
    x, y = _half_whitened(x[:words]), _half_whitened(y[:words])
    y = y * (cross(x, x).norm() / cross(y, y).norm()).sqrt()
    # The gradient needs P only through P X and Pᵀ Y.
    p_x, p_y = x.mean(0).repeat(words, 1), y.mean(0).repeat(words, 1)
    for step in counted("Convex start", settings.convex_steps, progress):
        along_x = p_x @ cross(x, x) - 2 * y @ cross(y, p_x)
        towards = plan(-dots(along_x, x) - dots(y @ cross(y, y), p_y), settings.regularisation)
        p_x = p_x.lerp(dots(towards, x.T), 2 / (2 + step))
        p_y = p_y.lerp(cross(towards, y), 2 / (2 + step))
    return polar(cross(p_x, y))


def _trial(draws: Draws, x: Tensor, y: Tensor, first: Tensor) -> Tensor:
    """The stochastic phase, in small."""
    rotation = polar(first)
    for _ in range(TRIAL_STEPS):
        u, v = (side[draws.permutation(len(side))[:TRIAL_BATCH]] for side in (x, y))
        rotation = polar(rotation + len(u) * softly_crossed(u @ rotation, u, v))
    return rotation


def _first_rotation(task: Task) -> Tensor:
    x, y, trials = task.x, task.y, task.of(TrialSettings)
    if not trials.count:
        return convex_start(x, y, task.of(WassersteinSettings), task.progress)
    pairs = best_trial(x, y, partial(_trial, task.draws), trials, task.draws, task.progress)
    return polar(cross(x[pairs[:, 0]], y[pairs[:, 1]]))


def start(task: Task) -> Directions:
    settings, rotation = task.of(WassersteinSettings), _first_rotation(task)
    sides = task.x[: settings.words], task.y[: settings.words]
    for epoch in range(settings.epochs):
        size = min(settings.batch * 2**epoch, 8192, *map(len, sides))
        for _ in counted(f"Epoch {epoch + 1}", settings.steps // 4**epoch, task.progress):
            x, y = (side[task.draws.permutation(len(side))[:size]] for side in sides)
            matching = plan(dots(x @ rotation, y), settings.regularisation)
            rotation = polar(rotation + settings.rate / size * planned_cross(x, matching, y))
    return [Space.linear(rotation)]


def refine(task: Task, directions: Directions) -> Space:
    rounds = task.of(WassersteinSettings).rounds
    return rotate_in_rounds(task.x, task.y, directions, rounds, 15_000, mutual=False)


_BRIEF = {"wasserstein.words": 5000, "wasserstein.steps": 120, "wasserstein.epochs": 3}
_QUICK = _BRIEF | {"wasserstein.rounds": 5, "trials.count": 48}
_STAGES: Stages = {"trials": TrialSettings, "wasserstein": WassersteinSettings}
METHOD = Method(_STAGES, start, refine, _QUICK, seeds="refused")
