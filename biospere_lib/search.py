"""The adaptive start: soft matching again and again, until one start takes hold."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle

from pydantic import Field
from torch import Tensor

from .correspond import induce
from .maps import Space
from .profiles import profile_pairs
from .soft_matching import MatchSettings, SoftMatch, soft_match
from .stage import Draws, Progress, Settings, counted, silent
from .verdict import Judge, Verdict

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


class SearchSettings(Settings):
    starts: int = Field(default=60, ge=1, description="Most starts of soft matching")


@dataclass(frozen=True)
class Attempt:
    match: SoftMatch
    verdict: Verdict


@dataclass(frozen=True)
class Search:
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
    *,
    seeds: Tensor | None = None,
    judge: Judge | None = None,
) -> Search:
    """Make starts until one passes the verdict's test or the budget is spent."""
    draws, history = Draws(seed, x.device), []
    judge = judge or Judge(x, y, draws.seed())
    profiled = cache(partial(profile_pairs, x, y))
    starts = counted("Starts", settings.starts, progress)
    for _, (opening, factors) in zip(starts, cycle(VARIATIONS)):
        varied, pairs = _scaled(matching, factors), seeds
        if seeds is None and opening == "profiles":
            words = min(round(PROFILED_SHARE * varied.words), MOST_PROFILED)
            pairs = profiled(words, QUANTILES)
        match = soft_match(x, y, varied, draws.seed(), pairs=pairs, anchored=seeds is not None)
        verdict = judge.by_regrowth(match.space)
        if 0.4 * judge.required < verdict.evidence["agreement"] < min(1.6 * judge.required, 0.9):
            # It may be just taking hold, so let it run on from where it is.
            pairs = induce(x, y, [match.space], varied.words).mutual
            onwards = _scaled(varied, {"first_focus": 0.55, "steps": 0.5})
            match = soft_match(x, y, onwards, draws.seed(), pairs=pairs)
            verdict = judge.by_regrowth(match.space)
        history.append(Attempt(match, verdict))
        if verdict.aligned or not judge.can_tell:
            break
    return Search(tuple(history))


def _scaled(settings: MatchSettings, factors: dict[str, float]) -> MatchSettings:
    values = {name: getattr(settings, name) * factor for name, factor in factors.items()}
    whole = {
        n: max(1, round(v)) for n, v in values.items() if isinstance(getattr(settings, n), int)
    }
    return settings.model_copy(update=values | whole)
