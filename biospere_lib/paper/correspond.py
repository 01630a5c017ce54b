"""Section 2.2, Correspond: induce a dictionary, then whiten, re-weight and de-whiten."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..core.linalg import cross, spectrum
from ..core.maps import Directions, Space
from ..core.neighbours import Matching, match
from ..core.settings import Settings, setting


class CorrespondSettings(Settings):
    words: int = setting(25_000, "Most frequent words that may be paired", ge=10)
    whiten: Literal["dictionary", "vocabulary"] = setting(
        "dictionary", "Rows whose covariance is whitened"
    )
    reweight: float = setting(0.5, "Power of the singular values, each side", ge=0, le=4)


class Correspondence(NamedTuple):
    space: Space
    """Gives X_C and Y_C."""
    correlations: Tensor
    """How well the dictionary supports each axis of that space, largest first."""


def induce(x: Tensor, y: Tensor, directions: Directions, words: int = 25_000) -> Matching:
    """Match the most frequent words by the sum of their CSLS in each direction."""
    return match(*(space(x[:words], y[:words]) for space in directions))


def correspond(
    x: Tensor, y: Tensor, pairs: Tensor, settings: CorrespondSettings = CorrespondSettings()
) -> Correspondence:
    """Symmetric re-weighting of normalised vectors, from an (n, 2) tensor of paired rows.

    With W = (XᵀX)^(-1/2) and U S Vᵀ the SVD of the whitened pairs' cross-product,
    X_C = X W U S^(1/2) Uᵀ W⁻¹ U, and likewise Y_C with V.
    """
    paired_x, paired_y = x[pairs[:, 0]], y[pairs[:, 1]]
    from_pairs = settings.whiten == "dictionary"
    whitened = (paired_x, paired_y) if from_pairs else (x, y)
    scatter_x, scatter_y = (cross(side, side) for side in whitened)
    return reweighted(cross(paired_x, paired_y), scatter_x, scatter_y, settings.reweight)


def reweighted(
    covariance: Tensor, scatter_x: Tensor, scatter_y: Tensor, power: float, restored: float = 0.5
) -> Correspondence:
    """Correspond, from XᵀY, XᵀX and YᵀY. De-whitening uses their `restored` power."""
    whiten_x, restore_x = whitening(scatter_x, restored)
    whiten_y, restore_y = whitening(scatter_y, restored)
    u, s, vt = torch.linalg.svd(whiten_x @ covariance @ whiten_y, full_matrices=False)
    v, weights = vt.T, s**power
    source = whiten_x @ (u * weights) @ u.T @ restore_x @ u
    target = whiten_y @ (v * weights) @ v.T @ restore_y @ v
    return Correspondence(Space.linear(source, target), s)


def whitening(scatter: Tensor, restored: float = 0.5) -> tuple[Tensor, Tensor]:
    """The power -1/2 of xᵀx, and the power that undoes it."""
    variances, axes = spectrum(scatter)
    return (axes * variances.rsqrt()) @ axes.T, (axes * variances**restored) @ axes.T
