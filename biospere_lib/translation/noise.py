"""The corruptions that a sentence must be rebuilt from, so that copying is not enough."""

from collections.abc import Sequence
from random import Random

FURTHEST = 3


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


def dropped(words: Sequence[int], share: float, random: Random) -> list[int]:
    """Drop each word with that probability, but never all of them."""
    return [word for word in words if random.random() >= share] or list(words[:1])
