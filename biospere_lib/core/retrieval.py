"""Exact CSLS retrieval for some queries, without comparing every target with every source."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from .neighbours import NEIGHBOURHOOD, Neighbours, hubness, top_k, top_k_both_ways

type Retrieval = Literal["csls", "cosine"]

SAMPLE = 25_000
"""Beyond this many words, hubness is bounded from a sample and made exact only where needed."""


def hubness_floors(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Lower bounds of r(x) and r(y): a word's neighbours in a sample cannot be nearer."""
    if max(len(x), len(y)) <= SAMPLE:
        near_x, near_y = top_k_both_ways(x, y, NEIGHBOURHOOD)
        return near_x.scores.mean(1), near_y.scores.mean(1)
    sample_x, sample_y = (side[:: -(-len(side) // SAMPLE)].contiguous() for side in (x, y))
    return hubness(x, sample_y), hubness(y, sample_x)


class Hubness:
    """r of each of `words` among `others`: a floor at first, and exact once it is settled."""

    def __init__(self, words: Tensor, others: Tensor, floors: Tensor) -> None:
        self.words, self.others, self.values = words, others, floors.clone()
        self.exact = torch.full_like(floors, len(others) <= SAMPLE, dtype=torch.bool)

    def settle(self, rows: Tensor) -> bool:
        """Make these rows exact. Says whether there was anything to do."""
        doubtful = rows[~self.exact[rows]].unique()
        self.values[doubtful] = hubness(self.words[doubtful], self.others)
        self.exact[doubtful] = True
        return len(doubtful) > 0


@dataclass(frozen=True)
class Retriever:
    """Ranks targets for some of the sources. All rows have length one."""

    sources: Hubness
    targets: Hubness

    @staticmethod
    def both_ways(
        x: Tensor, y: Tensor, floors: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Retriever, Retriever]:
        floor_x, floor_y = floors or hubness_floors(x, y)
        r_x, r_y = Hubness(x, y, floor_x), Hubness(y, x, floor_y)
        return Retriever(r_x, r_y), Retriever(r_y, r_x)

    def search(self, rows: list[int], k: int, retrieval: Retrieval = "csls") -> Neighbours:
        """The k best targets of each of these sources, with their CSLS or cosine."""
        asked = self.sources.words.new_tensor(rows, dtype=torch.long)
        queries = self.sources.words[asked]
        if retrieval == "cosine":
            return top_k(queries, self.targets.words, k)
        best = self._best(queries, min(k, len(self.targets.words)))
        self.sources.settle(asked)
        return Neighbours(2 * best.scores - self.sources.values[asked, None], best.rows)

    def _best(self, queries: Tensor, k: int) -> Neighbours:
        """The k largest of cos - r(y)/2. A floor on r(y) can only overrate a target."""
        r = self.targets
        if r.exact.all():
            return top_k(queries, r.words, k, -r.values / 2)
        listed = top_k(queries, r.words, 16 * k, -r.values / 2)
        cosines = listed.scores + r.values[listed.rows] / 2
        while True:
            scores, places = (cosines - r.values[listed.rows] / 2).topk(k)
            rows = listed.rows.gather(1, places)
            if not r.settle(rows):
                break
        # Where the winners sank below the end of the list, an unlisted target may beat them.
        unsettled = scores[:, -1] < listed.scores[:, -1] - 1e-6
        if unsettled.any() and listed.rows.shape[1] < len(r.words):
            scores[unsettled], rows[unsettled] = self._best(queries[unsettled], k)
        return Neighbours(scores, rows)
