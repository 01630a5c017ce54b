"""ICP (Hoshen and Wolf, 2018): iterative closest point on principal components, many times over.

Each run draws its components from a random half of the words, with random signs, where the
original uses a randomised solver. In each epoch both maps are solved by least squares in turn,
and not trained by Adam. The two maps are summed into one space.
"""

from typing import NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from ..linalg import cross, identity, principal_axes
from ..maps import Space
from ..neighbours import top_k
from ..stage import Draws, Settings, counted
from ..task import Method, Task, Views, no_refinement


class IcpSettings(Settings):
    words: int = Field(default=5000, ge=10, description="Most frequent words in the runs")
    components: int = Field(default=25, ge=1, description="Principal components in the runs")
    runs: int = Field(default=100, ge=1, description="Runs, of which the closest is kept")
    epochs: int = Field(default=100, ge=1, description="Epochs in a run")
    cycle: float = Field(default=0.01, ge=0, description="Weight of the cycle losses")
    full_epochs: int = Field(default=50, ge=1, description="Epochs in all dimensions, twice over")
    last_words: int = Field(default=7500, ge=10, description="Words in the mutual epochs")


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
    ridge = identity(chosen) * (1e-5 * scatter.diagonal().mean() + 1e-20)
    return torch.linalg.solve(scatter + ridge, cross(chosen + cycle * images, goals))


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


def start(task: Task) -> Views:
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


METHOD = Method(
    start,
    no_refinement,
    {"icp": IcpSettings},
    {
        "quick": {"icp.words": 2500, "icp.runs": 60, "icp.epochs": 40, "icp.full_epochs": 15},
        "paper": {},
    },
    equal_widths=True,
    seeds="refused",
)
