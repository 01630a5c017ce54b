"""Whether two spaces were aligned, decided without gold data.

A true alignment is a stable optimum: a few of its pairs lead back to all the rest. A false one is
one of countless local optima, and a fresh search from a few of its pairs ends in another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from ..core.draws import Draws
from ..core.linalg import dots, principal_axes
from ..core.maps import Space, normalise
from ..core.neighbours import hubness, top_k
from ..core.retrieval import SAMPLE
from ..core.statistics import permutation_test, wilson_interval
from ..paper.correspond import induce
from .soft_matching import MatchSettings, soft_match

REGROWTH = MatchSettings(
    steps=14,
    words=3000,
    dimensions=88,
    whitening=0.82,
    first_focus=0.6,
    last_focus=0.6,
    sharpness=3,
    frequency=0,
)
HINTS = 50
"""How many pairs the fresh search begins from."""
BASE_AGREEMENT = 0.25
FEWEST_DIMENSIONS = 6
CLOSE_AGREEMENT, CLOSE_SHARE = 0.8, 0.65
AMPLE_PER_DIMENSION = 20
"""With fewer words than this, a map can pull chance pairs together, and closeness means nothing."""
USEFUL_PRECISION, NEGLIGIBLE_PRECISION = 15, 5
"""Percentages of held-back seeds. An interval that includes the first cannot show a failure."""
SIGNIFICANCE = 1e-3


@dataclass(frozen=True)
class Verdict:
    aligned: bool
    reason: str
    evidence: dict[str, float]


def regrowth(x: Tensor, y: Tensor, space: Space, seed: int = 0) -> float:
    """The share of a space's confident pairs that a fresh search finds from a few others."""
    words, draws = min(REGROWTH.words, len(x), len(y)), Draws(seed, x.device)
    pairs = induce(x, y, [space], words).most_confident(0.5)
    if len(pairs) < 4:
        return 0
    pairs = pairs[draws.permutation(len(pairs))]
    hints, others = pairs.tensor_split([min(HINTS, len(pairs) // 2)])
    regrown = soft_match(x, y, REGROWTH, draws.seed(), pairs=hints).space
    found = top_k(*regrown(x[others[:, 0]], y[:words]), 1).rows[:, 0]
    return float((found == others[:, 1]).float().mean())


def closeness(x: Tensor, y: Tensor, space: Space) -> float:
    """The share of words that are nearer to a word of the other language than to any of their own.

    Two clouds of one shape whose words are unrelated give a half, and any other shape gives less.
    """
    words = min(REGROWTH.words, len(x), len(y))
    both = torch.cat(space(x[:words], y[:words]))
    own, found = torch.arange(2 * words, device=x.device), top_k(both, both, 2).rows
    nearest = found[:, 0].where(found[:, 0] != own, found[:, 1])
    return float(((nearest < words) != (own < words)).float().mean())


def held_back_ranks(x: Tensor, y: Tensor, pairs: Tensor) -> Tensor:
    """Entry (i, j) is the rank, by CSLS from the pairs' ith word, of the jth's best translation."""
    words, place = pairs[:, 0].unique(return_inverse=True)
    guesses = dots(x[words], y, -hubness(y, x[:SAMPLE]) / 2).argsort(descending=True)
    ranks = 1 + guesses.argsort()[:, pairs[:, 1]]
    best = ranks.new_full((len(words), len(words)), len(y))
    return best.scatter_reduce_(1, place.expand(len(words), -1), ranks, "amin")


def scrambled(x: Tensor, seed: int = 0) -> Tensor:
    """Vectors with the covariance of `x` and no words in it: each component is shuffled alone."""
    components = x @ principal_axes(x)[1]
    order = Draws(seed, x.device).uniform(*components.shape).argsort(0)
    return normalise(components.gather(0, order))


class Validator:
    """Gives the verdict on candidate spaces for one pair of normalised vocabularies."""

    def __init__(self, x: Tensor, y: Tensor, seed: int = 0) -> None:
        self.x, self.y, self.draws = x, y, Draws(seed, x.device)

    @cached_property
    def required(self) -> float:
        """The agreement needed here.

        With few dimensions or few words, covariance alone leads every search to the same answer.
        A control against scrambled vectors measures that, and raises the bar.
        """
        x, control = self.x, scrambled(self.y[: REGROWTH.words], self.draws.seed())
        space = soft_match(x, control, REGROWTH, self.draws.seed()).space
        measured = BASE_AGREEMENT + 2 * regrowth(x, control, space, self.draws.seed())
        # One control may come out low by luck, which matters only in a handful of dimensions.
        return max(measured, FEWEST_DIMENSIONS / min(x.shape[1], control.shape[1]))

    @property
    def can_tell(self) -> bool:
        return self.required < 1 or self._has_many_words

    @property
    def _has_many_words(self) -> bool:
        return all(len(side) >= AMPLE_PER_DIMENSION * side.shape[1] for side in (self.x, self.y))

    def by_regrowth(self, space: Space) -> Verdict:
        agreement = regrowth(self.x, self.y, space, self.draws.seed())
        evidence = {"agreement": agreement, "required": self.required}
        found = f"a fresh search found {agreement:.0%} of the confident pairs again"
        if CLOSE_AGREEMENT < agreement <= self.required and self._has_many_words:
            # In so few dimensions chance regrows too, but it does not put words side by side.
            close = evidence["closeness"] = closeness(self.x, self.y, space)
            beside = f"{close:.0%} of the words have their nearest in the other language"
            reason = f"{found}; {beside}, and {CLOSE_SHARE:.0%} is needed"
            return Verdict(close > CLOSE_SHARE, reason, evidence)
        if not self.can_tell:
            reason = "there are too few words or dimensions to tell an alignment from chance"
            return Verdict(False, reason, evidence)
        needed = min(self.required, CLOSE_AGREEMENT if self._has_many_words else 1)
        return Verdict(agreement > self.required, f"{found}, and {needed:.0%} is needed", evidence)

    def by_seeds(self, space: Space, folds: Sequence[Tensor]) -> Verdict:
        """Test on the `held_back_ranks` of some fits. If they are too few to tell, regrow."""
        right, total = (
            sum(int((ranks.diagonal() == 1).sum()) for ranks in folds),
            sum(map(len, folds)),
        )
        low, high = wilson_interval(right, total)
        # First places are too rare to tell a weak map from chance, so every rank is counted.
        p_value = permutation_test([-ranks.log() for ranks in folds], Draws(0, self.x.device))
        evidence = {"held_back": total, "right": right, "precision": 100 * right / total}
        evidence |= {"low": low, "high": high, "p_value": p_value}
        reason = (
            f"{right} of {total} held-back seed words were translated correctly "
            f"({right / total:.0%}, with a 95% interval of {low:.0f}% to {high:.0f}%)"
        )
        beats_chance = p_value < SIGNIFICANCE and (right > 0 or high > NEGLIGIBLE_PRECISION)
        if beats_chance or low >= USEFUL_PRECISION:
            return Verdict(True, reason, evidence)
        if high < USEFUL_PRECISION:
            return Verdict(False, f"{reason}, which is no better than chance", evidence)
        second = self.by_regrowth(space)
        return Verdict(second.aligned, f"{reason}; {second.reason}", evidence | second.evidence)
