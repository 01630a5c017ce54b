"""The fitted result: it maps, translates, and gives its dictionary."""

import os
import sys
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .core.devices import resolve_device
from .core.dictionary import Dictionary
from .core.embeddings import COPY, Embeddings, fold, is_distinct
from .core.errors import InputError, notice
from .core.linalg import unit
from .core.maps import Space
from .core.progress import Progress, silent
from .core.retrieval import Retrieval, Retriever, hubness_floors
from .core.shortlists import Neighbours, chosen_back
from .formats.results import Contents, find_alignment, read_alignment, save_result

DICTIONARY_WORDS = 25_000
CANDIDATES = 20
"""How many of a word's best translations share its confidence, and may be re-ranked."""
CONFIDENCE_SCALE = 15
NO_TRANSLATION = 0.1
"""The CSLS of the rival that every candidate has: that the word has no translation here."""
RECALL_WORDS = 200


class Translation(NamedTuple):
    word: str
    score: float
    """CSLS, plus any bonus for spelling."""
    confidence: float
    """From 0 to 1. It ranks pairs well, but is not a calibrated probability."""


class Lexicon(NamedTuple):
    translations: dict[str, list[Translation]]
    recall: float | None
    """If it is approximate: the percentage of the exact translations that it has, on a sample."""


class Pair(NamedTuple):
    source: str
    target: str
    score: float
    confidence: float


