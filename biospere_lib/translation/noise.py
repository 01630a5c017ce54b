"""The corruptions that a sentence must be rebuilt from, so that copying is not enough."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from random import Random

FURTHEST = 3
HALF_COMMON = 0.01
"""A word that makes up this share of a text counts as half common."""


def swapped(words: Sequence[int], random: Random) -> list[int]:
    """Artetxe et al.: swap a word with its right neighbour, once for every two words."""
    words = list(words)
    for _ in range((len(words) + 1) // 2 if len(words) > 1 else 0):
        at = random.randrange(len(words) - 1)
        words[at], words[at + 1] = words[at + 1], words[at]
    return words


def shuffled(words: Sequence[int], random: Random) -> list[int]:
    """Lample et al.: shuffle so that no word moves more than three places."""
    keys = [place + random.random() * (FURTHEST + 1) for place in range(len(words))]
    return [word for _, word in sorted(zip(keys, words))]


def dropped(
    words: Sequence[int], share: float, random: Random, weights: Mapping[int, float] | None = None
) -> list[int]:
    """Drop each word with probability `share`, times its weight if given, but never all of them."""
    chances = (share if weights is None else share * weights.get(word, 0) for word in words)
    return [w for w, chance in zip(words, chances) if random.random() >= chance] or list(words[:1])


def commonness(words: Iterable[int]) -> dict[int, float]:
    """For each word of a text, a weight that is near 1 for *a* or *in* and near 0 for most."""
    counts = Counter(words)
    half = HALF_COMMON * counts.total()
    return {word: count / (count + half) for word, count in counts.items()}
