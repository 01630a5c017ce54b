"""Procrustes refinement, which most baselines use where the paper has Generate."""

from torch import Tensor

from ..core.maps import Directions, Space, procrustes
from ..paper.correspond import induce
from ..paper.generate import with_seeds


def rotate_in_rounds(
    x: Tensor,
    y: Tensor,
    directions: Directions,
    rounds: int = 5,
    words: int = 25_000,
    mutual: bool = True,
    seeds: Tensor | None = None,
) -> Space:
    """Induce a dictionary and solve Procrustes in turn, and keep the best round."""
    if not rounds:
        return directions[0]
    matching, scored = induce(x, y, directions, words), []
    for _ in range(rounds):
        space = procrustes(x, y, with_seeds(matching.mutual if mutual else matching.one_way, seeds))
        matching = induce(x, y, [space], words)
        scored.append((matching.criterion, space))
    return max(scored, key=lambda one: one[0])[1]