class Alignment(Contents):
    """Two vocabularies in one space, and the maps that put them there."""

    @staticmethod
    def of(
        space: Space,
        source: Embeddings,
        target: Embeddings,
        device: torch.device | None = None,
        **fields: Any,
    ) -> Alignment:
        """Put two vocabularies through a space, such as one that a single stage gave."""
        device = device or source.vectors.device
        x, y = space.to(device)(source.vectors.to(device), target.vectors.to(device))
        sides = Embeddings(source.words, x), Embeddings(target.words, y)
        u, v = _comparable(space, *sides)
        # The inputs tell which vectors are copies, since mapping may round two of them apart.
        of_x, of_y = (
            raw.where(mapped.extents().to(raw.vectors.device) != 0).word_rows.to(device)
            for raw, mapped in zip((source, target), sides)
        )
        floors = hubness_floors(u.vectors, v.vectors, (of_x, of_y))
        return Alignment(space.to(device), *sides, floors, (of_x, of_y), **fields)

    def __repr__(self) -> str:
        return f"Alignment({self.source!r} with {self.target!r})"

    def map(self, vectors: Any, reverse: bool = False) -> Tensor:
        """Map source vectors, or with `reverse` target vectors, into the shared space.

        They need not have been seen in fitting. A single vector gives a single vector.
        """
        steps = self.space.target if reverse else self.space.source
        rows = torch.as_tensor(vectors, dtype=torch.float32, device=self.source.vectors.device)
        width = steps.input_width or self.source.dimensions
        if rows.ndim not in (1, 2) or rows.shape[-1] != width or not rows.isfinite().all():
            raise InputError(
                f"The map takes finite vectors of {width} dimensions, and these have shape "
                f"{tuple(rows.shape)}."
            )
        return steps(rows) if rows.ndim == 2 else steps(rows[None])[0]

    def translate(
        self, words: str | Iterable[str], k: int = 5, reverse: bool = False
    ) -> dict[str, list[Translation]]:
        """The k best translations of each word, best first, after any that the user gave.

        An unknown word is an `InputError`.
        """
        _check_depth(k)
        words = [words] if isinstance(words, str) else list(words)
        source, whole = self.sides(reverse)[0], self.target if reverse else self.source
        for word in words:
            if source.find(word) is None and whole.find(word) is not None:
                raise InputError(f"{word!r} has a zero vector, so it has no translation.")
        rows = [source.row(word) for word in words]
        return self._translations(words, self.search(rows, max(k, CANDIDATES), reverse), k, reverse)

    def translate_vectors(
        self, vectors: Any, k: int = 5, reverse: bool = False
    ) -> list[list[Translation]]:
        """The k best translations of each row, which is a vector as trained and need be no word's."""
        _check_depth(k)
        mapped = unit(torch.atleast_2d(self.map(vectors, reverse)))
        if not mapped.any(1).all():
            raise InputError("A zero vector has no translation.")
        return self._offers(
            self._retrievers[reverse].search_new(mapped, max(k, CANDIDATES)), k, reverse
        )

    def lexicon(
        self,
        k: int = 5,
        reverse: bool = False,
        *,
        approximate: bool = False,
        progress: Progress = silent,
    ) -> Lexicon:
        """What `translate` gives for every word. `approximate` may miss some, and says how many."""
        _check_depth(k)
        if approximate and sys.platform == "darwin":
            notice("faiss and torch crash together on macOS, so this lexicon is exact.")
            approximate = False
        retriever, source = self._retrievers[reverse], self.sides(reverse)[0]
        rows = sorted(source.rows.values())
        search = retriever.search_approximately if approximate else retriever.search
        found = search(rows, max(k, CANDIDATES), progress=progress)
        recall = None
        if approximate:
            step = max(1, len(rows) // RECALL_WORDS)
            exact = retriever.search(rows[::step], k).rows
            kept = (found.rows[::step, :k, None] == exact[:, None]).any(1)
            recall = 100 * float(kept.float().mean())
        words, found = [source.words[row] for row in rows], self._respelt(rows, found, reverse)
        return Lexicon(self._translations(words, found, k, reverse), recall)

    def _offers(self, found: Neighbours, k: int, reverse: bool) -> list[list[Translation]]:
        words = self.sides(reverse)[1].words
        parts = found.rows, found.scores, confidence(found.scores)
        return [
            [Translation(words[row], *rest) for row, *rest in zip(*ranked)]
            for ranked in zip(*(part[:, :k].tolist() for part in parts))
        ]

    def _translations(
        self, words: list[str], found: Neighbours, k: int, reverse: bool
    ) -> dict[str, list[Translation]]:
        given, translations = self._given(words, reverse), {}
        for word, offers in zip(words, self._offers(found, k, reverse), strict=True):
            if own := given.get(fold(word)):
                own = sorted(own, key=lambda pair: pair.source != word)
                offers = [Translation(*pair[1:]) for pair in own] + offers
                firsts = {fold(one.word): one for one in reversed(offers)}
                offers = [one for one in offers if firsts[fold(one.word)] is one][:k]
            translations[word] = offers
        return translations

    def dictionary(self) -> list[Pair]:
        """The user's pairs, and those that choose each other among the 25,000 most frequent words."""
        source = self.sides()[0]
        given = self._given(source.words)
        pairs = [pair for pair in self._mutual() if fold(pair.source) not in given]
        return sorted(chain(pairs, *given.values()), key=lambda pair: source.rows[pair.source])

    def save(self, folder: str | os.PathLike, overwrite: bool = False) -> None:
        """Write the maps, the exported vectors, the dictionary and the report into `folder`."""
        save_result(self, self.dictionary(), Path(folder), overwrite)

    def sides(self, reverse: bool = False) -> tuple[Embeddings, Embeddings]:
        """The queries' language and the answers', with unit rows and no zero vectors."""
        source, target = self._sides
        return (target, source) if reverse else (source, target)

    def search(
        self, rows: Iterable[int], k: int, reverse: bool = False, retrieval: Retrieval = "csls"
    ) -> Neighbours:
        """The k best translations of some rows of `sides(reverse)`, as rows."""
        rows, retriever = list(rows), self._retrievers[reverse]
        if not (self.spelling and retrieval == "csls"):
            return retriever.search(rows, k, retrieval)
        found = self._respelt(rows, retriever.search(rows, max(k, CANDIDATES)), reverse)
        return Neighbours(*(part[:, :k] for part in found))

    def _respelt(self, rows: list[int], ranked: Neighbours, reverse: bool) -> Neighbours:
        """Rank the candidates again with the bonus for spelling, if it is allowed."""
        if not (self.spelling and rows):
            return ranked
        from .core.spelling import spelling_bonus

        (source, target), (scores, found) = self.sides(reverse), ranked
        words = [source.words[row] for row in rows]
        scores[:, :CANDIDATES] += spelling_bonus(words, target.words, found[:, :CANDIDATES])
        scores, order = scores.sort(descending=True)
        return Neighbours(scores, found.gather(1, order))

    def _given(self, words: Iterable[str], reverse: bool = False) -> dict[str, list[Pair]]:
        """The user's pairs for these words, by folded word and best first."""
        if self.identical or not self.seeds:
            return {}
        wanted, (source, target) = set(map(fold, words)), self.sides(reverse)
        seeds = Dictionary([pair for pair in self.seeds if fold(pair[reverse]) in wanted])
        rows = (seeds.reversed() if reverse else seeds).rows(source, target)
        scores, order = self._retrievers[reverse].csls(rows).sort(descending=True, stable=True)
        given: dict[str, list[Pair]] = {}
        for (i, j), score in zip(rows[order].tolist(), scores.tolist(), strict=True):
            pair = Pair(source.words[i], target.words[j], score, 1.0)
            given.setdefault(fold(pair.source), []).append(pair)
        return given

    def _mutual(self) -> list[Pair]:
        source, target = self.sides()
        # A word's rarer forms come along with it, up to the row of the last word that is taken.
        ends = [int((is_distinct(r).cumsum(0) <= DICTIONARY_WORDS).sum()) for r in self.word_rows]
        if ends != [len(source), len(target)]:
            u, v = (
                side.head(end).where(rows[:end] != COPY)
                for side, rows, end in zip((source, target), self.word_rows, ends)
            )
            return Alignment.of(Space(), u, v, spelling=self.spelling)._mutual()
        words = is_distinct(self.word_rows[0]).nonzero()[:, 0]
        forward = self.search(words.tolist(), CANDIDATES)
        # Spelling and other forms of a word would hide scores from the lists.
        plain = not self.spelling and all(is_distinct(rows).all() for rows in self.word_rows)
        mutual, doubtful = chosen_back(forward, len(target))
        doubtful |= not plain
        chosen, places = forward.rows[doubtful, 0].unique(return_inverse=True)
        backward = self.search(chosen.tolist(), 1, reverse=True).rows[places, 0]
        mutual[doubtful] = self.word_rows[0][backward] == words[doubtful]
        parts = words[:, None], forward.rows, forward.scores, confidence(forward.scores)
        return [
            Pair(source.words[i], target.words[j], *rest)
            for i, j, *rest in zip(*(part[mutual, 0].tolist() for part in parts))
        ]

    @cached_property
    def _sides(self) -> tuple[Embeddings, Embeddings]:
        return _comparable(self.space, self.source, self.target)

    @cached_property
    def _retrievers(self) -> tuple[Retriever, Retriever]:
        source, target = self._sides
        return Retriever.both_ways(source.vectors, target.vectors, self.floors, self.word_rows)


def load_alignment(folder: str | os.PathLike, device: str | torch.device = "auto") -> Alignment:
    """Open what `Alignment.save` or `biospere align` wrote."""
    return read_alignment(Alignment, find_alignment(Path(folder)), resolve_device(device))


def _check_depth(k: int) -> None:
    if k < 1:
        raise InputError(f"k must be at least 1, not {k}.")


def confidence(scores: Tensor) -> Tensor:
    """A softmax over each row's best scores and one more option: no translation at all."""
    rivals = torch.nn.functional.pad(scores[:, :CANDIDATES], (0, 1), value=NO_TRANSLATION)
    return (CONFIDENCE_SCALE * scores - (CONFIDENCE_SCALE * rivals).logsumexp(1, True)).exp()


def _comparable(
    space: Space, source: Embeddings, target: Embeddings
) -> tuple[Embeddings, Embeddings]:
    """Without zero rows, and with length one on a side that no map has scaled."""
    first, second = (
        (side if own.steps else Embeddings(side.words, unit(side.vectors))).without_zeros()
        for own, side in ((space.source, source), (space.target, target))
    )
    return first, second
