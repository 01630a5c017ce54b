"""Regrow the dictionary from its most confident and frequent pairs outwards.

A map has so many parameters that it learns a wrong pair by heart, and then finds it again.
Leaving the doubtful pairs out lets their words choose afresh.
"""

from typing import NamedTuple

from torch import Tensor

from ...core.maps import Space
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting
from ...paper.correspond import CorrespondSettings, correspond, induce
from ...paper.generate import Round, with_seeds


class GrowSettings(Settings):
    rounds: int = setting(7, "Rounds of induction and Correspond; 0 skips them", ge=0)
    first_words: int = setting(4000, "Most frequent words in the first round", ge=10)
    last_words: int = setting(25_000, "And in the last", ge=10)
    first_share: float = setting(0.4, "Share of mutual pairs kept at first", gt=0, le=1)
    last_share: float = setting(0.8, "And in the last round", gt=0, le=1)


class Growth(NamedTuple):
    space: Space
    pairs: Tensor
    history: tuple[Round, ...]


def grow(
    x: Tensor,
    y: Tensor,
    start: Round,
    settings: GrowSettings = GrowSettings(),
    corresponding: CorrespondSettings = CorrespondSettings(),
    seeds: Tensor | None = None,
    progress: Progress = silent,
) -> Growth:
    """Alternate induction and Correspond while the vocabulary and the share of pairs both widen."""
    space, pairs, history = start.space, start.pairs, []
    last_words = min(settings.last_words, max(len(x), len(y)))
    first_words = min(settings.first_words, last_words)
    for number in counted("Grow", settings.rounds, progress):
        done = (number - 1) / (settings.rounds - 1) if settings.rounds > 1 else 1
        words = round(first_words * (last_words / first_words) ** done)
        share = settings.first_share + (settings.last_share - settings.first_share) * done
        matching = induce(x, y, [space], words)
        # Whitening needs several pairs for each dimension.
        enough = 4 * max(x.shape[1], y.shape[1]) / max(1, len(matching.mutual))
        pairs = matching.most_confident(min(1, max(share, enough)))
        space = correspond(x, y, with_seeds(pairs, seeds), corresponding).space
        history.append(Round(space, pairs, matching.criterion))
    return Growth(space, with_seeds(pairs, seeds), tuple(history))
