"""Exact CSLS retrieval for some queries, without comparing every target with every source."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .embeddings import COPY, is_distinct
from .neighbours import NEIGHBOURHOOD, hubness, top_k, top_k_by_csls
from .progress import Progress, silent
from .shortlists import Neighbours

type Retrieval = Literal["csls", "cosine"]

SAMPLE = 25_000
"""Beyond this many words, hubness is bounded from nearby words and made exact where needed."""
CELLS, LARGEST_CELL = 256, 1000
SWEPT_SHARE = 0.3
"""With this share of the sources as queries, it is quicker to rank the targets for all of them."""
UNMEASURED = -2.0
"""A floor below every cosine."""
BARRED = -100.0
"""A bias that puts a row below all others."""
type Both = tuple[Tensor, Tensor]
type Ranking = Callable[[Tensor, int], Neighbours]
type Sweep = Callable[
    [Tensor, Tensor, int, tuple[int, int], Progress], tuple[Neighbours, Tensor, Tensor]
]
"""`top_k_by_csls`, or an approximation of it."""


def hubness_floors(x: Tensor, y: Tensor, word_rows: Both) -> Both:
    """Lower bounds of r(x) and r(y): a word's neighbours among some words cannot be nearer."""
    of_x, of_y = (is_distinct(rows).nonzero()[:, 0] for rows in word_rows)
    if len(of_x) == len(x) <= SAMPLE and len(of_y) == len(y) <= SAMPLE:
        # The first search measures them, in the same product that ranks every word.
        return x.new_full((len(x),), UNMEASURED), y.new_full((len(y),), UNMEASURED)
    centres = y[of_y[:: -(-len(of_y) // CELLS)]]
    cells_x, cells_y = (top_k(side, centres, 1).rows[:, 0] for side in (x, y))
    return _floors(x, cells_x, y, cells_y, of_y), _floors(y, cells_y, x, cells_x, of_x)


def _floors(x: Tensor, cells_x: Tensor, y: Tensor, cells_y: Tensor, distinct: Tensor) -> Tensor:
    """r(x) among the `distinct` rows of `y`. If they are many, among those in x's own cell."""
    if len(distinct) <= SAMPLE:
        return hubness(x, y[distinct])
    floors, cells_y = x.new_empty(len(x)), cells_y[distinct]
    for cell in cells_x.unique():
        own, near = (cells_x == cell).nonzero()[:, 0], distinct[cells_y == cell]
        # The first few make up the numbers in a cell that is nearly empty.
        near = torch.cat([near[:LARGEST_CELL], distinct[:NEIGHBOURHOOD]]).unique()
        floors[own] = hubness(x[own], y[near])
    return floors


class Hubness:
    """r of `words` among the distinct `others`: a floor at first, and exact once it is settled.

    It raises the `floors` that it is given, so that a stored result keeps what has been measured.
    """

    def __init__(self, words: Tensor, others: Tensor, floors: Tensor, distinct: Tensor) -> None:
        self.words, self.others, self.values = words, others, floors
        self.bias = (BARRED * ~distinct).to(floors)
        self.exact = (floors > UNMEASURED) & (distinct.sum() <= SAMPLE)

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

    def search(
        self, rows: list[int], k: int, retrieval: Retrieval = "csls", progress: Progress = silent
    ) -> Neighbours:
        """The k best words for each of these sources, with their CSLS or cosine."""
        asked = self.word_rows.new_tensor(rows)
        if retrieval == "cosine":
            return self._words(asked, k, self._nearest)
        many = len(asked) > SWEPT_SHARE * len(self.sources.words)
        unranked = ~self.targets.exact & (self.word_rows != COPY)
        if (unranked & (many | (self.targets.values == UNMEASURED))).any():
            return self._swept(asked, k, top_k_by_csls, progress)
        return self._from_floors(asked, k)

    def search_new(self, vectors: Tensor, k: int) -> Neighbours:
        """`search` by CSLS for vectors that are not among the sources, and crowd no target."""
        y = self.targets
        y.settle((y.values == UNMEASURED).nonzero()[:, 0])
        floors = vectors.new_full((len(vectors),), UNMEASURED)
        new = self._replace(sources=Hubness(vectors, y.words, floors, is_distinct(self.word_rows)))
        return new._from_floors(torch.arange(len(vectors), device=vectors.device), k)

    def _from_floors(self, asked: Tensor, k: int) -> Neighbours:
        scores, best = self._words(asked, k, self._best)
        self.sources.settle(asked)
        return Neighbours(2 * scores - self.sources.values[asked, None], best)

    def search_approximately(
        self, rows: list[int], k: int, progress: Progress = silent
    ) -> Neighbours:
        """`search` by CSLS through faiss. It takes as long for few sources as for all."""
        from .approximate import approximate_top_k_by_csls

        return self._swept(self.word_rows.new_tensor(rows), k, approximate_top_k_by_csls, progress)

    def _swept(self, asked: Tensor, k: int, sweep: Sweep, progress: Progress) -> Neighbours:
        """`search` by CSLS, from a sweep over all sources that measures hubness as it goes."""
        x, y = self.sources, self.targets
        # A sweep wants first the rows that count as neighbours.
        sources, targets = ((one.bias != 0).argsort(stable=True) for one in (y, x))
        targets = targets[self.word_rows[targets] != COPY]
        counted = int((y.bias == 0).sum()), int((x.bias == 0).sum())
        found, r_x, r_y = sweep(
            x.words[sources], y.words[targets], self._depth(k), counted, progress
        )
        if sweep is top_k_by_csls:
            x.values[sources], y.values[targets] = r_x, r_y
            x.exact[sources] = y.exact[targets] = True
        places, bias = sources.argsort()[asked], torch.full_like(y.values, BARRED)
        bias[targets] = -r_y / 2
        listed = Neighbours(found.scores[places], targets[found.rows[places]])
        scores, best = self._words(asked, k, lambda u, deep: top_k(u, y.words, deep, bias), listed)
        return Neighbours(2 * scores - r_x[places, None], best)

    @property
    def _copies_barred(self) -> Tensor:
        return BARRED * (self.word_rows == COPY)

    def _depth(self, k: int) -> int:
        """How many rows are likely to hold k words."""
        forms, words = (
            int(one.sum()) for one in (self.word_rows != COPY, is_distinct(self.word_rows))
        )
        return min(k if forms == words else 3 * k // 2 + 1, forms)

    def _words(
        self, asked: Tensor, k: int, rank: Ranking, listed: Neighbours | None = None
    ) -> Neighbours:
        """Keep the best form of each of k words, ranking deeper for the queries that need it."""
        k = min(k, int(is_distinct(self.word_rows).sum()))
        listed = listed or rank(self.sources.words[asked], self._depth(k))
        ordered, order = self.word_rows[listed.rows].sort(stable=True)
        repeats = torch.zeros_like(order).scatter_(1, order[:, 1:], 1 - ordered.diff().sign())
        kept, depth = repeats.argsort(stable=True)[:, :k], listed.rows.shape[1]
        scores, best = (part.gather(1, kept) for part in listed)
        if (short := repeats.sum(1) > depth - k).any():
            deeper = rank(self.sources.words[asked[short]], self._depth(2 * depth))
            scores[short], best[short] = self._words(asked[short], k, rank, deeper)
        return Neighbours(scores, best)

    def _nearest(self, queries: Tensor, k: int) -> Neighbours:
        return top_k(queries, self.targets.words, k, self._copies_barred)

    def _best(self, queries: Tensor, k: int) -> Neighbours:
        """The k largest of cos - r(y)/2. A floor on r(y) can only overrate a target."""
        r, bias = self.targets, self._copies_barred
        if (r.exact | (bias != 0)).all():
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
            scores[unsettled], rows[unsettled] = self._best(queries[unsettled], k)
        return Neighbours(scores, rows)
