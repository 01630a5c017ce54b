"""A method is a start and a refinement. This is the table of them."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError
from torch import Tensor

from .align import AlignSettings, align
from .correspond import CorrespondSettings, correspond, induce
from .errors import InputError
from .generate import GenerateSettings, Round, generate
from .grow import GrowSettings, grow
from .maps import Space
from .search import SearchSettings, search
from .soft_matching import MatchSettings
from .stage import Draws, Progress, Settings
from .transform import TransformSettings
from .tune import TuneSettings, tune
from .verdict import Judge
from .widen import WidenSettings, widen

S = TypeVar("S", bound=Settings)
Views = Sequence[Space]


@dataclass(frozen=True)
class Task:
    """What a method is given: normalised vectors, and never a word's spelling."""

    x: Tensor
    y: Tensor
    seeds: Tensor | None
    settings: Mapping[str, Settings]
    draws: Draws
    judge: Judge
    progress: Progress
    history: dict[str, Any] = field(default_factory=dict)

    def of(self, kind: type[S]) -> S:
        return next(one for one in self.settings.values() if type(one) is kind)


@dataclass(frozen=True)
class Method:
    start: Callable[[Task], Views]
    refine: Callable[[Task, Views], Space]
    stages: Mapping[str, type[Settings]]
    """The settings that it takes, by the name before the dot in `stage.setting`."""
    presets: Mapping[str, Mapping[str, Any]]
    """For each preset, the settings that differ from the stages' own defaults."""
    equal_widths: bool = False

    def configure(self, preset: str, changes: Mapping[str, Any]) -> dict[str, Settings]:
        """Each stage's settings under a preset, with `changes` on top."""
        if preset not in self.presets:
            raise InputError(f"There is no preset {preset!r}; choose {' or '.join(self.presets)}.")
        known = [f"{name}.{key}" for name, kind in self.stages.items() for key in kind.model_fields]
        values: dict[str, dict[str, Any]] = {name: {} for name in self.stages}
        for name, value in {**self.presets[preset], **changes}.items():
            if name not in known:
                near = [k for k in known if k.endswith(f".{name}")]
                near = near or difflib.get_close_matches(name, known)
                hint = (
                    f"did you mean {' or '.join(near)}?" if near else f"it has {', '.join(known)}."
                )
                raise InputError(f"This method has no setting {name!r}; {hint}")
            stage, key = name.split(".")
            values[stage][key] = value
        return {name: _validated(name, kind, values[name]) for name, kind in self.stages.items()}


def _validated(stage: str, kind: type[Settings], values: dict[str, Any]) -> Settings:
    try:
        return kind(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"{stage}.{fault['loc'][0]}"
        raise InputError(f"{name} cannot be {fault['input']!r}: {fault['msg'].lower()}.") from None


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
    return runs.best.views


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
    return _generated(task, views).space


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
        {"align": AlignSettings} | _SHARED_STAGES,
        presets={
            "quick": _AS_PUBLISHED,
            # The paper gives no sizes or optimiser, so these are those of MUSE, which it follows.
            "paper": _AS_PUBLISHED
            | {
                "align.steps": 156_250,
                "align.batch": 32,
                "align.hidden": 2048,
                "align.discriminator_steps": 5,
                "align.optimiser": "sgd",
                "align.map_rate": 0.1,
                "align.discriminator_rate": 0.1,
                "align.orthogonality": 0.01,
                "align.unit_inputs": True,
                "align.cycle_loss": "norm",
                "align.criterion_words": 25_000,
                "correspond.whiten": "vocabulary",
            },
        },
        equal_widths=True,
    ),
}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}; choose {' or '.join(METHODS)}.")
    return METHODS[name]
