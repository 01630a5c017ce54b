"""The adaptive start: soft matching again and again, until one start converges."""

from functools import cache, partial
from itertools import cycle
from typing import NamedTuple

from torch import Tensor

from ...core.draws import Draws
from ...core.maps import Space
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting
from ...paper.correspond import induce
from ..soft_matching import MatchSettings, SoftMatch, soft_match
from ..verdict import Validator, Verdict
from .profiles import profile_pairs

VARIATIONS: tuple[tuple[str, dict[str, float]], ...] = (
    ("profiles", {}),
    ("frequency", {}),
    ("frequency", {"sharpness": 0.87}),
    ("frequency", {"dimensions": 1.3, "sharpness": 1.2, "words": 0.8}),
    ("profiles", {"frequency": 0, "words": 2, "sample": 1.5, "first_focus": 0.7}),
    ("frequency", {"sharpness": 0.87, "steps": 2}),
    ("profiles", {"words": 0.6, "dimensions": 0.5}),
    ("frequency", {"words": 0.6, "dimensions": 0.75}),
)
"""What successive starts begin from, and factors on their settings. The fifth ignores ranks."""
PROFILED_SHARE = 0.4
MOST_PROFILED = 4000
QUANTILES = 250
BORDERLINE = 0.4, 1.6
"""A start whose agreement lies between these multiples of the bar may be about to converge."""
SETTLED_AGREEMENT = 0.9
ONWARDS = {"first_focus": 0.55, "steps": 0.5}
"""Factors on the settings with which such a start runs on."""


class SearchSettings(Settings):
    starts: int = setting(60, "Most starts of soft matching", ge=1)


class Attempt(NamedTuple):
    match: SoftMatch
    verdict: Verdict


class Search(NamedTuple):
    history: tuple[Attempt, ...]

    @property
    def space(self) -> Space:
        best = max(
            self.history, key=lambda one: (one.verdict.aligned, one.verdict.evidence["agreement"])
        )
        return best.match.space


def search(
    x: Tensor,
    y: Tensor,
    settings: SearchSettings = SearchSettings(),
    matching: MatchSettings = MatchSettings(),
    seed: int = 0,
    progress: Progress = silent,
    seeds: Tensor | None = None,
    validator: Validator | None = None,
) -> Search:
    """Make starts until one passes the verdict's test or the budget is spent."""
    draws, history = Draws(seed, x.device), []
    validator = validator or Validator(x, y, draws.seed())
    profiled = cache(partial(profile_pairs, x, y))
    starts = counted("Starts", settings.starts, progress)
    for _, (opening, factors) in zip(starts, cycle(VARIATIONS)):
        varied, pairs = _scaled(matching, factors), seeds
        if seeds is None and opening == "profiles":
            words = min(round(PROFILED_SHARE * varied.words), MOST_PROFILED)
            pairs = profiled(words, QUANTILES)
        match = soft_match(x, y, varied, draws.seed(), pairs=pairs, anchored=seeds is not None)
        verdict = validator.by_regrowth(match.space)
        low, high = (factor * validator.required for factor in BORDERLINE)
        if low < verdict.evidence["agreement"] < min(high, SETTLED_AGREEMENT):
            pairs = induce(x, y, [match.space], varied.words).mutual
            match = soft_match(x, y, _scaled(varied, ONWARDS), draws.seed(), pairs=pairs)
            verdict = validator.by_regrowth(match.space)
        history.append(Attempt(match, verdict))
        if verdict.aligned or not validator.can_tell:
            break
    return Search(tuple(history))


def _scaled(settings: MatchSettings, factors: dict[str, float]) -> MatchSettings:
    values = {name: getattr(settings, name) * factor for name, factor in factors.items()}
    whole = {
        n: max(1, round(v)) for n, v in values.items() if isinstance(getattr(settings, n), int)
    }
    return settings.model_copy(update=values | whole)
