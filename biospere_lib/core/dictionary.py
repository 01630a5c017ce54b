"""Pairs of words, and whether their two sides are the right way round."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from .embeddings import Embeddings, fold
from .errors import InputError


def seem_swapped(texts: Iterable[Iterable[str]], source: Embeddings, target: Embeddings) -> bool:
    """Whether the words of two texts are mostly far commoner in each other's vocabulary.

    Being known is not enough, since a large vocabulary holds the common words of other languages.
    """
    straight = swapped = 0
    for words, sides in zip(texts, ((source, target), (target, source))):
        for word in set(words):
            own, other = (math.inf if (row := s.find(word)) is None else row + 100 for s in sides)
            straight, swapped = straight + (4 * own < other), swapped + (4 * other < own)
    return swapped > 2 * straight


def check_order(texts: Iterable[Iterable[str]], source: Embeddings, target: Embeddings) -> None:
    if seem_swapped(texts, source, target):
        raise InputError("The two texts seem to be swapped, so give them the other way round.")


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
        # Words spelt alike say nothing about the order.
        if seem_swapped(
            zip(*((a, b) for a, b in self.pairs if fold(a) != fold(b))), source, target
        ):
            raise InputError(
                f"The columns of {self.name} seem to be swapped, or are for other languages. The "
                "language that is translated from comes first; --columns names another order."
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
