"""The networks of section 2.1: a CycleGAN whose two generators are square matrices."""

from collections.abc import Iterable
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu_
from torch.optim import SGD, Adam

from ..core.devices import mixed_precision, product_type
from ..core.draws import Draws
from ..core.linalg import identity
from ..core.settings import Settings, setting


class GanSettings(Settings):
    cycle_loss: Literal["squared", "norm"] = setting("squared", "Equation 2 is `norm`")
    words: int = setting(16_000, "Most frequent words shown to discriminators", ge=10)
    dimensions: int = setting(128, "Principal components kept; 0 keeps the coordinates", ge=0)
    batch: int = setting(128, "Words from each language in a step", ge=1)
    hidden: int = setting(256, "Width of a discriminator's two hidden layers", ge=1)
    scale: float = setting(0.9, "Discriminators see vectors of length scale × √d", gt=0)
    unit_inputs: bool = setting(False, "They see vectors of length one instead")
    dropout: float = setting(0.1, "Dropout on a discriminator's input", ge=0, lt=1)
    smoothing: float = setting(0.1, "Label smoothing", ge=0, lt=0.5)
    discriminator_steps: int = setting(1, "Discriminator steps per map step", ge=1)
    optimiser: Literal["normalised", "adam", "sgd"] = setting(
        "normalised", "`normalised` has steps of one size for the maps, and Adam for the rest"
    )
    map_rate: float = setting(0.06, "Learning rate of the maps", gt=0)
    discriminator_rate: float = setting(1e-3, "That of the discriminators", gt=0)
    orthogonality: float = setting(0.1, "β of the orthogonalising update", ge=0, le=0.5)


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
            vectors = torch.baddbmm(bias, leaky_relu_(vectors, 0.2) if layer else vectors, weight)
        return vectors[..., 0]


def cycle_loss(words: Tensor, cycled: Tensor, kind: str = "squared") -> Tensor:
    """Equation 2, for a stack of x and y and the stack of G(F(x)) and F(G(y))."""
    errors = cycled - words
    per_word = errors.square().sum(-1) if kind == "squared" else errors.norm(dim=-1)
    return per_word.mean(-1).sum(0)


def orthogonalise(maps: Tensor, beta: float) -> Tensor:
    """W ← (1 + β) W - β W Wᵀ W, for each map in a stack."""
    # Only the correction is a product, so mixed precision never rounds the maps themselves.
    gaps = torch.baddbmm(identity(maps), maps, maps.mT, alpha=-1)
    return maps.add(gaps @ maps, alpha=beta)


