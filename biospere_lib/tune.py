"""Contrastive tuning: pull each pair together, and push its rivals away."""

from dataclasses import dataclass

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.adam import adam

from .linalg import identity, spread_of_products, unit
from .maps import Space
from .stage import Draws, Progress, Settings, counted, silent


class TuneSettings(Settings):
    steps: int = Field(default=20, ge=0, description="Adam steps; 0 skips tuning")
    batch: int = Field(default=1024, ge=2, le=16_384, description="Pairs in a step")
    sharpness: float = Field(
        default=0.9, gt=0, le=20, description="Standard deviation of the logits"
    )
    rate: float = Field(default=2e-3, gt=0, le=1, description="Learning rate, which falls to zero")


@dataclass(frozen=True)
class Tuning:
    space: Space
    history: tuple[float, ...]
    """The loss at each step."""


def tune(
    x: Tensor,
    y: Tensor,
    settings: TuneSettings = TuneSettings(),
    seed: int = 0,
    progress: Progress = silent,
    *,
    fixed_target: bool = False,
) -> Tuning:
    """Minimise InfoNCE both ways over a matrix for each side. Row i of `x` and of `y` is a pair."""
    draws = Draws(seed, x.device)
    scale = settings.sharpness / spread_of_products(x - x.mean(0), y - y.mean(0)).clamp_min(1e-3)
    source, target = identity(x), identity(y)
    moving = [source.requires_grad_()] + ([] if fixed_target else [target.requires_grad_()])
    means, squares = ([torch.zeros_like(matrix) for matrix in moving] for _ in range(2))
    counts, losses = [x.new_zeros(()) for _ in moving], []
    for step in counted("Tune", settings.steps, progress):
        batch = draws.permutation(len(x))[: settings.batch]
        with torch.enable_grad():
            logits = (scale * unit(x[batch] @ source)) @ unit(y[batch] @ target).T
            own = torch.arange(len(batch), device=x.device)
            loss = (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2
            gradients = list(torch.autograd.grad(loss, moving))
        rate = settings.rate * min(1, 2 * (1 - (step - 1) / settings.steps))
        # The Adam class would import torch's compiler, which takes longer than all of this.
        with torch.no_grad():
            adam(
                moving, gradients, means, squares, [], counts, fused=True, amsgrad=False,
                beta1=0.9, beta2=0.999, lr=rate, weight_decay=0, eps=1e-8, maximize=False,
            )  # fmt: skip
        losses.append(loss.detach())
    space = Space.linear(source.detach(), None if fixed_target else target.detach())
    return Tuning(space, tuple(map(float, losses)))
