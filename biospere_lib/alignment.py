"""The fitted result: it maps, translates, and gives its dictionary."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .core.devices import resolve_device
from .core.embeddings import Embeddings
from .core.errors import InputError
from .core.linalg import unit
from .core.maps import Space
from .core.neighbours import Neighbours
from .core.retrieval import Retrieval, Retriever, hubness_floors
from .formats.results import Contents, find_alignment, read_alignment, save_result

DICTIONARY_WORDS = 25_000
CANDIDATES = 20
"""How many of a word's best translations share its confidence, and may be re-ranked."""
CONFIDENCE_SCALE = 15
NO_TRANSLATION = 0.1
"""The CSLS of the rival that every candidate has: that the word has no translation here."""


class Translation(NamedTuple):
    word: str
    score: float
    """CSLS, plus any bonus for spelling."""
    confidence: float
    """From 0 to 1. It ranks pairs well, but is not a calibrated probability."""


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
        floors = hubness_floors(*(side.vectors for side in _comparable(space, *sides)))
        return Alignment(space.to(device), *sides, floors, **fields)

    def __repr__(self) -> str:
        return f"Alignment({self.source!r} with {self.target!r})"

    def map(self, vectors: Any, reverse: bool = False) -> Tensor:
        """Map source vectors, or with `reverse` target vectors, into the shared space.

        They need not have been seen in fitting. A single vector gives a single vector.
        """
        chain = self.space.target if reverse else self.space.source
        rows = torch.as_tensor(vectors, dtype=torch.float32, device=self.source.vectors.device)
        width = chain.input_width or self.source.dimensions
        if rows.ndim not in (1, 2) or rows.shape[-1] != width or not rows.isfinite().all():
            raise InputError(
                f"The map takes finite vectors of {width} dimensions, and these have shape "
                f"{tuple(rows.shape)}."
            )
        return chain(rows) if rows.ndim == 2 else chain(rows[None])[0]

    def translate(
        self, words: str | Iterable[str], k: int = 5, reverse: bool = False
    ) -> dict[str, list[Translation]]:
        """The k best translations of each word, best first. An unknown word is an `InputError`."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        words = [words] if isinstance(words, str) else list(words)
        source, target = self.sides(reverse)
        for word in words:
            if (
                source.find(word) is None
                and (self.target if reverse else self.source).find(word) is not None
            ):
                raise InputError(f"{word!r} has a zero vector, so it has no translation.")
        found = self.search([source.row(word) for word in words], max(k, CANDIDATES), reverse)
        columns = (
            part[:, :k].tolist() for part in (found.rows, found.scores, confidence(found.scores))
        )
        return {
            word: [
                Translation(target.words[row], *rest) for row, *rest in zip(*ranked, strict=True)
            ]
            for word, *ranked in zip(words, *columns, strict=True)
        }

    def dictionary(self) -> list[Pair]:
        """The pairs that choose each other among the 25,000 most frequent words of each side."""
        source, target = self.sides()
        if max(len(source), len(target)) > DICTIONARY_WORDS:
            heads = source.head(DICTIONARY_WORDS), target.head(DICTIONARY_WORDS)
            return Alignment.of(Space(), *heads, spelling=self.spelling).dictionary()
        forward = self.search(range(len(source)), CANDIDATES)
        backward = self.search(range(len(target)), 1, reverse=True).rows[:, 0].tolist()
        columns = (
            part[:, 0].tolist()
            for part in (forward.rows, forward.scores, confidence(forward.scores))
        )
        return [
            Pair(source.words[i], target.words[j], *rest)
            for i, (j, *rest) in enumerate(zip(*columns, strict=True))
            if backward[j] == i
        ]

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
        rows, (source, target) = list(rows), self.sides(reverse)
        retriever = self._retrievers[reverse]
        if not (self.spelling and retrieval == "csls" and rows):
            return retriever.search(rows, k, retrieval)
        from .core.spelling import spelling_bonus

        scores, found = retriever.search(rows, max(k, CANDIDATES))
        words = [source.words[row] for row in rows]
        scores[:, :CANDIDATES] += spelling_bonus(words, target.words, found[:, :CANDIDATES])
        scores, order = scores.topk(min(k, scores.shape[1]))
        return Neighbours(scores, found.gather(1, order))

    @cached_property
    def _sides(self) -> tuple[Embeddings, Embeddings]:
        return _comparable(self.space, self.source, self.target)

    @cached_property
    def _retrievers(self) -> tuple[Retriever, Retriever]:
        source, target = self._sides
        return Retriever.both_ways(source.vectors, target.vectors, self.floors)


def load_alignment(folder: str | os.PathLike, device: str | torch.device = "auto") -> Alignment:
    """Open what `Alignment.save` or `biospere align` wrote."""
    return read_alignment(Alignment, find_alignment(Path(folder)), resolve_device(device))


def confidence(scores: Tensor) -> Tensor:
    """A softmax over each row's best scores and one more option: no translation at all."""
    rivals = torch.nn.functional.pad(scores[:, :CANDIDATES], (0, 1), value=NO_TRANSLATION)
    return (CONFIDENCE_SCALE * scores - (CONFIDENCE_SCALE * rivals).logsumexp(1, True)).exp()


def _comparable(
    space: Space, source: Embeddings, target: Embeddings
) -> tuple[Embeddings, Embeddings]:
    """Without zero rows, and with length one on a side that no map has scaled."""
    first, second = (
        (side if chain.steps else Embeddings(side.words, unit(side.vectors))).without_zeros()
        for chain, side in ((space.source, source), (space.target, target))
    )
    return first, second
