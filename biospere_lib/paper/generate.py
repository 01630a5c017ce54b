"""Sections 2.4 and 2.5, Generate: alternate Correspond and Transform while the criterion rises."""

from itertools import pairwise
from typing import Literal, NamedTuple

import torch
from torch import Tensor

from ..core.maps import Directions, Space
from ..core.progress import Progress, counted, silent
from ..core.settings import Settings, setting
from .correspond import CorrespondSettings, correspond, induce
from .transform import TransformSettings, transform

FEWEST_PAIRS = 2


class GenerateSettings(Settings):
    rounds: int = setting(10, "Most rounds of Correspond and Transform", ge=1)
    patience: int = setting(2, "Stop once the criterion falls this often running", ge=1)
    induction: Literal["two-way", "shared"] = setting(
        "two-way", "Sum CSLS over Transform's two directions, or use one space"
    )


class Round(NamedTuple):
    space: Space
    pairs: Tensor
    """The dictionary that this round induces, and hands to the next."""
    criterion: float

    @property
    def summary(self) -> dict[str, float]:
        return {"pairs": len(self.pairs), "criterion": self.criterion}


class Rounds(NamedTuple):
    history: tuple[Round, ...]
    stopped_by: Literal["criterion", "round limit", "unchanged dictionary", "empty dictionary"]

    @property
    def best(self) -> Round:
        return max(self.history, key=lambda one: one.criterion)


def generate(
    x: Tensor,
    y: Tensor,
    pairs: Tensor,
    settings: GenerateSettings = GenerateSettings(),
    corresponding: CorrespondSettings = CorrespondSettings(),
    transforming: TransformSettings = TransformSettings(),
    seeds: Tensor | None = None,
    progress: Progress = silent,
) -> Rounds:
    """Refine a first dictionary of paired rows. `seeds` are known pairs that every round keeps."""
    history: list[Round] = []
    for _ in counted("Generate", settings.rounds, progress):
        space = correspond(x, y, with_seeds(pairs, seeds), corresponding).space
        directions: Directions = []
        if transforming.steps:
            clouds = space(x[: transforming.words], y[: transforming.words])
            drifted = transform(*clouds, transforming)
            if settings.induction == "two-way":
                directions = [space + one for one in drifted.directions]
            space += drifted.side_by_side if directions else drifted.space
        # A round is scored in the very space that it returns.
        scored = induce(x, y, [space], corresponding.words)
        matching = induce(x, y, directions, corresponding.words) if directions else scored
        before, pairs = pairs, matching.mutual
        history.append(Round(space, pairs, scored.criterion))
        if len(pairs) < FEWEST_PAIRS:
            return Rounds(tuple(history[:-1] or history), "empty dictionary")
        if torch.equal(before, pairs):
            return Rounds(tuple(history), "unchanged dictionary")
        if has_fallen([one.criterion for one in history], settings.patience):
            return Rounds(tuple(history), "criterion")
    return Rounds(tuple(history), "round limit")


def has_fallen(criteria: list[float], times: int) -> bool:
    """Whether each of the last `times` rounds scored below the one before it."""
    recent = criteria[-times - 1 :]
    return len(recent) > times and all(later < earlier for earlier, later in pairwise(recent))


def with_seeds(pairs: Tensor, seeds: Tensor | None) -> Tensor:
    """The known pairs, and the induced pairs of the words that they leave open."""
    if seeds is None:
        return pairs
    settled = torch.isin(pairs[:, 0], seeds[:, 0]) & torch.isin(pairs[:, 1], seeds[:, 1])
    return torch.cat([seeds, pairs[~settled]])
