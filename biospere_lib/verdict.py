"""Whether two spaces were aligned, decided without gold data.

A true alignment is a wide basin: a few of its pairs lead back to all the rest. A false one is
one of countless narrow pits, and a fresh search from a few of its pairs falls into another.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from .correspond import induce
from .evaluation import wilson_interval
from .linalg import principal_axes
from .maps import Space, normalise
from .neighbours import top_k
from .retrieval import Retriever
from .soft_matching import MatchSettings, soft_match
from .stage import Draws

REGROWTH = MatchSettings(steps=30, first_focus=0.6, last_focus=0.6, frequency=0)
HINTS = 50
"""How many pairs the fresh search begins from."""
BASE_AGREEMENT = 0.25
USEFUL_PRECISION = 15
"""The percentage of held-back seeds that separates success from failure."""


@dataclass(frozen=True)
class Verdict:
    aligned: bool
    reason: str
    evidence: dict[str, float]


def regrowth(x: Tensor, y: Tensor, space: Space, seed: int = 0) -> float:
    """The share of a space's surer pairs that a fresh search finds from a few of the others."""
    words, draws = min(REGROWTH.words, len(x), len(y)), Draws(seed, x.device)
    pairs = induce(x, y, [space], words).surest(0.5)
    if len(pairs) < 4:
        return 0
    pairs = pairs[draws.permutation(len(pairs))]
    hints, others = pairs.tensor_split([min(HINTS, len(pairs) // 2)])
    regrown = soft_match(x, y, REGROWTH, draws.seed(), pairs=hints).space
    found = top_k(*regrown(x[others[:, 0]], y[:words]), 1).rows[:, 0]
    return float((found == others[:, 1]).float().mean())


def scrambled(x: Tensor, seed: int = 0) -> Tensor:
    """Vectors with the covariance of `x` and no words in it: each component is shuffled alone."""
    components = x @ principal_axes(x)[1]
    order = Draws(seed, x.device).uniform(*components.shape).argsort(0)
    return normalise(components.gather(0, order))


class Judge:
    """Judges candidate spaces for one pair of normalised vocabularies."""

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
        return BASE_AGREEMENT + 2 * regrowth(x, control, space, self.draws.seed())

    def by_regrowth(self, space: Space) -> Verdict:
        agreement = regrowth(self.x, self.y, space, self.draws.seed())
        reason = (
            f"a fresh search found {agreement:.0%} of the surer pairs again, "
            f"and {min(self.required, 1):.0%} is needed"
        )
        if self.required >= 1:
            reason = "there are too few words or dimensions to tell an alignment from chance"
        evidence = {"agreement": agreement, "required": self.required}
        return Verdict(agreement > self.required, reason, evidence)

    def by_seeds(self, space: Space, held_back: Tensor) -> Verdict:
        """Judge on seed pairs that the fit never saw. If they are too few to tell, regrow."""
        x, y = space(self.x, self.y)
        words, place = held_back[:, 0].unique(return_inverse=True)
        found = Retriever.both_ways(x, y)[0].search(words.tolist(), 1).rows[:, 0]
        right = len(torch.unique(place[found[place] == held_back[:, 1]]))
        low, high = wilson_interval(right, len(words))
        reason = f"{right} of {len(words)} held-back seed words were translated correctly"
        evidence = {"held_back": float(len(words)), "right": float(right)}
        if low >= USEFUL_PRECISION or high < USEFUL_PRECISION:
            return Verdict(low >= USEFUL_PRECISION, reason, evidence)
        second = self.by_regrowth(space)
        return Verdict(second.aligned, f"{reason}; {second.reason}", evidence | second.evidence)
