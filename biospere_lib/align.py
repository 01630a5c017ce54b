"""Section 2.1, Align: a CycleGAN whose two generators are square matrices."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu

from .correspond import induce
from .devices import mixed_precision, product_type
from .linalg import identity
from .maps import Space
from .stage import Draws, Progress, Settings, counted, silent

RoundTrip = Callable[[Tensor, Tensor], Tensor]
"""A loss on a (2, n, d) stack of x and y, and the stack of G(F(x)) and F(G(y))."""


class AlignSettings(Settings):
    steps: int = Field(default=4000, ge=1, description="Map steps in each run")
    restarts: int = Field(default=2, ge=1, description="Seeds tried for each cycle weight")
    cycle_weights: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        default=(5, 10), min_length=1, description="Weights of the cycle loss to try"
    )
    cycle_loss: Literal["squared", "norm"] = Field(
        default="squared", description="Equation 2 is `norm`"
    )
    words: int = Field(
        default=50_000, ge=10, description="Most frequent words shown to discriminators"
    )
    batch: int = Field(default=128, ge=1, description="Words from each language in a step")
    hidden: int = Field(
        default=128, ge=1, description="Width of a discriminator's two hidden layers"
    )
    unit_inputs: bool = Field(
        default=False, description="Show vectors of length one, and not of length √d"
    )
    dropout: float = Field(
        default=0.1, ge=0, lt=1, description="Dropout on a discriminator's input"
    )
    smoothing: float = Field(default=0.1, ge=0, lt=0.5, description="Label smoothing")
    discriminator_steps: int = Field(
        default=2, ge=1, description="Discriminator steps per map step"
    )
    optimiser: Literal["adam", "sgd"] = Field(
        default="adam", description="For maps and discriminators"
    )
    map_rate: float = Field(default=1e-2, gt=0, description="Learning rate of the maps")
    discriminator_rate: float = Field(default=1e-3, gt=0, description="That of the discriminators")
    orthogonality: float = Field(
        default=0.5, ge=0, le=0.5, description="β of the orthogonalising update"
    )
    decay: float = Field(
        default=1, gt=0, le=1, description="Factor on the maps' rate at a checkpoint"
    )
    choice: Literal["best", "halfway"] = Field(
        default="best", description="`halfway` is the Bad-GAN"
    )
    checkpoints: int = Field(
        default=20, ge=1, description="Times that a run is scored by the criterion"
    )
    criterion_words: int = Field(
        default=5000, ge=10, description="Most frequent words that it scores"
    )


@dataclass(frozen=True)
class Checkpoint:
    step: int
    forward: Tensor
    """F, acting on rows: X_A = X F."""
    backward: Tensor
    """G: Y_A = Y G."""
    criterion: float
    losses: dict[str, float]
    """The discriminator, adversarial and cycle losses, averaged since the last checkpoint."""

    @property
    def views(self) -> tuple[Space, Space]:
        """The spaces of (F(X), Y) and of (X, G(Y))."""
        return _views(self.forward, self.backward)


@dataclass(frozen=True)
class Run:
    seed: int
    cycle_weight: float
    history: tuple[Checkpoint, ...]

    @property
    def best(self) -> Checkpoint:
        return max(self.history, key=lambda checkpoint: checkpoint.criterion)

    @property
    def halfway(self) -> Checkpoint:
        """A Bad-GAN: the checkpoint whose criterion is nearest to halfway from worst to best."""
        middle = (min(one.criterion for one in self.history) + self.best.criterion) / 2
        return min(self.history, key=lambda one: abs(one.criterion - middle))


@dataclass(frozen=True)
class Runs:
    history: tuple[Run, ...]

    @property
    def best_run(self) -> Run:
        return max(self.history, key=lambda run: run.best.criterion)

    @property
    def best(self) -> Checkpoint:
        return self.best_run.best


def align(
    x: Tensor,
    y: Tensor,
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    *,
    one_way: bool = False,
    round_trip: RoundTrip | None = None,
) -> Runs:
    """Train a CycleGAN for each restart and cycle weight. The criterion picks among them."""
    draws = Draws(seed, x.device)
    trials = product(range(settings.restarts), settings.cycle_weights)
    return Runs(
        tuple(
            train(x, y, w, settings, draws.seed(), progress, one_way=one_way, round_trip=round_trip)
            for _, w in trials
        )
    )


class Discriminators(torch.nn.Module):
    """D_Y and D_X, stacked on a leading axis so that one batched product serves both."""

    def __init__(self, dimensions: int, hidden: int, draws: Draws, count: int = 2) -> None:
        super().__init__()
        shapes = [(dimensions, hidden), (hidden, hidden), (hidden, 1)]
        self.weights = torch.nn.ParameterList(
            (2 * draws.uniform(count, a, b) - 1) / a**0.5 for a, b in shapes
        )
        self.biases = torch.nn.ParameterList(
            torch.zeros(count, 1, b, device=draws.device) for _, b in shapes
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """The logit that each of the (2, n, d) vectors is real."""
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            vectors = torch.baddbmm(bias, leaky_relu(vectors, 0.2) if layer else vectors, weight)
        return vectors[..., 0]


def cycle_loss(words: Tensor, cycled: Tensor, kind: str = "squared") -> Tensor:
    """Equation 2, for a (2, n, d) stack of x and y and the stack of G(F(x)) and F(G(y))."""
    errors = cycled - words
    per_word = errors.square().sum(-1) if kind == "squared" else errors.norm(dim=-1)
    return per_word.mean(1).sum()


def orthogonalise(maps: Tensor, beta: float) -> Tensor:
    """W ← (1 + β) W - β W Wᵀ W, for each map in a stack."""
    # Only the correction is a product, so mixed precision never rounds the maps themselves.
    gaps = torch.baddbmm(identity(maps), maps, maps.mT, alpha=-1)
    return maps.add(gaps @ maps, alpha=beta)


@torch.enable_grad()
def train(
    x: Tensor,
    y: Tensor,
    cycle_weight: float = 5,
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    *,
    one_way: bool = False,
    round_trip: RoundTrip | None = None,
) -> Run:
    """One run of the two-player game on normalised vectors of equal width.

    For the baselines, `one_way` trains F alone, and `round_trip` replaces the cycle loss.
    """
    draws, size, ways = Draws(seed, x.device), settings.batch, 1 if one_way else 2
    round_trip = round_trip or partial(cycle_loss, kind=settings.cycle_loss)
    # Entries of size one suit a freshly initialised network.
    length = 1 if settings.unit_inputs else x.shape[1] ** 0.5
    precision = mixed_precision(x.device)
    pools = [(side[: settings.words].detach() * length).to(product_type(x)) for side in (x, y)]
    maps = identity(x).repeat(ways, 1, 1).requires_grad_()
    judges = Discriminators(x.shape[1], settings.hidden, draws, ways)
    map_optimiser = _optimiser([maps], settings.optimiser, settings.map_rate)
    judge_optimiser = _optimiser(
        [*judges.parameters()], settings.optimiser, settings.discriminator_rate
    )
    real = x.new_full((ways, size), 1 - settings.smoothing)
    fake_then_real = torch.cat([1 - real, real], 1)

    def sample(count: int) -> Tensor:
        words = pools[0].new_empty(2, count, x.shape[1])
        for pool, side in zip(pools, words):
            torch.index_select(pool, 0, draws.integers(len(pool), count), out=side)
        return words

    history: list[Checkpoint] = []
    interval, losses = max(1, settings.steps // settings.checkpoints), []
    for step in counted(f"Align, cycle weight {cycle_weight:g}", settings.steps, progress):
        # The maps stand still while the discriminators learn, so one product makes all the fakes.
        with torch.no_grad(), precision:
            words = sample(settings.discriminator_steps * size).div_(1 - settings.dropout)
            fakes = words[:ways] @ maps
        for fake, genuine in zip(fakes.split(size, 1), words.flip(0)[:ways].split(size, 1)):
            shown = torch.cat([fake, genuine], 1)
            shown *= draws.kept(settings.dropout, *shown.shape)
            with precision:
                judged = ways * binary_cross_entropy_with_logits(judges(shown), fake_then_real)
            descend(judge_optimiser, judged)
        with precision:
            words = sample(size)
            mapped = words[:ways] @ maps
            adversarial = ways * binary_cross_entropy_with_logits(judges(mapped), real)
            cycle = x.new_zeros(())
            if not one_way:
                cycle = round_trip(words / length, mapped @ maps.flip(0) / length).float()
        descend(map_optimiser, adversarial + cycle_weight * cycle)
        with torch.no_grad(), precision:
            maps.copy_(orthogonalise(maps, settings.orthogonality))
            losses.append(torch.stack([judged, adversarial, cycle]))
        if step % interval == 0 or step == settings.steps:
            history.append(_checkpoint(x, y, step, maps, losses, settings.criterion_words))
            losses = []
            map_optimiser.param_groups[0]["lr"] *= settings.decay
    return Run(seed, cycle_weight, tuple(history))


def _views(forward: Tensor, backward: Tensor) -> tuple[Space, Space]:
    return Space.linear(source=forward), Space.linear(target=backward)


def _optimiser(parameters: list[Tensor], kind: str, rate: float) -> torch.optim.Optimizer:
    if kind == "sgd":
        return torch.optim.SGD(parameters, rate)
    return torch.optim.Adam(parameters, rate, betas=(0.5, 0.99), fused=True)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


def _checkpoint(
    x: Tensor, y: Tensor, step: int, maps: Tensor, losses: list[Tensor], words: int
) -> Checkpoint:
    # A run that diverged scores zero and is passed over.
    maps = maps.detach().nan_to_num(0, 0, 0)
    forward, backward = maps[0], maps[1] if len(maps) == 2 else maps[0].T
    criterion = induce(x, y, _views(forward, backward)[: len(maps)], words).criterion
    means = torch.stack(losses).mean(0).nan_to_num().tolist()
    named = dict(zip(("discriminator", "adversarial", "cycle"), means, strict=True))
    return Checkpoint(step, forward, backward, criterion, named)
