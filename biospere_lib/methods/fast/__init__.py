"""`fast`, this book's default: soft matching in place of Align, and two steps after Generate."""

from ...core.maps import Directions, Space
from ...core.settings import Stages
from ...paper.correspond import CorrespondSettings, correspond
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
    found = search(x, y, *stages, draws.seed(), task.progress, seeds, task.validator)
    task.history["search"] = [attempt.verdict.evidence for attempt in found.history]
    return [widen(x, y, found.space, task.of(WidenSettings), draws.seed(), task.progress)]


def refine(task: Task, directions: Directions) -> Space:
    x, y, stages = task.x, task.y, (task.of(GrowSettings), task.of(CorrespondSettings))
    grown = grow(x, y, generated(task, directions), *stages, task.seeds, task.progress)
    paired = grown.space(x[grown.pairs[:, 0]], y[grown.pairs[:, 1]])
    tuned = tune(*paired, task.of(TuneSettings), task.draws.seed(), task.progress)
    task.history.update(grow=[one.summary for one in grown.history], tune=tuned.history)
    return grown.space + tuned.space


START_STAGES: Stages = {"search": SearchSettings, "match": MatchSettings, "widen": WidenSettings}
_FEW_WORDS = {"correspond.words": 4000, "transform.words": 4000}
_QUICK = _FEW_WORDS | {"generate.rounds": 2, "generate.induction": "shared"}
_STAGES: Stages = START_STAGES | GENERATE_STAGES | {"grow": GrowSettings, "tune": TuneSettings}
METHOD = Method(_STAGES, start, refine, _QUICK, equal_widths=False)
