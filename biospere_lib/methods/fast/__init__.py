"""`fast`, this book's default: soft matching in place of Align, then a growing soft dictionary."""

from typing import Any

from ...core.maps import Directions, Space
from ...core.settings import Stages
from ...paper.correspond import CorrespondSettings, correspond, induce
from ...paper.generate import with_seeds
from ..biospere import GENERATE_STAGES, generated
from ..soft_matching import MatchSettings
from ..task import Method, Task
from .grow import GrowSettings, grow
from .search import SearchSettings, search
from .tune import TuneSettings, tune
from .widen import WidenSettings, widen

AMPLE_SEEDS_PER_DIMENSION = 3


def start(task: Task) -> Directions:
    x, y, seeds, draws = task.x, task.y, task.seeds, task.draws
    if seeds is not None and len(seeds) >= AMPLE_SEEDS_PER_DIMENSION * max(x.shape[1], y.shape[1]):
        return [correspond(x, y, seeds, task.of(CorrespondSettings)).space]
    stages = task.of(SearchSettings), task.of(MatchSettings)
    known: dict[str, Any] = {"seeds": seeds, "guesses": task.guesses, "validator": task.validator}
    found = search(x, y, *stages, draws.seed(), task.progress, **known)
    task.history["search"] = [attempt.verdict.evidence for attempt in found.history]
    task.history["featureless"] = found.featureless
    return [widen(x, y, found.space, task.of(WidenSettings), draws.seed(), task.progress)]


def refine(task: Task, directions: Directions) -> Space:
    x, y, tuning = task.x, task.y, task.of(TuneSettings)
    grown = grow(
        x, y, generated(task, directions), task.of(GrowSettings), task.seeds, task.progress
    )
    task.history["grow"] = grown.history
    if not tuning.steps:
        return grown.space
    pairs = with_seeds(induce(x, y, [grown.space]).most_confident(0.8), task.seeds)
    paired = grown.space(x[pairs[:, 0]], y[pairs[:, 1]])
    tuned = tune(*paired, tuning, task.draws.seed(), task.progress)
    task.history["tune"] = tuned.history
    return grown.space + tuned.space


START_STAGES: Stages = {"search": SearchSettings, "match": MatchSettings, "widen": WidenSettings}
_QUICK = {"widen.steps": 0, "generate.rounds": 0, "tune.steps": 0}
"""Widen, Generate and Tune cost more than all the rest, and seldom add to it."""
_STAGES: Stages = START_STAGES | GENERATE_STAGES | {"grow": GrowSettings, "tune": TuneSettings}
METHOD = Method(_STAGES, start, refine, _QUICK, equal_widths=False)
