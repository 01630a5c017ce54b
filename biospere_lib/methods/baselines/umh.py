"""UMH (Alaux et al., 2019): rotate any number of languages into the first one's space, jointly.

Both phases run a set number of batches at a rate that falls to zero, where the original halves the
rate when the loss stalls. The published figures come from training several languages together,
which `align-many --method umh` does.

It starts as the quick preset of `gromov-wasserstein` does, with our trials. Both phases are short.
"""

from collections.abc import Sequence
from itertools import permutations

import torch
from torch import Tensor

from ...core.draws import Draws
from ...core.linalg import dots, identity, polar
from ...core.maps import Directions, Space
from ...core.neighbours import top_k
from ...core.progress import Progress, counted
from ...core.settings import Settings, Stages, setting
from ..task import Method, Task
from .gromov_wasserstein import QUICK, STAGES, GromovSettings, frequent_coupling
from .rcsls import loss_and_gradient
from .transport import plan, planned_cross
from .trials import TrialSettings


class UmhSettings(Settings):
    words: int = setting(20_000, "Most frequent words that are sampled", ge=10)
    matching_steps: int = setting(75_000, "First-phase batches a language", ge=0)
    matching_rate: float = setting(0.1, "Their learning rate", gt=0)
    csls_steps: int = setting(20_000, "Second-phase batches a language", ge=0)
    csls_rate: float = setting(25, "Their learning rate", gt=0)


def hyperalign(
    sides: Sequence[Tensor],
    settings: UmhSettings,
    starting: GromovSettings,
    trials: TrialSettings,
    draws: Draws,
    progress: Progress,
) -> list[Tensor]:
    """A rotation for each language. The first language is the pivot, and stays where it is."""
    sides = [side[: settings.words] for side in sides]
    pivot, *others = sides
    maps = [identity(pivot)]
    for x in others:
        matching = frequent_coupling(x, pivot, starting, trials, draws, progress)
        maps.append(polar(planned_cross(x[: len(matching)], matching, pivot[: len(matching)])))
    pairs = list(permutations(range(len(sides)), 2))
    # A pair without the pivot brings each of its languages' pairs with the pivot along.
    pairs += [extra for i, j in pairs if i and j for extra in ((0, j), (i, 0))]

    def sample(side: int, size: int) -> Tensor:
        return sides[side][draws.permutation(len(sides[side]))[: min(size, *map(len, sides))]]

    def matching_pull(i: int, j: int, done: float) -> Tensor:
        x, y = (sample(side, 500 if done < 2 / 3 else 1000) for side in (i, j))
        matching = plan(dots(x @ maps[i] @ maps[j].T, y), 0.025)
        return settings.matching_rate * planned_cross(x, matching, y)

    def csls_pull(i: int, j: int, done: float) -> Tensor:
        x, across = sample(i, 1000), maps[i] @ maps[j].T
        y = sides[j][top_k(x @ across, sides[j], 1).rows[:, 0]]
        return -settings.csls_rate * loss_and_gradient(x, y, x, y, across)[1]

    phases = (
        ("Matching", matching_pull, settings.matching_steps),
        ("RCSLS", csls_pull, settings.csls_steps),
    )
    for label, pull_of, steps in phases:
        for step in counted(label, total := steps * len(others), progress):
            i, j = pairs[int(draws.integers(len(pairs), 1))]
            pull = pull_of(i, j, step / total) * min(1, 2 * (1 - (step - 1) / total))
            if i:
                maps[i] = polar(torch.addmm(maps[i], pull, maps[j]))
            if j:
                maps[j] = polar(torch.addmm(maps[j], pull.T, maps[i]))
    return maps


def start(task: Task) -> Directions:
    settings = task.of(UmhSettings), task.of(GromovSettings), task.of(TrialSettings)
    target, source = hyperalign([task.y, task.x], *settings, task.draws, task.progress)
    return [Space.linear(source, target)]


_QUICK = QUICK | {"umh.words": 10_000, "umh.matching_steps": 150, "umh.csls_steps": 100}
# 0.55 with marginals of 1 over 2,000 words, and half this cost.
_PAPER = {"gromov.steps": 100, "gromov.regularisation": 5.5e-4}
_STAGES: Stages = STAGES | {"umh": UmhSettings}
METHOD = Method(_STAGES, start, quick=_QUICK, paper=_PAPER, seeds="refused")
