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
type Reason = Literal["criterion", "round limit", "unchanged dictionary", "empty dictionary"]


class GenerateSettings(Settings):
    rounds: int = setting(10, "Most rounds of Correspond and Transform", ge=0)
    patience: int = setting(2, "Stop once the criterion falls this often running; 0 never", ge=0)
    share: float = setting(1, "Share of the mutual pairs handed on, highest CSLS first", gt=0, le=1)
    result: Literal["best", "refit"] = setting(
        "best", "The round with the best criterion, or Correspond on the last dictionary"
    )
    induction: Literal["two-way", "side-by-side", "shared"] = setting(
        "two-way", "Sum CSLS over Transform's directions, or use them side by side, or merged"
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
    history: list[Round]
    stopped_by: Reason
    result: Round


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
    reason: Reason | None = None
    for _ in counted("Generate", settings.rounds, progress):
        space = correspond(x, y, with_seeds(pairs, seeds), corresponding).space
        directions: Directions = []
        if transforming.steps:
            clouds = space(x[: transforming.words], y[: transforming.words])
            drifted = transform(*clouds, transforming)
            if settings.induction == "two-way":
                directions = [space + one for one in drifted.directions]
            space += drifted.space if settings.induction == "shared" else drifted.side_by_side
        # A round is scored in the very space that it returns.
        scored = induce(x, y, [space], corresponding.words)
        matching = induce(x, y, directions, corresponding.words) if directions else scored
        before, pairs = pairs, matching.most_confident(settings.share)
        pairs = pairs[pairs[:, 0].argsort()]
        history.append(Round(space, pairs, scored.criterion))
        if len(pairs) < FEWEST_PAIRS:
            history, reason = history[:-1] or history, "empty dictionary"
        elif torch.equal(before, pairs):
            reason = "unchanged dictionary"
        elif has_fallen([one.criterion for one in history], settings.patience):
            reason = "criterion"
        if reason:
            break
    result = max(history, key=lambda one: one.criterion)
    if settings.result == "refit" and reason != "empty dictionary":
        refitted = correspond(x, y, with_seeds(matching.mutual, seeds), corresponding).space
        result = history[-1]._replace(space=refitted)
    return Rounds(history, reason or "round limit", result)


def has_fallen(criteria: list[float], times: int) -> bool:
    """Whether each of the last `times` rounds scored below the one before it."""
    recent = criteria[-times - 1 :]
    return len(recent) > times > 0 and all(later < earlier for earlier, later in pairwise(recent))


def with_seeds(pairs: Tensor, seeds: Tensor | None) -> Tensor:
    """The known pairs, and the induced pairs of the words that they leave open."""
    if seeds is None:
        return pairs
    return torch.cat([seeds, pairs[left_open(pairs, seeds)]])


def left_open(pairs: Tensor, seeds: Tensor) -> Tensor:
    """Which pairs have a word that no seed has."""
    return ~(torch.isin(pairs[:, 0], seeds[:, 0]) & torch.isin(pairs[:, 1], seeds[:, 1]))
