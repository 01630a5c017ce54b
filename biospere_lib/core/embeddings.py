"""Words with their vectors, and what counts as the same word."""

import hashlib
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .errors import InputError

COPY = -1
"""Marks a row that has the vector of an earlier one, as most do in a pruned table."""


def fold(word: str) -> str:
    """The spelling under which case and Unicode composition no longer matter."""
    return unicodedata.normalize("NFC", word).replace("İ", "i").lower()


def is_distinct(word_rows: Tensor) -> Tensor:
    """Which rows are the first with their word and their vector. Only they shape a map."""
    return word_rows == torch.arange(len(word_rows), device=word_rows.device)


class Embeddings:
    """Words, most frequent first, and a float32 row for each.

    `vectors` may be a tensor, an array or nested lists. `origin` says where they came from and
    is copied into reports.
    """

    def __init__(self, words: Iterable[str], vectors: Any, origin: dict | None = None) -> None:
        self.words = list(map(str, words))
        if not isinstance(vectors, Tensor):
            vectors = torch.from_numpy(np.require(vectors, np.float32, ["C", "W"]))
        self.vectors: Tensor = vectors.detach().float()
        self.origin = origin or {}
        if vectors.ndim != 2 or len(vectors) != len(self.words) or not vectors.shape[1]:
            raise InputError(
                f"{len(self.words):,} words need a matrix with a row for each, "
                f"but the vectors have shape {tuple(vectors.shape)}."
            )

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"Embeddings({len(self):,} words, {self.dimensions} dimensions)"

    @property
    def dimensions(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The first row of each spelling."""
        return dict(zip(reversed(self.words), range(len(self) - 1, -1, -1), strict=True))

    @cached_property
    def folded_rows(self) -> dict[str, int]:
        return {fold(self.words[row]): row for row in range(len(self) - 1, -1, -1)}

    @cached_property
    def word_rows(self) -> Tensor:
        """For each row, the first row of its word in any case, or `COPY`."""
        codes = [hash(vector.tobytes()) for vector in self.vectors.cpu().numpy()]
        owners: dict[int, int] = {}
        firsts: dict[str, int] = {}
        rows = [
            firsts.setdefault(fold(word), row) if owners.setdefault(code, row) == row else COPY
            for row, (word, code) in enumerate(zip(self.words, codes, strict=True))
        ]
        return torch.tensor(rows, dtype=torch.long, device=self.vectors.device)

    def find(self, word: str) -> int | None:
        """The row of `word`: by exact spelling first, then ignoring case and composition."""
        row = self.rows.get(word)
        return self.folded_rows.get(fold(word)) if row is None else row

    def row(self, word: str) -> int:
        """Like `find`, but an unknown word is an error that suggests near spellings."""
        row = self.find(word)
        if row is None:
            from rapidfuzz import fuzz, process

            near = process.extract(fold(word), self.words, scorer=fuzz.ratio, score_cutoff=70)
            hint = ", ".join(repr(spelling) for spelling, _, _ in near[:3])
            ending = f"; did you mean {hint}?" if near else "."
            raise InputError(f"{word!r} is not among the {len(self):,} known words{ending}")
        return row

    def select(self, rows: Iterable[int]) -> Embeddings:
        """The given rows, in the given order."""
        rows = list(rows)
        return Embeddings([self.words[row] for row in rows], self.vectors[rows], self.origin)

    def where(self, kept: Tensor) -> Embeddings:
        return self if kept.all() else self.select(kept.nonzero()[:, 0].tolist())

    def head(self, count: int | None) -> Embeddings:
        """The `count` most frequent words."""
        return Embeddings(self.words[:count], self.vectors[:count], self.origin)

    def checksum(self) -> str:
        """SHA-256 of the words and values, whatever format they were read from."""
        digest = hashlib.sha256("\n".join(self.words).encode(errors="surrogatepass"))
        digest.update(self.vectors.cpu().contiguous().numpy().data)
        return digest.hexdigest()

    def extents(self) -> Tensor:
        """Each row's largest magnitude: 0 for a zero row, and not finite for a damaged one."""
        return torch.maximum(self.vectors.amax(1), -self.vectors.amin(1))

    def check_finite(self, name: str) -> None:
        damaged = (~self.extents().isfinite()).nonzero()
        if len(damaged):
            row = int(damaged[0])
            raise InputError(f"{name}, row {row + 1}, word {self.words[row]!r}: NaN or infinity.")

    def without_zeros(self) -> Embeddings:
        """Leave out the zero vectors, which have no direction to compare."""
        return self.where(self.extents() != 0)
