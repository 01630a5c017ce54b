"""Sinkhorn (Xu et al., 2018): a Wasserstein GAN, then descent on the Sinkhorn distance.

Words are weighted equally. The gradient holds the plan fixed and does not pass through its
iterations, the second phase has no early stop, and retrieval is by CSLS. The quick preset has
small batches, restarts the GAN, and keeps the map orthogonal while it plays.
"""

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import cosine_similarity

from ..align import descend, orthogonalise
from ..linalg import polar, unit
from ..maps import Affine, Chain, Space
from ..stage import Draws, Settings, counted
from ..task import Method, Task, Views, no_refinement
from .transport import plan

CHECKS = 20


class SinkhornSettings(Settings):
    words: int = Field(default=10_000, ge=10, description="Most frequent words trained on")
    batch: int = Field(default=2048, ge=2, le=8192, description="Words a side for the distance")
    game_batch: int = Field(default=2048, ge=2, description="Words a side for the GAN")
    game_steps: int = Field(default=10_000, ge=1, description="Map steps of the GAN")
    restarts: int = Field(default=1, ge=1, description="Runs of the GAN")
    hidden: int = Field(default=500, ge=1, description="Width of a critic")
    critic_steps: int = Field(default=5, ge=1, description="Critic steps per map step")
    critic_rate: float = Field(default=5e-4, gt=0, description="RMSProp's rate for the critics")
    map_rate: float = Field(default=5e-3, gt=0, description="And for the map in the GAN")
    orthogonality: float = Field(default=0, ge=0, le=0.5, description="β, as in Align")
    steps: int = Field(default=110_000, ge=0, description="Steps on the Sinkhorn distance")
    rate: float = Field(default=5e-4, gt=0, description="RMSProp's rate for those")


def _mapped(words: Tensor, matrix: Tensor) -> Tensor:
    """A stack of x and y through the map and its transpose."""
    return words @ torch.stack([matrix, matrix.T])


def _reconstruction(words: Tensor, matrix: Tensor) -> Tensor:
    back = _mapped(_mapped(words, matrix), matrix.T)
    return 0.1 * 2 * (1 - cosine_similarity(words, back, dim=-1).mean())


def distance(words: Tensor, matrix: Tensor) -> Tensor:
    """The Sinkhorn distance between mapped and real words, averaged over both directions."""
    costs = (2 - 2 * unit(_mapped(words, matrix)) @ unit(words.flip(0)).mT).clamp_min(1e-6).sqrt()
    return torch.stack([(plan(-c.detach(), 0.1, 20) * c).sum(1).mean() for c in costs]).mean()


class _Critics:
    """One tanh layer each, stacked, with the slope that the gradient penalty needs."""

    def __init__(self, width: int, hidden: int, draws: Draws) -> None:
        self.first = (draws.normal(2, width, hidden) / width**0.5).requires_grad_()
        self.bias = torch.zeros(2, 1, hidden, device=draws.device, requires_grad=True)
        self.last = (draws.normal(2, 1, hidden) / hidden**0.5).requires_grad_()

    def hidden(self, words: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, words, self.first).tanh()

    def mean(self, words: Tensor) -> Tensor:
        return (self.hidden(words) @ self.last.mT).mean()

    def slope(self, words: Tensor) -> Tensor:
        return (((1 - self.hidden(words).square()) * self.last) @ self.first.mT).norm(dim=-1)


class _Training:
    def __init__(self, task: Task, sides: list[Tensor]) -> None:
        self.task, self.settings, self.draws = task, task.of(SinkhornSettings), task.draws
        self.sides = sides
        self.probe = self.sample(2048)

    def sample(self, size: int) -> Tensor:
        size = min(size, *map(len, self.sides))
        return torch.stack([side[self.draws.permutation(len(side))[:size]] for side in self.sides])

    def scored(self, matrix: Tensor) -> tuple[float, Tensor]:
        return float(distance(self.probe, matrix.detach())), matrix.detach().clone()

    def noisy(self, words: Tensor) -> Tensor:
        return words * (1 + 0.5 * self.draws.normal(*words.shape))

    def game(self) -> list[tuple[float, Tensor]]:
        settings, draws, width = self.settings, self.draws, self.probe.shape[-1]
        matrix, scored = polar(draws.normal(width, width)).requires_grad_(), []
        critics = _Critics(width, settings.hidden, draws)
        of_critics = torch.optim.RMSprop(vars(critics).values(), settings.critic_rate)
        of_map = torch.optim.RMSprop([matrix], settings.map_rate)
        for step in counted("Wasserstein GAN", settings.game_steps, self.task.progress):
            for _ in range(settings.critic_steps):
                words = self.sample(settings.game_batch)
                fake, real = self.noisy(_mapped(words, matrix.detach())), self.noisy(words.flip(0))
                between = fake.lerp(real, draws.uniform(*fake.shape[:2], 1))
                penalty = 10 * (critics.slope(between) - 1).square().mean()
                descend(of_critics, critics.mean(fake) - critics.mean(real) + penalty)
            words = self.sample(settings.game_batch)
            fooled = critics.mean(self.noisy(_mapped(words, matrix)))
            descend(of_map, _reconstruction(words, matrix) - fooled)
            with torch.no_grad():
                matrix.copy_(orthogonalise(matrix[None], settings.orthogonality)[0])
            if step % max(1, settings.game_steps // CHECKS) == 0:
                scored.append(self.scored(matrix))
        return scored

    def descent(self, first: Tensor) -> Tensor:
        matrix = first.clone().requires_grad_()
        optimiser = torch.optim.RMSprop([matrix], self.settings.rate)
        for _ in counted("Sinkhorn distance", self.settings.steps, self.task.progress):
            words = self.sample(self.settings.batch)
            descend(optimiser, distance(words, matrix) + _reconstruction(words, matrix))
        return matrix.detach()


@torch.enable_grad()
def start(task: Task) -> Views:
    settings = task.of(SinkhornSettings)
    sides = [side[: settings.words] for side in (task.x, task.y)]
    scales = [1 / side.std(0).clamp_min(1e-6) for side in sides]
    standard = [Affine(s.diag(), -side.mean(0) * s) for side, s in zip(sides, scales)]
    training = _Training(task, [step(side) for step, side in zip(standard, sides)])
    scored = [one for _ in range(settings.restarts) for one in training.game()]
    task.history["distance"] = [value for value, _ in scored]
    matrix = training.descent(min(scored, key=lambda one: one[0])[1])
    return [Space(*(Chain((step,)) for step in standard)) + Space.linear(matrix)]


METHOD = Method(
    start,
    no_refinement,
    {"sinkhorn": SinkhornSettings},
    {
        "quick": {
            "sinkhorn.words": 5000,
            "sinkhorn.batch": 1024,
            "sinkhorn.game_batch": 128,
            "sinkhorn.game_steps": 3000,
            "sinkhorn.restarts": 2,
            "sinkhorn.hidden": 256,
            "sinkhorn.critic_steps": 2,
            "sinkhorn.critic_rate": 2e-3,
            "sinkhorn.orthogonality": 0.5,
            "sinkhorn.steps": 150,
            "sinkhorn.rate": 2e-3,
        },
        "paper": {},
    },
    equal_widths=True,
    seeds="refused",
)
