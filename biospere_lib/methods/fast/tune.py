"""Contrastive tuning: pull each pair together, and push its rivals away."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...core.draws import Draws
from ...core.linalg import identity, spread_of_products, unit
from ...core.maps import Space
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting


class TuneSettings(Settings):
    steps: int = setting(20, "Adam steps; 0 skips tuning", ge=0)
    batch: int = setting(1024, "Pairs in a step", ge=2, le=16_384)
    sharpness: float = setting(0.9, "Standard deviation of the logits", gt=0, le=20)
    rate: float = setting(2e-3, "Learning rate, which falls to zero", gt=0, le=1)


class Tuning(NamedTuple):
    space: Space
    history: tuple[float, ...]
    """The loss at each step."""


class Adam:
    """Kingma and Ba's update. Any of torch's optimisers would first import its compiler, which
    takes longer than the tuning does.
    """

    def __init__(self, parameters: Sequence[Tensor]) -> None:
        self.states = [(one, torch.zeros_like(one), torch.zeros_like(one)) for one in parameters]
        self.steps = 0

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], rate: float) -> None:
        self.steps += 1
        for (parameter, mean, square), gradient in zip(self.states, gradients, strict=True):
            spread = (square.lerp_(gradient**2, 0.001) / (1 - 0.999**self.steps)).sqrt()
            parameter -= rate * mean.lerp_(gradient, 0.1) / (1 - 0.9**self.steps) / (spread + 1e-8)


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
    optimiser, losses = Adam(moving), []
    for step in counted("Tune", settings.steps, progress):
        batch = draws.permutation(len(x))[: settings.batch]
        with torch.enable_grad():
            logits = (scale * unit(x[batch] @ source)) @ unit(y[batch] @ target).T
            own = torch.arange(len(batch), device=x.device)
            loss = (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2
            gradients = torch.autograd.grad(loss, moving)
        optimiser.step(gradients, settings.rate * min(1, 2 * (1 - (step - 1) / settings.steps)))
        losses.append(loss.detach())
    space = Space.linear(source.detach(), None if fixed_target else target.detach())
    return Tuning(space, tuple(map(float, losses)))
