"""Section 2.1, Align: a CycleGAN whose two generators are square matrices."""

from functools import partial
from typing import Annotated, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu
from torch.optim import SGD, Adam

from ..core.devices import mixed_precision, product_type
from ..core.draws import Draws
from ..core.linalg import identity
from ..core.maps import Directions, Space
from ..core.progress import Progress, counted, silent
from ..core.settings import Settings, setting
from .correspond import induce


class AlignSettings(Settings):
    steps: int = setting(4000, "Map steps in each run", ge=1)
    restarts: int = setting(2, "Seeds tried for each cycle weight", ge=1)
    cycle_weights: tuple[Annotated[float, Field(ge=0)], ...] = setting(
        (5, 10), "Weights of the cycle loss to try", min_length=1
    )
    cycle_loss: Literal["squared", "norm"] = setting("squared", "Equation 2 is `norm`")
    words: int = setting(50_000, "Most frequent words shown to discriminators", ge=10)
    batch: int = setting(128, "Words from each language in a step", ge=1)
    hidden: int = setting(128, "Width of a discriminator's two hidden layers", ge=1)
    unit_inputs: bool = setting(False, "Show vectors of length one, and not of length √d")
    dropout: float = setting(0.1, "Dropout on a discriminator's input", ge=0, lt=1)
    smoothing: float = setting(0.1, "Label smoothing", ge=0, lt=0.5)
    discriminator_steps: int = setting(2, "Discriminator steps per map step", ge=1)
    optimiser: Literal["adam", "sgd"] = setting("adam", "For maps and discriminators")
    map_rate: float = setting(1e-2, "Learning rate of the maps", gt=0)
    discriminator_rate: float = setting(1e-3, "That of the discriminators", gt=0)
    orthogonality: float = setting(0.5, "β of the orthogonalising update", ge=0, le=0.5)
    decay: float = setting(1, "Factor on the maps' rate at a checkpoint", gt=0, le=1)
    choice: Literal["best", "halfway"] = setting("best", "`halfway` is the Bad-GAN")
    checkpoints: int = setting(20, "Times that a run is scored by the criterion", ge=1)
    criterion_words: int = setting(5000, "Most frequent words that it scores", ge=10)


class Checkpoint(NamedTuple):
    step: int
    maps: Tensor
    """F and G, stacked. They act on rows: X_A = X F, and Y_A = Y G."""
    criterion: float
    losses: dict[str, float]
    """The discriminator, adversarial and cycle losses, averaged since the last checkpoint."""

    @property
    def directions(self) -> Directions:
        """The spaces of (F(X), Y) and of (X, G(Y))."""
        return _directions(self.maps)


class Run(NamedTuple):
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

    @property
    def summary(self) -> dict[str, object]:
        checkpoints = [{"step": c.step, "criterion": c.criterion} | c.losses for c in self.history]
        return {"seed": self.seed, "cycle_weight": self.cycle_weight, "checkpoints": checkpoints}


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


