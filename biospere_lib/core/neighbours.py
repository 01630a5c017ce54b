"""The one place that compares all words with all words, a tile at a time.

Rows must have length one, so that a dot product is a cosine.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from .linalg import dots
from .progress import Progress, silent
from .shortlists import Neighbours, Shortlists

NEIGHBOURHOOD = 10
"""The k of CSLS: how many neighbours measure how crowded a word's surroundings are."""
CPU_TILE = 2048
GPU_TILE = 16384
STRIP = 2**27
"""How many cosines `top_k_by_csls` holds at once."""


def _tile_side(x: Tensor) -> int:
    return CPU_TILE if x.is_cpu else GPU_TILE


def _slices(end: int, size: int, first: int = 0) -> list[slice]:
    return [slice(start, min(start + size, end)) for start in range(first, end, size)]


def score_blocks(
    x: Tensor, y: Tensor, bias: Tensor | None = None
) -> Iterator[tuple[slice, Tensor]]:
    """Yield x yᵀ + bias in blocks of whole rows, each with the rows of `x` that it covers."""
    for rows in _slices(len(x), max(1, _tile_side(x) ** 2 // len(y))):
        yield rows, dots(x[rows], y, bias)


def top_k(x: Tensor, y: Tensor, k: int, bias: Tensor | None = None) -> Neighbours:
    """For each row of `x`, the k rows j of `y` with the largest x·y_j + bias[j]."""
    best, side = Shortlists(x, min(k, len(y))), _tile_side(x)
    height = max(1, min(len(x), side // 4))
    for columns in _slices(len(y), side**2 // height):
        for rows in _slices(len(x), height):
            tile = dots(x[rows], y[columns], None if bias is None else bias[columns])
            best.offer(tile, 1, rows, columns.start)
    return best.found


def top_k_both_ways(x: Tensor, y: Tensor, k: int) -> tuple[Neighbours, Neighbours]:
    """`top_k(x, y, k)` and `top_k(y, x, k)` for the price of one matrix product."""
    forward, backward = Shortlists(x, min(k, len(y))), Shortlists(y, min(k, len(x)))
    for rows in _slices(len(x), _tile_side(x)):
        for columns in _slices(len(y), _tile_side(x)):
            tile = dots(x[rows], y[columns])
            forward.offer(tile, 1, rows, columns.start)
            backward.offer(tile, 0, columns, rows.start)
    return forward.found, backward.found


def hubness(x: Tensor, y: Tensor, bias: Tensor | None = None) -> Tensor:
    """r(x): the mean cosine of each row of `x` to its nearest rows of `y` that `bias` leaves at 0."""
    counted = len(y) if bias is None else int((bias == 0).sum())
    return top_k(x, y, min(NEIGHBOURHOOD, counted), bias).scores.mean(1)


def top_k_by_csls(
    x: Tensor, y: Tensor, k: int, counted: tuple[int, int], progress: Progress = silent
) -> tuple[Neighbours, Tensor, Tensor]:
    """The k largest cos - r(y)/2 for every x, with r(x) and r(y), for the price of one matrix product.

    Only the first `counted` rows of each side are anyone's neighbours. A strip of targets meets
    every source, which gives its r(y), and is held until it has been ranked.
    """
    best, near_x = Shortlists(x, k), Shortlists(x, min(NEIGHBOURHOOD, counted[1]))
    width = min(_tile_side(x), max(1, STRIP // len(x) // 256) * 256)
    blocks, strips = (
        _slices(count, size) + _slices(len(side), size, count)
        for side, count, size in zip((x, y), counted, (_tile_side(x) ** 2 // width, width))
    )
    tiles: dict[int, Tensor] = {}
    r_y = y.new_empty(len(y))
    for done, columns in enumerate(strips, 1):
        near_y = Shortlists(y[columns], min(NEIGHBOURHOOD, counted[0]))
        for rows in blocks:
            tile = tiles[rows.start] = dots(x[rows], y[columns])
            if rows.start < counted[0]:
                near_y.offer(tile, 0, slice(0, width), rows.start)
            if columns.start < counted[1]:
                near_x.offer(tile, 1, rows, columns.start)
        r_y[columns] = near_y.found.scores.mean(1)
        for rows in blocks:
            best.offer(tiles[rows.start].sub_(r_y[columns] / 2), 1, rows, columns.start)
        progress("Translating", done, len(strips))
    return best.found, near_x.found.scores.mean(1), r_y


class Matching(NamedTuple):
    """Each word's best partner by CSLS(x, y) = 2 cos(x, y) - r(x) - r(y)."""

    forward: Tensor
    """The best target of each source."""
    backward: Tensor
    """The best source of each target."""
    scores: Tensor
    """The CSLS of each source and its best target."""
    criterion: float
    """The mean cosine of each word to its partner, over both directions (section 2.5)."""

    @property
    def one_way(self) -> Tensor:
        """Every source with its best target, as an (n, 2) tensor of rows."""
        sources = torch.arange(len(self.forward), device=self.forward.device)
        return torch.stack([sources, self.forward], 1)

    @property
    def both_ways(self) -> Tensor:
        """Every word of either side with its best partner. Mutual pairs appear twice."""
        targets = torch.arange(len(self.backward), device=self.backward.device)
        return torch.cat([self.one_way, torch.stack([self.backward, targets], 1)])

    @property
    def mutual(self) -> Tensor:
        """The pairs that choose each other, as an (n, 2) tensor of rows."""
        pairs = self.one_way
        return pairs[self.backward[self.forward] == pairs[:, 0]]

    def most_confident(self, share: float) -> Tensor:
        """That share of the mutual pairs which has the highest CSLS."""
        pairs = self.mutual
        return pairs[self.scores[pairs[:, 0]].topk(math.ceil(share * len(pairs))).indices]


def match(*directions: tuple[Tensor, Tensor]) -> Matching:
    """Find every word's best partner by CSLS, averaged over one or more directions (x, y).

    The paper's two directions are (F(X), Y) and (X, G(Y)).
    """
    nearest = [top_k_both_ways(x, y, NEIGHBOURHOOD) for x, y in directions]
    r_x, r_y = (
        torch.stack([found.scores.mean(1) for found in side]).mean(0)
        for side in zip(*nearest, strict=True)
    )
    if len(directions) == 1:
        (x, y), (near_x, near_y) = directions[0], nearest[0]
        forward = _best_from_lists(x, y, r_y, near_x, near_y)
        backward = _best_from_lists(y, x, r_x, near_y, near_x)
    else:
        # Side by side, the dot product is the mean of the directions' cosines.
        x, y = (torch.cat(side, 1) / len(directions) ** 0.5 for side in zip(*directions))
        forward = top_k(x, y, 1, -r_y / 2).rows[:, 0]
        backward = top_k(y, x, 1, -r_x / 2).rows[:, 0]
    cosines, back_cosines = (x * y[forward]).sum(1), (y * x[backward]).sum(1)
    criterion = float(cosines.mean() + back_cosines.mean()) / 2
    return Matching(forward, backward, 2 * cosines - r_x - r_y[forward], criterion)


def _best_from_lists(
    x: Tensor, y: Tensor, r_y: Tensor, own: Neighbours, other: Neighbours
) -> Tensor:
    """The best CSLS partner of each x, mostly without a second pass over all pairs.

    If neither word of a pair lists the other, then cos ≤ r(y), so 2 cos - r(y) is at most the
    last cosine on x's list. A listed pair that beats that cosine is therefore the best of all.
    """
    best, place = (2 * own.scores - r_y[own.rows]).max(1)
    partners, last = own.rows.gather(1, place[:, None])[:, 0], own.scores[:, -1]
    offers = (2 * other.scores - r_y[:, None]).flatten()
    best_offer = best.scatter_reduce(0, other.rows.flatten(), offers, "amax")
    # The margin lets through the same pair, seen from the other side with other rounding.
    unsure = ((best < last) | (best_offer > best + 1e-6)).nonzero()[:, 0]
    # Off x's list cos ≤ last, so only a y in a sparse enough place can do better.
    r_y, sparsest = r_y.sort()
    rivals, order = torch.searchsorted(r_y, (2 * last - best)[unsure]).sort()
    for block in _slices(len(unsure), _tile_side(x) // 4):
        words, count = unsure[order[block]], int(rivals[block][-1]) + 1
        found = top_k(x[words], y[sparsest[:count]], 1, -r_y[:count] / 2)
        better = 2 * found.scores[:, 0] > best[words]
        partners[words] = sparsest[found.rows[:, 0]].where(better, partners[words])
    return partners
