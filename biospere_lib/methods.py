"""A method is a start and a refinement. This is the table of them."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Literal

from pydantic import Field

from .align import AlignSettings, Runs, align
from .correspond import CorrespondSettings, correspond, induce
from .errors import InputError
from .generate import GenerateSettings, Round, generate, rotate_in_rounds
from .grow import GrowSettings, grow
from .maps import Space
from .search import SearchSettings, search
from .soft_matching import MatchSettings
from .stage import Settings
from .task import Method, Task, Views, no_refinement
from .transform import TransformSettings
from .tune import TuneSettings, tune
from .widen import WidenSettings, widen

BASELINES = (
    "muse", "vecmap", "adv-auto", "sinkhorn", "icp", "wasserstein-procrustes",
    "gromov-wasserstein", "umh", "procrustes", "rcsls", "geomm", "dema",
)  # fmt: skip
"""Each is a module of `baselines`, which is imported only when it is asked for."""


class RefineSettings(Settings):
    kind: Literal["generate", "procrustes", "none"] = Field(
        default="generate", description="What follows the start; the others are for the ablation"
    )


def soft_start(task: Task) -> Views:
    if task.seeds is not None and len(task.seeds) >= 3 * max(task.x.shape[1], task.y.shape[1]):
        return [correspond(task.x, task.y, task.seeds, task.of(CorrespondSettings)).space]
    found = search(
        task.x,
        task.y,
        task.of(SearchSettings),
        task.of(MatchSettings),
        task.draws.seed(),
        task.progress,
        seeds=task.seeds,
        judge=task.judge,
    )
    task.history["search"] = [attempt.verdict.evidence for attempt in found.history]
    return [
        widen(task.x, task.y, found.space, task.of(WidenSettings), task.draws.seed(), task.progress)
    ]


def adversarial_start(task: Task) -> Views:
    if task.seeds is not None:
        return soft_start(task)
    runs = align(task.x, task.y, task.of(AlignSettings), task.draws.seed(), task.progress)
    return chosen_views(task, runs)


def chosen_views(task: Task, runs: Runs) -> Views:
    """Note the runs in the task's history, and pick a checkpoint."""
    task.history["align"] = [
        {
            "seed": run.seed,
            "cycle_weight": run.cycle_weight,
            "checkpoints": [
                {"step": c.step, "criterion": c.criterion} | c.losses for c in run.history
            ],
        }
        for run in runs.history
    ]
    return getattr(runs.best_run, task.of(AlignSettings).choice).views


def _generated(task: Task, views: Views) -> Round:
    corresponding = task.of(CorrespondSettings)
    rounds = generate(
        task.x,
        task.y,
        induce(task.x, task.y, views, corresponding.words).mutual,
        task.of(GenerateSettings),
        corresponding,
        task.of(TransformSettings),
        task.seeds,
        task.progress,
    )
    task.history["generate"] = {"rounds": _summary(rounds.history), "stopped_by": rounds.stopped_by}
    return rounds.best


def _summary(rounds: Sequence[Round]) -> list[dict[str, float]]:
    return [{"pairs": len(one.pairs), "criterion": one.criterion} for one in rounds]


def paper_refinement(task: Task, views: Views) -> Space:
    kind = task.of(RefineSettings).kind
    if kind == "generate":
        return _generated(task, views).space
    if kind == "procrustes":
        return rotate_in_rounds(task.x, task.y, views, seeds=task.seeds)
    return no_refinement(task, views)


def fast_refinement(task: Task, views: Views) -> Space:
    x, y, start = task.x, task.y, _generated(task, views)
    grown = grow(
        x, y, start, task.of(GrowSettings), task.of(CorrespondSettings), task.seeds, task.progress
    )
    paired = grown.space(x[grown.pairs[:, 0]], y[grown.pairs[:, 1]])
    tuned = tune(*paired, task.of(TuneSettings), task.draws.seed(), task.progress)
    task.history.update(grow=_summary(grown.history), tune=tuned.history)
    return grown.space + tuned.space


_SHARED_STAGES: dict[str, type[Settings]] = {
    "search": SearchSettings,
    "match": MatchSettings,
    "widen": WidenSettings,
    "correspond": CorrespondSettings,
    "transform": TransformSettings,
    "generate": GenerateSettings,
}

MUSE_GAME: dict[str, Any] = {
    "align.steps": 156_250,
    "align.batch": 32,
    "align.hidden": 2048,
    "align.discriminator_steps": 5,
    "align.optimiser": "sgd",
    "align.map_rate": 0.1,
    "align.discriminator_rate": 0.1,
    "align.orthogonality": 0.01,
    "align.unit_inputs": True,
}
# The paper says "affine", but what it describes is a rotation, a scale and a shift.
_AS_PUBLISHED: dict[str, Any] = {"transform.kind": "similarity", "generate.rounds": 20}

METHODS = {
    "fast": Method(
        soft_start,
        fast_refinement,
        _SHARED_STAGES | {"grow": GrowSettings, "tune": TuneSettings},
        presets={
            "quick": {
                "correspond.words": 4000,
                "transform.words": 4000,
                "generate.rounds": 2,
                "generate.induction": "shared",
            },
            "paper": {},
        },
    ),
    "biospere": Method(
        adversarial_start,
        paper_refinement,
        _SHARED_STAGES | {"align": AlignSettings, "refine": RefineSettings},
        presets={
            "quick": _AS_PUBLISHED,
            # The paper gives no sizes or optimiser, so these are those of MUSE, which it follows.
            "paper": _AS_PUBLISHED
            | MUSE_GAME
            | {
                "align.cycle_loss": "norm",
                "align.criterion_words": 25_000,
                "correspond.whiten": "vocabulary",
            },
        },
        equal_widths=True,
    ),
}


def find_method(name: str) -> Method:
    if name in BASELINES:
        return import_module(f".baselines.{name.replace('-', '_')}", __package__).METHOD
    if name not in METHODS:
        names = ", ".join([*METHODS, *BASELINES])
        raise InputError(f"There is no method {name!r}; choose from {names}.")
    return METHODS[name]
