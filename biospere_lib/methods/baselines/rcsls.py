"""RCSLS (Joulin et al., 2018): from Procrustes, climb the CSLS of the seed pairs.

It follows the released code with its centring switched on: the map is unconstrained, and a step
that raises the loss is kept while the rate halves. The rate is not chosen on held-out pairs.

It changes nothing.
"""

import math

from torch import Tensor

from ...core.linalg import cross, dots, polar
from ...core.maps import Directions, Space
from ...core.neighbours import NEIGHBOURHOOD, top_k
from ...core.progress import counted
from ...core.settings import Settings, setting
from ..task import Method, Task


class RcslsSettings(Settings):
    steps: int = setting(11, "Full-batch subgradient steps", ge=0)
    rate: float = setting(25, "First learning rate", gt=0)


def loss_and_gradient(
    paired_x: Tensor, paired_y: Tensor, x: Tensor, y: Tensor, matrix: Tensor
) -> tuple[float, Tensor]:
    """Minus the mean CSLS of the pairs, with dot products for cosines, and its gradient.

    With the neighbours held, the loss is linear in the matrix.
    """
    near_targets = y[top_k(dots(paired_x, matrix.T), y, NEIGHBOURHOOD).rows].mean(1)
    near_sources = x[top_k(dots(paired_y, matrix), x, NEIGHBOURHOOD).rows].mean(1)
    gradient = cross(paired_x, near_targets - 2 * paired_y) + cross(near_sources, paired_y)
    return float((gradient * matrix).sum()) / len(paired_x), gradient / len(paired_x)


def fit_seeds(task: Task, _: Directions) -> Space:
    settings, paired = task.of(RcslsSettings), (task.x[task.known[:, 0]], task.y[task.known[:, 1]])
    matrix, rate, losses = polar(cross(*paired)), settings.rate, [math.inf]
    for _step in counted("RCSLS", settings.steps, task.progress):
        loss, gradient = loss_and_gradient(*paired, task.x, task.y, matrix)
        matrix = matrix - rate * gradient
        if loss > min(losses):
            rate /= 2
        losses.append(loss)
    task.history["rcsls"] = losses[1:]
    return Space.linear(matrix)


METHOD = Method({"rcsls": RcslsSettings}, refine=fit_seeds, seeds="required")
