"""ICP (Hoshen and Wolf, 2018): iterative closest point on principal components, many times over.

Each run draws its components from a random half of the words, with random signs, where the original
uses a randomised solver. In each epoch both maps are solved by least squares in turn, and not
trained by Adam. The two maps are summed into one space.

It makes 60 shorter runs on 2,500 words, and ends with rounds of Procrustes.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import cross, identity, principal_axes, ridge
from ...core.maps import Directions, Space
from ...core.neighbours import top_k
from ...core.progress import counted
from ...core.settings import Settings, setting
from ..self_learning import rotate_in_rounds
from ..task import Method, Task


class IcpSettings(Settings):
    words: int = setting(5000, "Most frequent words in the runs", ge=10)
    components: int = setting(25, "Principal components in the runs", ge=1)
    runs: int = setting(100, "Runs, of which the closest is kept", ge=1)
    epochs: int = setting(100, "Epochs in a run", ge=1)
    cycle: float = setting(0.01, "Weight of the cycle losses", ge=0)
    full_epochs: int = setting(50, "Epochs in all dimensions, twice over", ge=1)
    last_words: int = setting(7500, "Words in the mutual epochs", ge=10)
    rounds: int = setting(0, "Rounds of Procrustes refinement", ge=0)


class Closest(NamedTuple):
    forward: Tensor
    """For each x, the y whose image is nearest."""
    backward: Tensor
    error: float


def _nearest(words: Tensor, images: Tensor) -> tuple[Tensor, float]:
    found = top_k(words, images, 1, images.square().sum(1) / -2)
    return found.rows[:, 0], float(words.square().sum(1).mean() - 2 * found.scores.mean())


def closest(x: Tensor, y: Tensor, f: Tensor, g: Tensor) -> Closest:
    (forward, error_x), (backward, error_y) = _nearest(x, y @ g), _nearest(y, x @ f)
    return Closest(forward, backward, min(error_x, error_y))


def _solve(chosen: Tensor, goals: Tensor, back: Tensor, cycle: float) -> Tensor:
    """The map that takes `chosen` to `goals`, and the goals' images under `back` home again."""
    images = goals @ back
    scatter = cross(chosen, chosen) + cycle * cross(images, images)
    return ridge(scatter, cross(chosen + cycle * images, goals), 1e-5)


def iterate(
    x: Tensor, y: Tensor, found: Closest, epochs: int, cycle: float, mutual: bool = False
) -> tuple[Closest, Tensor, Tensor]:
    g = identity(x)
    for _ in range(epochs):
        of_x, of_y = (torch.arange(len(side), device=x.device) for side in (x, y))
        if mutual and (agreed := found.backward[found.forward] == of_x).any():
            of_x, of_y = of_x[agreed], found.forward[agreed]
        f = _solve(x[found.backward[of_y]], y[of_y], g, cycle)
        g = _solve(y[found.forward[of_x]], x[of_x], f, cycle)
        found = closest(x, y, f, g)
    return found, f, g


def _components(x: Tensor, count: int, draws: Draws) -> Tensor:
    axes = principal_axes(x[draws.permutation(len(x))[: len(x) // 2]])[1][:, :count]
    projected = x @ (axes * draws.normal(axes.shape[1]).sign())
    return projected / projected.std()


def start(task: Task) -> Directions:
    settings = task.of(IcpSettings)
    x, y, runs = task.x[: settings.words], task.y[: settings.words], []
    for _ in counted("ICP", settings.runs, task.progress):
        u, v = (_components(side, settings.components, task.draws) for side in (x, y))
        first = closest(u, v, identity(u), identity(v))
        runs.append(iterate(u, v, first, settings.epochs, settings.cycle)[0])
    task.history["icp"] = [run.error for run in runs]
    best = min(runs, key=lambda run: run.error)
    _, f, g = iterate(x, y, best, settings.full_epochs, settings.cycle)
    x, y = task.x[: settings.last_words], task.y[: settings.last_words]
    _, f, g = iterate(x, y, closest(x, y, f, g), settings.full_epochs, settings.cycle, mutual=True)
    return [Space.factored(f + g.T)]


def refine(task: Task, directions: Directions) -> Space:
    settings = task.of(IcpSettings)
    return rotate_in_rounds(task.x, task.y, directions, settings.rounds, settings.last_words)


_QUICK = {
    "icp.words": 2500,
    "icp.runs": 60,
    "icp.epochs": 40,
    "icp.full_epochs": 6,
    "icp.rounds": 15,
}
METHOD = Method({"icp": IcpSettings}, start, refine, _QUICK, seeds="refused")
