"""GeoMM (Jawanpuria et al., 2019): a rotation for each language and a metric that they share.

The original runs Riemannian conjugate gradients. Its objective is ridge regression in W = U₁ B U₂ᵀ,
so we solve it exactly and factor the answer. The penalty is not validated.

The penalty is 1,000, the larger of the two in the authors' scripts.
"""

from torch import Tensor

from ...core.linalg import cross, principal_axes
from ...core.maps import Directions, Space
from ...core.settings import Settings, setting
from ..task import Method, Task


class GeommSettings(Settings):
    penalty: float = setting(100, "λ, the weight of ‖B‖² / 2", gt=0)


def bilinear_form(x: Tensor, y: Tensor, pairs: Tensor, penalty: float) -> Tensor:
    """The W that minimises ‖X W Yᵀ - A‖² + λ‖W‖²/2 over the distinct words of `pairs`."""
    (a, p), (b, q) = (principal_axes(side[rows.unique()]) for side, rows in zip((x, y), pairs.T))
    paired = p.T @ cross(x[pairs[:, 0]], y[pairs[:, 1]]) @ q
    return p @ (paired / (a[:, None] * b + penalty / 2)) @ q.T


def fit_seeds(task: Task, _: Directions) -> Space:
    return Space.factored(bilinear_form(task.x, task.y, task.known, task.of(GeommSettings).penalty))


_QUICK = {"geomm.penalty": 1000}
METHOD = Method(
    {"geomm": GeommSettings}, refine=fit_seeds, quick=_QUICK, equal_widths=False, seeds="required"
)
