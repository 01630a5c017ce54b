"""Words with their vectors, and dictionaries of word pairs."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .errors import InputError


def fold(word: str) -> str:
    """The spelling under which case and Unicode composition no longer matter."""
    return unicodedata.normalize("NFC", word).lower()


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
        kept = self.extents() != 0
        return self if kept.all() else self.select(kept.nonzero()[:, 0].tolist())


@dataclass(frozen=True)
class Dictionary:
    """Pairs of a word and a translation. A word may have several."""

    pairs: Sequence[tuple[str, str]] = field(repr=False)
    name: str = "dictionary"

    def __len__(self) -> int:
        return len(self.pairs)

    def reversed(self) -> Dictionary:
        return Dictionary([(b, a) for a, b in self.pairs], f"{self.name}, reversed")

    def known(self, source: Embeddings, target: Embeddings) -> list[tuple[str, str]]:
        """The pairs whose words both have a vector."""
        return [(a, b) for a, b in self.pairs if None not in (source.find(a), target.find(b))]

    def check(self, source: Embeddings, target: Embeddings) -> None:
        """Refuse a dictionary that has no known pair, or whose columns are swapped."""
        # Words spelt alike are known either way round, so they say nothing about the order.
        telling = Dictionary([(a, b) for a, b in self.pairs if fold(a) != fold(b)])
        straight, swapped = len(telling.known(source, target)), len(telling.known(target, source))
        if swapped > 2 * straight:
            raise InputError(
                f"The columns of {self.name} seem to be swapped: {straight:,} of its pairs are "
                f"known as written and {swapped:,} the other way round. The first column must "
                "hold the language that is translated from."
            )
        if not self.known(source, target):
            raise InputError(
                f"None of the {len(self):,} pairs in {self.name} has a vector for both words; "
                "check that it is for these two languages."
            )

    def rows(self, source: Embeddings, target: Embeddings) -> Tensor:
        """The distinct known pairs as an (n, 2) tensor of rows."""
        pairs = sorted({(source.row(a), target.row(b)) for a, b in self.known(source, target)})
        return torch.tensor(pairs, dtype=torch.long, device=source.vectors.device).reshape(-1, 2)
