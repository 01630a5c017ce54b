"""Sections 2.4 and 2.5, Generate: alternate Correspond and Transform while the criterion rises."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor

from .correspond import CorrespondSettings, correspond, induce
from .maps import Space, procrustes
from .stage import Progress, Settings, counted, silent
from .transform import TransformSettings, transform

FEWEST_PAIRS = 2


class GenerateSettings(Settings):
    rounds: int = Field(default=10, ge=1, description="Most rounds of Correspond and Transform")
    patience: int = Field(
        default=2, ge=1, description="Stop once the criterion falls this often running"
    )
    induction: Literal["two-way", "shared"] = Field(
        default="two-way",
        description="Sum CSLS over Transform's two views, or use their one shared space",
    )


@dataclass(frozen=True)
class Round:
    space: Space
    pairs: Tensor
    """The dictionary that this round induces, and hands to the next."""
    criterion: float


@dataclass(frozen=True)
class Rounds:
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
        views = [space]
        if transforming.steps:
            drifted = transform(
                *space(x[: transforming.words], y[: transforming.words]), transforming
            )
            two_way = settings.induction == "two-way"
            views = [space + view for view in (drifted.views if two_way else [drifted.space])]
            space += drifted.space
        matching = induce(x, y, views, corresponding.words)
        before, pairs = pairs, matching.mutual
        history.append(Round(space, pairs, matching.criterion))
        if len(pairs) < FEWEST_PAIRS:
            return Rounds(tuple(history[:-1] or history), "empty dictionary")
        if torch.equal(before, pairs):
            return Rounds(tuple(history), "unchanged dictionary")
        if has_fallen([one.criterion for one in history], settings.patience):
            return Rounds(tuple(history), "criterion")
    return Rounds(tuple(history), "round limit")


def rotate_in_rounds(
    x: Tensor,
    y: Tensor,
    views: Sequence[Space],
    rounds: int = 5,
    words: int = 25_000,
    mutual: bool = True,
    seeds: Tensor | None = None,
) -> Space:
    """The usual alternative to Generate: induce and solve Procrustes in turn; keep the best."""
    if not rounds:
        return views[0]
    matching, scored = induce(x, y, views, words), []
    for _ in range(rounds):
        space = procrustes(x, y, with_seeds(matching.mutual if mutual else matching.one_way, seeds))
        matching = induce(x, y, [space], words)
        scored.append((matching.criterion, space))
    return max(scored, key=lambda one: one[0])[1]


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
