"""Sinkhorn (Xu et al., 2018): a Wasserstein GAN, then descent on the Sinkhorn distance.

Words are weighted equally. The gradient holds the plan fixed and does not pass through its
iterations, the second phase has no early stop, and retrieval is by CSLS.

The GAN runs as 10 of our trials, with small batches and an orthogonal map. The second phase is
short.
"""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from ...core.draws import Draws
from ...core.linalg import cross, polar, unit
from ...core.maps import Affine, Chain, Directions, Space
from ...core.progress import counted, silent
from ...core.settings import Settings, setting
from ...paper.cyclegan import descend, orthogonalise
from ..task import Method, Task
from .transport import plan
from .trials import TrialSettings, best_trial

CHECKS = 20


class SinkhornSettings(Settings):
    words: int = setting(10_000, "Most frequent words trained on", ge=10)
    batch: int = setting(2048, "Words a side for the distance", ge=2, le=8192)
    game_batch: int = setting(2048, "Words a side for the GAN", ge=2)
    game_steps: int = setting(10_000, "Map steps of the GAN", ge=1)
    restarts: int = setting(1, "Runs of the GAN", ge=1)
    hidden: int = setting(500, "Width of a critic", ge=1)
    critic_steps: int = setting(5, "Critic steps per map step", ge=1)
    critic_rate: float = setting(5e-4, "RMSProp's rate for the critics", gt=0)
    map_rate: float = setting(5e-3, "And for the map in the GAN", gt=0)
    orthogonality: float = setting(0, "β, as in Align", ge=0, le=0.5)
    steps: int = setting(110_000, "Steps on the Sinkhorn distance", ge=0)
    rate: float = setting(5e-4, "RMSProp's rate for those", gt=0)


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

    def adversarial(self, first: Tensor) -> list[tuple[float, Tensor]]:
        settings, draws, width = self.settings, self.draws, self.probe.shape[-1]
        matrix, scored = polar(first).requires_grad_(), []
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


def _closest(scored: list[tuple[float, Tensor]]) -> Tensor:
    return min(scored, key=lambda one: one[0])[1]


def _first_map(task: Task, training: _Training) -> Tensor:
    settings, trials, width = task.of(SinkhornSettings), task.of(TrialSettings), task.x.shape[1]
    if not trials.count:
        starts = (task.draws.normal(width, width) for _ in range(settings.restarts))
        scored = [one for first in starts for one in training.adversarial(first)]
        task.history["distance"] = [value for value, _ in scored]
        return _closest(scored)

    def trial(x: Tensor, y: Tensor, first: Tensor) -> Tensor:
        small = _Training(replace(task, progress=silent), [side / side.std() for side in (x, y)])
        return _closest(small.adversarial(first))

    x, y = training.sides
    pairs = best_trial(x, y, trial, trials, task.draws, task.progress)
    return polar(cross(x[pairs[:, 0]], y[pairs[:, 1]]))


@torch.enable_grad()
def start(task: Task) -> Directions:
    sides = [side[: task.of(SinkhornSettings).words] for side in (task.x, task.y)]
    scales = [1 / side.std(0).clamp_min(1e-6) for side in sides]
    standard = [Affine(s.diag(), -side.mean(0) * s) for side, s in zip(sides, scales)]
    training = _Training(task, [step(side) for step, side in zip(standard, sides)])
    matrix = training.descent(_first_map(task, training))
    return [Space(*(Chain((step,)) for step in standard)) + Space.linear(matrix)]


_QUICK = {
    "trials.count": 10,
    "sinkhorn.words": 8000,
    "sinkhorn.batch": 1024,
    "sinkhorn.game_batch": 128,
    "sinkhorn.game_steps": 500,
    "sinkhorn.hidden": 128,
    "sinkhorn.critic_steps": 2,
    "sinkhorn.critic_rate": 2e-3,
    "sinkhorn.orthogonality": 0.5,
    "sinkhorn.steps": 100,
}
METHOD = Method(
    {"trials": TrialSettings, "sinkhorn": SinkhornSettings}, start, quick=_QUICK, seeds="refused"
)
