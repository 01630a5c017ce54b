"""What a word's neighbourhood says of it, in numbers that no rotation changes.

A word's own rank is one clue to its translation. But months, names and function words each
keep company of their own kind, so averages over a neighbourhood agree well across languages.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ..core.linalg import unit
from ..core.maps import normalise, projection
from ..core.neighbours import top_k

NEIGHBOURS, CLOSEST = 30, 5
DIMENSIONS, WHITENING = 128, 0.5


class Signatures(NamedTuple):
    """Each number is a normal score within its own language."""

    traits: Tensor
    """For each word: how frequent, how mixed in frequency, how tight and how mutual its neighbours are."""
    crowding: Tensor
    """How near its last neighbour is."""


def signatures(x: Tensor) -> Signatures:
    """`x` is in order of frequency."""
    x = normalise(x)
    x = unit(projection(x, DIMENSIONS, WHITENING)(x))
    cosines, around = top_k(x, x, 1 + min(NEIGHBOURS, max(2, len(x) // 8)))
    own = torch.arange(len(x), device=x.device)
    log_ranks, close = (around[:, 1:] + 5).log(), around[:, 1 : 2 * CLOSEST + 1]
    tightness = cosines[:, 1 : CLOSEST + 1].mean(1)
    mutuality = (close[close] == own[:, None, None]).any(2).float().mean(1)
    traits = torch.stack([log_ranks.mean(1), log_ranks.std(1), tightness, mutuality], 1)
    for _ in range(2):
        traits = traits[around].mean(1)
    return Signatures(_normal_scores(traits), _normal_scores(cosines[:, -1]))


def _normal_scores(values: Tensor) -> Tensor:
    """Keep only the order along the first axis, so that the languages need no common scale."""
    return torch.special.ndtri((values.argsort(0).argsort(0) + 0.5) / len(values))
