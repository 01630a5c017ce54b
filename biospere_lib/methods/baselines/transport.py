"""Entropic optimal transport between words, for the baselines that match softly."""

import ot
from torch import Tensor

from ...core.linalg import cross, dots


def plan(gain: Tensor, regularisation: float, sweeps: int = 100) -> Tensor:
    """Sinkhorn's plan for the cost -gain, with rows and columns that sum to one."""
    # Shifting a row or a column leaves the plan as it is, and keeps the kernel within float32.
    cost = gain.amax(1, keepdim=True) - gain
    cost = cost.sub_(cost.amin(0)).clamp_(max=40 * regularisation)
    rows, columns = (gain.new_ones(size) for size in gain.shape)
    tolerance = 1e-3 * len(gain) ** 0.5
    return ot.sinkhorn(
        rows, columns, cost, regularisation, numItermax=sweeps, stopThr=tolerance, warn=False
    )


def planned_cross(x: Tensor, matching: Tensor, y: Tensor) -> Tensor:
    """Xᵀ P Y."""
    return cross(x, dots(matching, y.T))
