"""An axis for how rare a word is, for vocabularies with a long tail.

Rare compounds and misspellings crowd around every frequent word, and often lie a little nearer than
its translation. Frequent words tend to translate to frequent ones, and rare to rare.
"""

import math

import torch
from torch import Tensor

from ...core.linalg import cross, ridge
from ...core.maps import Affine, Chain, Space

WEIGHT = 0.2
"""Beside vectors of length one, for a rank that is one standard deviation from the mean."""
FEWEST_DIMENSIONS = 200
"""With fewer, the weakest axis of the space is too useful to give up."""


def with_rarity(x: Tensor, y: Tensor, space: Space, paired_words: int) -> Space:
    """Replace the last axis of a one-step space by the log rank that each vector predicts.

    Its weight rises from nothing, at `paired_words` words, to all of it at twice as many.
    """
    words = max(len(x), len(y))
    weight = WEIGHT * min(1, math.log2(words / paired_words))
    if weight <= 0 or min(x.shape[1], y.shape[1]) < FEWEST_DIMENSIONS:
        return space
    ranks = (torch.arange(words, device=x.device) + 500).log()
    ranks = weight * (ranks - ranks.mean()) / ranks.std()
    sides = zip((x, y), (space.source, space.target))
    return Space(
        *(_with_last_axis(side, chain.steps[0], ranks[: len(side)]) for side, chain in sides)
    )


def _with_last_axis(x: Tensor, step: Affine, wanted: Tensor) -> Chain:
    mean, wanted = x.mean(0), wanted * step(x[::10]).norm(dim=1).mean()
    centred = x - mean
    column = ridge(cross(centred, centred), wanted @ centred, 0.01)
    matrix, offset = step.linear_part(x).clone(), step(0 * x[:1])[0]
    matrix[:, -1], offset[-1] = column, wanted.mean() - mean @ column
    return Chain((Affine(matrix, offset),))
