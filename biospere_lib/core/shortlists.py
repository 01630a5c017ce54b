"""Keep each word's best few scores while tiles of scores stream past."""

from typing import NamedTuple

import torch
from torch import Tensor

_GROUP = 16


class Neighbours(NamedTuple):
    """For each word, its best scores and the rows that have them, best first."""

    scores: Tensor
    rows: Tensor


class _Hits(NamedTuple):
    """Single entries of a tile, by word."""

    scores: Tensor
    rows: Tensor
    words: Tensor

    def padded(self, total: int) -> Neighbours:
        """The entries in a table with a row for each of `total` words."""
        words, order = self.words.sort()
        counts = words.bincount(minlength=total)
        starts = counts.cumsum(0) - counts
        places = words, torch.arange(len(words), device=words.device) - starts[words]
        shape = total, int(counts.max())
        return Neighbours(
            self.scores.new_full(shape, -torch.inf).index_put_(places, self.scores[order]),
            self.rows.new_zeros(shape).index_put_(places, self.rows[order]),
        )


def _largest(lines: Tensor, k: int) -> Neighbours:
    return Neighbours(*lines.topk(min(k, lines.shape[1]), sorted=False))


def _candidates(tile: Tensor, dim: int, k: int, floor: Tensor) -> Neighbours | _Hits:
    """For each word, entries along `dim` that include those of its k largest above its `floor`."""
    lines, groups = tile if dim == 1 else tile.T, tile.shape[dim] // _GROUP
    if not groups or not tile.is_cpu:
        return _largest(lines, k)
    # A maximum is far cheaper than a sort, and tells which groups of entries are worth a look.
    peaks = tile.unflatten(dim, (_GROUP, groups)).amax(dim)
    peaks = peaks if dim == 1 else peaks.T
    members = groups * torch.arange(_GROUP, device=tile.device)
    promising = peaks > floor[:, None]
    if promising.count_nonzero() > min(k, groups / 4) * len(lines):
        if groups < 2 * k:
            return _largest(lines, k)
        # The k largest entries lie in the k groups with the largest maxima, and reach the kth of them.
        best = _largest(peaks.contiguous(), k)
        scores = lines.unflatten(1, (_GROUP, groups)).gather(
            2, best.rows[:, None].expand(-1, _GROUP, -1)
        )
        words, places, ranks = (scores >= best.scores.amin(1)[:, None, None]).nonzero().unbind(1)
        return _Hits(scores[words, places, ranks], best.rows[words, ranks] + members[places], words)
    words, chosen = promising.nonzero().unbind(1)
    scores = lines.unflatten(1, (_GROUP, groups))[words, :, chosen]
    hits, places = (scores > floor[words, None]).nonzero().unbind(1)
    return _Hits(scores[hits, places], chosen[hits] + members[places], words[hits])


class Shortlists:
    """The best k found so far for each word."""

    def __init__(self, words: Tensor, k: int) -> None:
        self.k = k
        rows = torch.zeros(len(words), k, dtype=torch.long, device=words.device)
        self._best = Neighbours(words.new_full(rows.shape, -torch.inf), rows)
        self._waiting: dict[slice, list[_Hits]] = {}

    @property
    def found(self) -> Neighbours:
        for words in list(self._waiting):
            self._merge(words, [])
        return self._best

    def offer(self, tile: Tensor, dim: int, words: slice, first_row: int) -> None:
        """`tile` holds the scores of `words`. Along `dim` run the rows from `first_row` on."""
        floor, waiting = self._best.scores[words, -1], self._waiting.setdefault(words, [])
        left_over, tables = tile.shape[dim] % _GROUP, []
        for part in tile.split([tile.shape[dim] - left_over, left_over], dim):
            if part.numel():
                new = _candidates(part, dim, self.k, floor)
                new.rows.add_(first_row)
                if isinstance(new, _Hits):
                    waiting.append(new)
                else:
                    tables.append(new)
            first_row += part.shape[dim]
        # A merge sorts the list of every word, so it waits until most of them have news.
        if tables or sum(len(hits.rows) for hits in waiting) > self.k * len(floor) / 4:
            self._merge(words, tables)

    def _merge(self, words: slice, tables: list[Neighbours]) -> None:
        tables = [Neighbours(self._best.scores[words], self._best.rows[words]), *tables]
        if waiting := self._waiting.pop(words):
            tables.append(_Hits(*map(torch.cat, zip(*waiting))).padded(len(tables[0].rows)))
        scores, rows = (torch.cat(parts, 1) for parts in zip(*tables))
        self._best.scores[words], order = scores.topk(self.k)
        self._best.rows[words] = rows.gather(1, order)


def chosen_back(lists: Neighbours, rows: int) -> tuple[Tensor, Tensor]:
    """Whether each word is the best that lists its first choice, and whether that leaves a doubt.

    There is one if another word ties with it, or might beat it with a score that is off its list.
    """
    scores, firsts = lists.scores[:, 0], lists.rows[:, 0]
    best = scores.new_full((rows,), -torch.inf)
    best.scatter_reduce_(0, lists.rows.flatten(), lists.scores.flatten(), "amax")
    wins = lists.scores == best[lists.rows]
    tied = lists.rows[wins].bincount(minlength=rows)[firsts] > 1
    return wins[:, 0], wins[:, 0] & (tied | (scores <= lists.scores[:, -1].max()))