class CycleGAN:
    """The maps and discriminators of some runs, for normalised vectors of equal width.

    Every stack holds the source side of each run, and then the target side of each.
    """

    ways = 2
    """How many maps a run trains."""

    def __init__(
        self, x: Tensor, y: Tensor, settings: GanSettings, draws: Draws, runs: int = 1
    ) -> None:
        self.settings, self.draws, self.precision = settings, draws, mixed_precision(x.device)
        self.runs, width = runs, x.shape[1]
        # At length one, a freshly initialised network barely responds to its input.
        self.length = 1 if settings.unit_inputs else settings.scale * width**0.5
        pools = (side[: settings.words].detach() * self.length for side in (x, y))
        self.pools = [pool.to(product_type(x)) for pool in pools]
        # Principal axes have no sign, so each run makes its own guess.
        signs = 2 * draws.integers(2, runs, 1, width) - 1 if settings.dimensions else 1
        first = identity(x).expand(runs, -1, -1) * signs
        self.maps = first.repeat(self.ways, 1, 1).requires_grad_()
        self.discriminators = Discriminators(width, settings.hidden, draws, len(self.maps))
        kind, weights = settings.optimiser, self.discriminators.parameters()
        self.map_optimiser = _optimiser([self.maps], settings.map_rate, kind == "adam")
        if kind == "normalised":
            self.maps.register_hook(_of_fixed_size)
        self.optimiser = _optimiser(weights, settings.discriminator_rate, kind != "sgd")
        self.real = x.new_full((len(self.maps), settings.batch), 1 - settings.smoothing)

    def keep(self, runs: list[int]) -> None:
        """Go on with these runs alone, each exactly where it was."""
        rows = [way * self.runs + run for way in range(self.ways) for run in runs]
        for optimiser in (self.map_optimiser, self.optimiser):
            for weight in optimiser.param_groups[0]["params"]:
                moments = [one for one in optimiser.state[weight].values() if one.dim()]
                for stack in (weight, *moments):
                    stack.data = stack.data[rows]
        self.runs, self.real = len(runs), self.real[rows]

    def sample(self, count: int) -> Tensor:
        words = self.pools[0].new_empty(2, self.runs * count, self.maps.shape[1])
        for pool, side in zip(self.pools, words):
            torch.index_select(pool, 0, self.draws.integers(len(pool), len(side)), out=side)
        return words.view(2 * self.runs, count, -1)

    def opposite(self, stack: Tensor) -> Tensor:
        """For each map, the entry of its run's other side."""
        return stack.roll(self.runs, 0)[: len(self.maps)]

    def adversarial(self, shown: Tensor, labels: Tensor) -> Tensor:
        """Equation 1 for each run, as a cross-entropy summed over the directions."""
        logits = self.discriminators(shown)
        losses = binary_cross_entropy_with_logits(logits, labels, reduction="none")
        return losses.view(self.ways, self.runs, -1).mean(2).sum(0)

    def cycle(self, words: Tensor, cycled: Tensor) -> Tensor:
        """Each run's loss, from stacks of shape (sides, runs, n, d)."""
        return cycle_loss(words, cycled, self.settings.cycle_loss)

    def train_discriminators(self) -> Tensor:
        """Teach them to tell mapped words from real ones. Returns each run's last loss."""
        settings, size = self.settings, self.settings.batch
        # The maps stand still meanwhile, so one product makes all the fakes.
        with torch.no_grad(), self.precision:
            words = self.sample(settings.discriminator_steps * size).div_(1 - settings.dropout)
            fakes = words[: len(self.maps)] @ self.maps
        labels = torch.cat([1 - self.real, self.real], 1)
        for fake, genuine in zip(fakes.split(size, 1), self.opposite(words).split(size, 1)):
            shown = torch.cat([fake, genuine], 1)
            shown *= self.draws.kept(settings.dropout, *shown.shape)
            with self.precision:
                loss = self.adversarial(shown, labels)
            descend(self.optimiser, loss.sum())
        return loss

    def train_maps(self, cycle_weights: Tensor | float) -> tuple[Tensor, Tensor]:
        """One step towards fooling the discriminators. Returns the adversarial and cycle losses."""
        with self.precision:
            words = self.sample(self.settings.batch)
            mapped = words[: len(self.maps)] @ self.maps
            adversarial = self.adversarial(mapped, self.real)
            trip = words, mapped @ self.opposite(self.maps)
            cycle = self.cycle(*(end.unflatten(0, (-1, self.runs)) / self.length for end in trip))
        descend(self.map_optimiser, (adversarial + cycle_weights * cycle.float()).sum())
        with torch.no_grad(), self.precision:
            self.maps.copy_(orthogonalise(self.maps, self.settings.orthogonality))
        return adversarial, cycle


def _optimiser(weights: Iterable[Tensor], rate: float, adam: bool) -> torch.optim.Optimizer:
    return Adam(weights, rate, betas=(0.5, 0.99), fused=True) if adam else SGD(weights, rate)


def _of_fixed_size(gradients: Tensor) -> Tensor:
    """Each map's gradient, scaled to the size of a rotation, so that one rate suits all data."""
    sizes = gradients.norm(dim=(1, 2), keepdim=True) / gradients.shape[1] ** 0.5
    return gradients / sizes.clamp_min(1e-20)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()
