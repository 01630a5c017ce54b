"""What a method is: a start and a refinement, which work on a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from torch import Tensor

from ..core.draws import Draws
from ..core.maps import Directions, Space
from ..core.progress import Progress
from ..core.settings import Settings, Stages, configure
from .verdict import Validator


@dataclass(frozen=True)
class Task:
    """What a method is given: normalised vectors, and never a word's spelling."""

    x: Tensor
    y: Tensor
    seeds: Tensor | None
    settings: Mapping[str, Settings]
    draws: Draws
    validator: Validator
    progress: Progress
    history: dict[str, Any] = field(default_factory=dict)
    guesses: Tensor | None = None
    """Pairs of rows that are spelt nearly alike, if the user allows spelling."""
    trainings: dict[object, Any] = field(default_factory=dict)
    """Adversarial training that fits of the same vectors share."""

    @property
    def known(self) -> Tensor:
        """The seeds of a method that requires them."""
        assert self.seeds is not None
        return self.seeds

    def of[S: Settings](self, kind: type[S]) -> S:
        return next(one for one in self.settings.values() if type(one) is kind)


@dataclass(frozen=True)
class Method:
    stages: Stages
    start: Callable[[Task], Directions] = lambda task: [Space()]
    refine: Callable[[Task, Directions], Space] = lambda task, directions: directions[0]
    quick: Mapping[str, Any] = field(default_factory=dict)
    paper: Mapping[str, Any] = field(default_factory=dict)
    """Each preset holds the settings that differ from the stages' own defaults."""
    equal_widths: bool = True
    seeds: Literal["optional", "required", "refused"] = "optional"

    @property
    def presets(self) -> dict[str, Mapping[str, Any]]:
        return {"quick": self.quick, "paper": self.paper}

    def configure(self, preset: str, changes: Mapping[str, Any]) -> dict[str, Settings]:
        return configure(self.stages, self.presets, preset, changes)
