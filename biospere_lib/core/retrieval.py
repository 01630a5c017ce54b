"""Exact CSLS retrieval for some queries, without comparing every target with every source."""

from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .embeddings import COPY, is_distinct
from .neighbours import NEIGHBOURHOOD, Neighbours, hubness, top_k, top_k_both_ways

type Retrieval = Literal["csls", "cosine"]

SAMPLE = 25_000
"""Beyond this many words, hubness is bounded from a sample and made exact only where needed."""
BARRED = -100.0
"""A bias that puts a row below all others."""
type Both = tuple[Tensor, Tensor]


def hubness_floors(x: Tensor, y: Tensor, word_rows: Both) -> Both:
    """Lower bounds of r(x) and r(y): a word's neighbours in a sample cannot be nearer."""
    of_x, of_y = (is_distinct(rows).nonzero()[:, 0] for rows in word_rows)
    if len(of_x) == len(x) <= SAMPLE and len(of_y) == len(y) <= SAMPLE:
        near_x, near_y = top_k_both_ways(x, y, NEIGHBOURHOOD)
        return near_x.scores.mean(1), near_y.scores.mean(1)
    of_x, of_y = (rows[:: -(-len(rows) // SAMPLE)] for rows in (of_x, of_y))
    return hubness(x, y[of_y]), hubness(y, x[of_x])


class Hubness:
    """r of `words` among the distinct `others`: a floor at first, and exact once it is settled."""

    def __init__(self, words: Tensor, others: Tensor, floors: Tensor, distinct: Tensor) -> None:
        self.words, self.others, self.values = words, others, floors.clone()
        self.bias = (BARRED * ~distinct).to(floors)
        self.exact = torch.full_like(floors, int(distinct.sum()) <= SAMPLE, dtype=torch.bool)

    def settle(self, rows: Tensor) -> bool:
        """Make these rows exact. Says whether there was anything to do."""
        doubtful = rows[~self.exact[rows]].unique()
        self.values[doubtful] = hubness(self.words[doubtful], self.others, self.bias)
        self.exact[doubtful] = True
        return len(doubtful) > 0


class Retriever(NamedTuple):
    """Ranks targets for some of the sources. All rows have length one."""

    sources: Hubness
    targets: Hubness
    word_rows: Tensor
    """Those of the targets. A word is listed once, in its best form, and a copy never."""

    @staticmethod
    def both_ways(
        x: Tensor, y: Tensor, floors: Both | None = None, word_rows: Both | None = None
    ) -> tuple[Retriever, Retriever]:
        of_x, of_y = word_rows or (torch.arange(len(side), device=x.device) for side in (x, y))
        floor_x, floor_y = floors or hubness_floors(x, y, (of_x, of_y))
        r_x = Hubness(x, y, floor_x, is_distinct(of_y))
        r_y = Hubness(y, x, floor_y, is_distinct(of_x))
        return Retriever(r_x, r_y, of_y), Retriever(r_y, r_x, of_x)

    def csls(self, pairs: Tensor) -> Tensor:
        """The score of each of an (n, 2) tensor of paired rows."""
        (i, j), x, y = pairs.T, self.sources, self.targets
        x.settle(i)
        y.settle(j)
        return 2 * (x.words[i] * y.words[j]).sum(1) - x.values[i] - y.values[j]

    def search(self, rows: list[int], k: int, retrieval: Retrieval = "csls") -> Neighbours:
        """The k best words for each of these sources, with their CSLS or cosine."""
        asked = self.word_rows.new_tensor(rows)
        queries, bias = self.sources.words[asked], BARRED * (self.word_rows == COPY)
        forms, words = int((bias == 0).sum()), int(is_distinct(self.word_rows).sum())
        k = min(k, words)
        depth = k if forms == words else min(2 * k, forms)
        rank = self._best if retrieval == "csls" else partial(top_k, y=self.targets.words)
        while True:
            found = rank(queries, k=depth, bias=bias)
            ordered, order = self.word_rows[found.rows].sort(stable=True)
            repeats = torch.zeros_like(order).scatter_(1, order[:, 1:], 1 - ordered.diff().sign())
            if (repeats.sum(1) <= depth - k).all():
                break
            depth = min(2 * depth, forms)
        kept = repeats.argsort(stable=True)[:, :k]
        scores, best = (part.gather(1, kept) for part in found)
        if retrieval == "csls":
            self.sources.settle(asked)
            scores = 2 * scores - self.sources.values[asked, None]
        return Neighbours(scores, best)

    def _best(self, queries: Tensor, k: int, bias: Tensor) -> Neighbours:
        """The k largest of cos - r(y)/2. A floor on r(y) can only overrate a target."""
        r = self.targets
        if r.exact.all():
            return top_k(queries, r.words, k, bias - r.values / 2)
        listed = top_k(queries, r.words, 16 * k, bias - r.values / 2)
        cosines = listed.scores + r.values[listed.rows] / 2
        while True:
            scores, places = (cosines - r.values[listed.rows] / 2).topk(k)
            rows = listed.rows.gather(1, places)
            if not r.settle(rows):
                break
        # Where the winners sank below the end of the list, an unlisted target may beat them.
        unsettled = scores[:, -1] < listed.scores[:, -1] - 1e-6
        if unsettled.any() and listed.rows.shape[1] < len(r.words):
            scores[unsettled], rows[unsettled] = self._best(queries[unsettled], k, bias)
        return Neighbours(scores, rows)
