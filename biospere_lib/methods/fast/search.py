"""The adaptive start: soft matching again and again, until one start converges."""

from functools import cache, partial
from itertools import cycle
from typing import Literal, NamedTuple

from torch import Tensor

from ...core.draws import Draws
from ...core.maps import Space
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting
from ..signatures import signatures
from ..soft_matching import MatchSettings, SoftMatch, soft_match
from ..verdict import Validator, Verdict, scrambled
from .grow import GrowSettings, grow
from .profiles import profile_pairs

type Opening = Literal["profiles", "frequency"]
type Factors = dict[str, float]

_LEVELLED: Factors = {
    "steps": 3.3, "words": 0.625, "dimensions": 1.1, "whitening": 1.63,
    "first_focus": 1.8, "last_focus": 2, "frequency": 4.2, "sharpness": 1.2,
}  # fmt: skip
_UNSIGNED = _LEVELLED | {"signature": 0, "evenness": 0}
"""Vectors that were trained in unlike ways have unlike spectra, and their signatures may mislead."""
VARIATIONS: tuple[tuple[Opening, Factors], ...] = (
    ("frequency", {}),
    ("profiles", _UNSIGNED),
    ("frequency", _UNSIGNED),
    ("frequency", {"steps": 2.5}),
    ("frequency", _UNSIGNED | {"sharpness": 1.05}),
    ("frequency", _UNSIGNED | {"dimensions": 1.45, "sharpness": 1.45, "words": 0.5}),
    ("frequency", {"steps": 2, "whitening": 1.4, "frequency": 2.5, "evenness": 0.5}),
    ("profiles", _UNSIGNED | {"frequency": 0, "words": 1.25, "sample": 1.5, "first_focus": 1.25}),
    ("frequency", _UNSIGNED | {"sharpness": 1.05, "steps": 7}),
    ("profiles", _UNSIGNED | {"words": 0.375, "dimensions": 0.55}),
    ("frequency", _UNSIGNED | {"words": 0.375, "dimensions": 0.8}),
)
"""What successive starts begin from, and factors on their settings. The eighth ignores ranks."""
PROFILED_SHARE = 0.4
MOST_PROFILED = 4000
QUANTILES = 250
BORDERLINE = 0.3, 1.2
"""A start whose agreement lies between these multiples of the bar may have half converged."""
TRIAL_GROWTH = GrowSettings(rounds=2, last_words=8000)
"""Such a start is grown a little, and judged again. So is the first that pairs have anchored."""
SETTLED_AGREEMENT = 0.9
TRIAL_STARTS = 3
"""After so many have failed, the search asks whether there is anything to find."""
SEEDED_STARTS = 7
"""Seeds pull every start the same way, so more would add little."""
LEAST_LEAD = 1.04
"""How much more strongly a space of words must match than a scrambled copy of it."""


class SearchSettings(Settings):
    starts: int = setting(44, "Most starts of soft matching; with seeds, 7 at most", ge=1)


class Attempt(NamedTuple):
    space: Space
    verdict: Verdict


class Search(NamedTuple):
    history: tuple[Attempt, ...]
    featureless: bool
    """Whether it gave up early, since a side matched no better than random numbers do."""

    @property
    def space(self) -> Space:
        best = max(
            self.history, key=lambda one: (one.verdict.aligned, one.verdict.evidence["agreement"])
        )
        return best.space


def search(
    x: Tensor,
    y: Tensor,
    settings: SearchSettings = SearchSettings(),
    matching: MatchSettings = MatchSettings(),
    seed: int = 0,
    progress: Progress = silent,
    *,
    seeds: Tensor | None = None,
    guesses: Tensor | None = None,
    validator: Validator | None = None,
) -> Search:
    """Make starts until one passes the verdict's test, or there is no hope or budget left.

    `seeds` anchor every start. `guesses` are pairs that may be wrong, and anchor an extra first one.
    """
    draws, history = Draws(seed, x.device), []
    validator = validator or Validator(x, y, draws.seed())
    profiled = cache(partial(profile_pairs, x, y))
    signed = cache(lambda words: (signatures(x[:words]), signatures(y[:words])))

    def start(opening: Opening, varied: MatchSettings, anchors: Tensor | None) -> SoftMatch:
        pairs, words = anchors, min(varied.words, len(x), len(y))
        if anchors is None and opening == "profiles":
            pairs = profiled(min(round(PROFILED_SHARE * varied.words), MOST_PROFILED), QUANTILES)
        known = signed(words) if varied.signature or varied.evenness else None
        return soft_match(
            x, y, varied, draws.seed(), pairs=pairs, anchored=anchors is not None, signed=known
        )

    variations = cycle(VARIATIONS)
    budget = settings.starts if seeds is None else min(settings.starts, SEEDED_STARTS)
    for number in counted("Starts", budget, progress):
        anchored = number == 1 and (seeds is not None or guesses is not None)
        if anchored and seeds is None:
            space = start("frequency", matching, guesses).space
        else:
            opening, factors = next(variations)
            space = start(opening, _scaled(matching, factors), seeds).space
        verdict = validator.by_regrowth(space)
        low, high = (factor * validator.required for factor in BORDERLINE)
        agreement = verdict.evidence["agreement"]
        if (anchored or low < agreement) and agreement < min(high, SETTLED_AGREEMENT):
            space = grow(x, y, space, TRIAL_GROWTH, seeds).space
            verdict = validator.by_regrowth(space)
        history.append(Attempt(space, verdict))
        if verdict.aligned or not validator.can_tell:
            break
        if number == TRIAL_STARTS and seeds is None and lead(x, y, draws.seed()) < LEAST_LEAD:
            return Search(tuple(history), featureless=True)
    return Search(tuple(history), featureless=False)


def lead(x: Tensor, y: Tensor, seed: int = 0) -> float:
    """How much more strongly `x` matches `y` than a scrambled `y`. Even a wrong matching of words
    is stronger, since they come in clusters. It is 1 if either side has none.
    """
    brief = MatchSettings(steps=40, frequency=0)
    y = y[: brief.words]
    real, control = (soft_match(x, side, brief, seed) for side in (y, scrambled(y, seed)))
    return real.history[-1].strength / control.history[-1].strength


def _scaled(settings: MatchSettings, factors: Factors) -> MatchSettings:
    values = {name: getattr(settings, name) * factor for name, factor in factors.items()}
    whole = {
        n: max(1, round(v))
        for n, v in values.items()
        if MatchSettings.model_fields[n].annotation is int
    }
    return settings.model_copy(update=values | whole)
