"""Section 2.1, Align: train CycleGANs, and score their checkpoints without a dictionary."""

from collections.abc import Iterator, Sequence
from itertools import batched
from statistics import median_low
from typing import Annotated, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from ..core.draws import Draws
from ..core.maps import Directions, Space, projection
from ..core.progress import Progress, silent
from ..core.settings import setting
from .correspond import induce
from .cyclegan import CycleGAN, GanSettings

LOSSES = "discriminator", "adversarial", "cycle"


class AlignSettings(GanSettings):
    steps: int = setting(6000, "Most map steps in each run", ge=1)
    restarts: int = setting(24, "Most runs for each cycle weight", ge=1)
    together: int = setting(8, "Runs that train at once, in one batched product", ge=1)
    cycle_weights: tuple[Annotated[float, Field(ge=0)], ...] = setting(
        (0.3,), "Weights of the cycle loss to try", min_length=1
    )
    decay: float = setting(1, "Factor on the maps' rate at a checkpoint", gt=0, le=1)
    choice: Literal["best", "halfway", "one-way"] = setting(
        "best", "`halfway` is the Bad-GAN, and `one-way` picks by MUSE's criterion"
    )
    checkpoints: int = setting(12, "Times that a whole run is scored by the criterion", ge=1)
    averaged: bool = setting(True, "A checkpoint holds the mean of the maps since the last")
    criterion_words: int = setting(2000, "Most frequent words that it scores", ge=10)
    halving: int = setting(3, "Checkpoints between drops of the flatter half; 0 drops none", ge=0)
    jump: float = setting(
        0.12, "Stop at this share of the way from the usual criterion to 1; 0 never", ge=0, lt=1
    )


class Checkpoint(NamedTuple):
    step: int
    reduction: Space
    """The coordinates in which the maps act."""
    maps: Tensor
    """F and G, stacked. They act on rows: X_A = X F, and Y_A = Y G."""
    criterion: float
    losses: dict[str, float]
    """The discriminator, adversarial and cycle losses, averaged since the last checkpoint."""

    @property
    def directions(self) -> Directions:
        """The spaces of (F(X), Y) and of (X, G(Y))."""
        return [self.reduction + one for one in _directions(self.maps)]


class Run(NamedTuple):
    seed: int
    cycle_weight: float
    history: list[Checkpoint]

    @property
    def best(self) -> Checkpoint:
        return max(self.history, key=lambda checkpoint: checkpoint.criterion)

    @property
    def halfway(self) -> Checkpoint:
        """A Bad-GAN: the checkpoint whose criterion is nearest to halfway from worst to best."""
        middle = (min(one.criterion for one in self.history) + self.best.criterion) / 2
        return min(self.history, key=lambda one: abs(one.criterion - middle))

    @property
    def summary(self) -> dict[str, object]:
        checkpoints = [{"step": c.step, "criterion": c.criterion} | c.losses for c in self.history]
        return {"seed": self.seed, "cycle_weight": self.cycle_weight, "checkpoints": checkpoints}


def leader(runs: Sequence[Run]) -> Run:
    return max(runs, key=lambda run: run.best.criterion)


def has_jumped(runs: Sequence[Run], jump: float) -> bool:
    """Whether one run stands clear of the rest. Most runs fail, so their median is the baseline."""
    usual = median_low(run.best.criterion for run in runs)
    return leader(runs).best.criterion - usual > jump * (1 - usual)


def align(
    x: Tensor,
    y: Tensor,
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    model: type[CycleGAN] = CycleGAN,
) -> Iterator[list[Run]]:
    """A run for each restart and cycle weight. Each batch is trained only when it is asked for."""
    draws, planned = Draws(seed, x.device), settings.cycle_weights * settings.restarts
    for weights in batched(planned, settings.together, strict=False):
        yield train(x, y, weights, settings, draws.seed(), progress, model)


@torch.enable_grad()
def train(
    x: Tensor,
    y: Tensor,
    cycle_weights: Sequence[float],
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    model: type[CycleGAN] = CycleGAN,
) -> list[Run]:
    """One batch: a run for each weight, with the criterion of section 2.5 at each checkpoint."""
    reduction = Space()
    if settings.dimensions:
        sides = (side[: settings.words] for side in (x, y))
        reduction = Space(*(projection(side, settings.dimensions) for side in sides))
    x, y = reduction(*(side[: max(settings.words, settings.criterion_words)] for side in (x, y)))
    gan = model(x, y, settings, Draws(seed, x.device), len(cycle_weights))
    runs = live = [Run(seed, weight, []) for weight in cycle_weights]
    interval = max(1, settings.steps // settings.checkpoints)
    for count, first in enumerate(range(0, settings.steps, interval), 1):
        steps = range(first, min(first + interval, settings.steps))
        stack, losses = _advance(gan, steps, [run.cycle_weight for run in live], settings, progress)
        for run, maps, means in zip(live, stack, losses.tolist(), strict=True):
            criterion = induce(x, y, _directions(maps), settings.criterion_words).criterion
            named = dict(zip(LOSSES, means, strict=True))
            run.history.append(Checkpoint(steps.stop, reduction, maps, criterion, named))
        if settings.jump and has_jumped(runs, settings.jump):
            break
        if settings.halving and count % settings.halving == 0:
            ranked = sorted(range(len(live)), key=lambda n: -live[n].history[-1].criterion)
            gan.keep(kept := ranked[: (len(live) + 1) // 2])
            live = [live[n] for n in kept]
    progress("Align", settings.steps, settings.steps)
    return runs


def _advance(
    gan: CycleGAN,
    steps: range,
    cycle_weights: list[float],
    settings: AlignSettings,
    progress: Progress,
) -> tuple[Tensor, Tensor]:
    """Train up to a checkpoint. Returns each run's maps and its mean losses."""
    weights, summed = gan.maps.new_tensor(cycle_weights), torch.zeros_like(gan.maps)
    losses = summed.new_zeros(len(LOSSES), gan.runs)
    for step in steps:
        progress("Align", step, settings.steps)
        losses += torch.stack([gan.train_discriminators(), *gan.train_maps(weights)]).detach()
        summed += gan.maps.detach()
    gan.map_optimiser.param_groups[0]["lr"] *= settings.decay
    # At a high rate the maps jitter, and their mean is far better than any one of them.
    maps = summed / len(steps) if settings.averaged else gan.maps.detach()
    # A run that diverged scores zero and is passed over.
    by_run = maps.nan_to_num(0, 0, 0).unflatten(0, (gan.ways, gan.runs)).transpose(0, 1)
    return by_run, (losses / len(steps)).nan_to_num().T


def _directions(maps: Tensor) -> Directions:
    return [Space.linear(**{side: matrix}) for side, matrix in zip(("source", "target"), maps)]