class CycleGAN:
    """The maps and their discriminators, for normalised vectors of equal width."""

    ways = 2
    """How many maps are trained. Every stack has the source first."""

    def __init__(self, x: Tensor, y: Tensor, settings: AlignSettings, draws: Draws) -> None:
        self.settings, self.draws, self.precision = settings, draws, mixed_precision(x.device)
        # Entries of size one suit a freshly initialised network.
        self.length = 1 if settings.unit_inputs else x.shape[1] ** 0.5
        pools = (side[: settings.words].detach() * self.length for side in (x, y))
        self.pools = [pool.to(product_type(x)) for pool in pools]
        self.maps = identity(x).repeat(self.ways, 1, 1).requires_grad_()
        self.discriminators = Discriminators(x.shape[1], settings.hidden, draws, self.ways)
        kind = SGD if settings.optimiser == "sgd" else partial(Adam, betas=(0.5, 0.99), fused=True)
        self.map_optimiser = kind([self.maps], settings.map_rate)
        self.optimiser = kind(self.discriminators.parameters(), settings.discriminator_rate)
        self.real = x.new_full((self.ways, settings.batch), 1 - settings.smoothing)

    def sample(self, count: int) -> Tensor:
        words = self.pools[0].new_empty(2, count, self.maps.shape[1])
        for pool, side in zip(self.pools, words):
            torch.index_select(pool, 0, self.draws.integers(len(pool), count), out=side)
        return words

    def adversarial(self, shown: Tensor, labels: Tensor) -> Tensor:
        """Equation 1 as a cross-entropy, summed over the directions."""
        return self.ways * binary_cross_entropy_with_logits(self.discriminators(shown), labels)

    def cycle(self, words: Tensor, cycled: Tensor) -> Tensor:
        return cycle_loss(words, cycled, self.settings.cycle_loss)

    def train_discriminators(self) -> Tensor:
        """Teach them to tell mapped words from real ones. Returns their last loss."""
        settings, ways, size = self.settings, self.ways, self.settings.batch
        # The maps stand still meanwhile, so one product makes all the fakes.
        with torch.no_grad(), self.precision:
            words = self.sample(settings.discriminator_steps * size).div_(1 - settings.dropout)
            fakes = words[:ways] @ self.maps
        labels = torch.cat([1 - self.real, self.real], 1)
        for fake, genuine in zip(fakes.split(size, 1), words.flip(0)[:ways].split(size, 1)):
            shown = torch.cat([fake, genuine], 1)
            shown *= self.draws.kept(settings.dropout, *shown.shape)
            with self.precision:
                loss = self.adversarial(shown, labels)
            descend(self.optimiser, loss)
        return loss

    def train_maps(self, cycle_weight: float) -> tuple[Tensor, Tensor]:
        """One step towards fooling the discriminators. Returns the adversarial and cycle losses."""
        with self.precision:
            words = self.sample(self.settings.batch)
            mapped = words[: self.ways] @ self.maps
            adversarial = self.adversarial(mapped, self.real)
            cycle = self.cycle(words / self.length, mapped @ self.maps.flip(0) / self.length)
        descend(self.map_optimiser, adversarial + cycle_weight * cycle.float())
        with torch.no_grad(), self.precision:
            self.maps.copy_(orthogonalise(self.maps, self.settings.orthogonality))
        return adversarial, cycle


@torch.enable_grad()
def train(
    x: Tensor,
    y: Tensor,
    cycle_weight: float = 5,
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    model: type[CycleGAN] = CycleGAN,
) -> Run:
    """One run of adversarial training, with the criterion of section 2.5 at each checkpoint."""
    gan, history, losses = model(x, y, settings, Draws(seed, x.device)), [], []
    for step in counted(f"Align, cycle weight {cycle_weight:g}", settings.steps, progress):
        latest = gan.train_discriminators(), *gan.train_maps(cycle_weight)
        losses.append(torch.stack(latest).detach())
        if step % max(1, settings.steps // settings.checkpoints) == 0 or step == settings.steps:
            # A run that diverged scores zero and is passed over.
            maps = gan.maps.detach().nan_to_num(0, 0, 0)
            criterion = induce(x, y, _directions(maps), settings.criterion_words).criterion
            means = torch.stack(losses).mean(0).nan_to_num().tolist()
            named = dict(zip(("discriminator", "adversarial", "cycle"), means, strict=True))
            history.append(Checkpoint(step, maps, criterion, named))
            losses = []
            gan.map_optimiser.param_groups[0]["lr"] *= settings.decay
    return Run(seed, cycle_weight, tuple(history))


def align(
    x: Tensor,
    y: Tensor,
    settings: AlignSettings = AlignSettings(),
    seed: int = 0,
    progress: Progress = silent,
    model: type[CycleGAN] = CycleGAN,
) -> list[Run]:
    """Train a CycleGAN for each restart and cycle weight."""
    draws, weights = Draws(seed, x.device), settings.cycle_weights * settings.restarts
    return [train(x, y, w, settings, draws.seed(), progress, model) for w in weights]


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward(inputs=optimiser.param_groups[0]["params"])
    optimiser.step()


def _directions(maps: Tensor) -> Directions:
    return [Space.linear(**{side: matrix}) for side, matrix in zip(("source", "target"), maps)]
