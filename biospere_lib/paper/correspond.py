"""Section 2.2, Correspond: induce a dictionary, then whiten, re-weight and de-whiten."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..core.linalg import cross, principal_axes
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
    whiten_x, restore_x = whitening(paired_x if from_pairs else x)
    whiten_y, restore_y = whitening(paired_y if from_pairs else y)
    whitened = whiten_x @ cross(paired_x, paired_y) @ whiten_y
    u, s, vt = torch.linalg.svd(whitened, full_matrices=False)
    v, weights = vt.T, s**settings.reweight
    source = whiten_x @ (u * weights) @ u.T @ restore_x @ u
    target = whiten_y @ (v * weights) @ v.T @ restore_y @ v
    return Correspondence(Space.linear(source, target), s)


def whitening(x: Tensor) -> tuple[Tensor, Tensor]:
    """(xᵀx)^(-1/2) and its inverse."""
    variances, axes = principal_axes(x)
    return (axes * variances.rsqrt()) @ axes.T, (axes * variances.sqrt()) @ axes.T
