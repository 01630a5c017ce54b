"""VecMap (Artetxe et al., 2018): similarity profiles, stochastic self-learning, re-weighting.

The original zeroes each score with probability 1 - p and takes the best that is left. That picks
the best with probability p, the second with p(1 - p), and so on, so we draw the place directly.
Seeds replace the profiles.

The stochastic rounds use 4,000 words and not 20,000, and less patience.
"""

import math

import torch
from torch import Tensor

from ...core.draws import Draws
from ...core.maps import Directions, Space, procrustes
from ...core.neighbours import NEIGHBOURHOOD, top_k, top_k_both_ways
from ...core.settings import Settings, setting
from ...paper.correspond import correspond, induce
from ..fast.profiles import profile_pairs
from ..task import Method, Task


class VecmapSettings(Settings):
    profile_words: int = setting(4000, "Words in the first dictionary", ge=10)
    stochastic_words: int = setting(20_000, "Words while p is below 1", ge=10)
    words: int = setting(20_000, "Words once p is 1", ge=10)
    keep: float = setting(0.1, "p at first", ge=0.01, le=1)
    patience: int = setting(50, "Rounds without a gain before p doubles", ge=0)
    last_patience: int = setting(50, "And before stopping, once p is 1", ge=0)
    gain: float = setting(1e-6, "The least rise that counts as a gain", gt=0)


def surviving_best(x: Tensor, y: Tensor, r_y: Tensor, keep: float, draws: Draws) -> Tensor:
    """Each word's best partner by CSLS among those that are kept, as (n, 2) rows."""
    # Fewer than one word in a thousand would look further down its list than this.
    depth = 1 if keep == 1 else math.ceil(math.log(1e-3) / math.log(1 - keep))
    ranked = top_k(x, y, depth, -r_y / 2).rows
    place = (draws.uniform(*ranked.shape) < keep).float().argmax(1, keepdim=True)
    return torch.stack([torch.arange(len(x), device=x.device), ranked.gather(1, place)[:, 0]], 1)


def start(task: Task) -> Directions:
    words = task.of(VecmapSettings).profile_words
    pairs = profile_pairs(task.x, task.y, words) if task.seeds is None else task.seeds
    return [procrustes(task.x, task.y, pairs)]


def self_learn(task: Task, directions: Directions) -> Space:
    settings, space = task.of(VecmapSettings), directions[0]
    doublings = math.ceil(-math.log2(settings.keep))
    objectives = task.history["objective"] = []
    for level in range(doublings + 1):
        keep = min(1, settings.keep * 2**level)
        words = settings.stochastic_words if keep < 1 else settings.words
        best, waited = -math.inf, 0
        while waited <= (settings.patience if keep < 1 else settings.last_patience):
            task.progress("Self-learning", level, doublings + 1)
            x, y = space(task.x[:words], task.y[:words])
            near_x, near_y = (found.scores for found in top_k_both_ways(x, y, NEIGHBOURHOOD))
            forward = surviving_best(x, y, near_y.mean(1), keep, task.draws)
            backward = surviving_best(y, x, near_x.mean(1), keep, task.draws)
            space = procrustes(task.x, task.y, torch.cat([forward, backward.flip(1)]))
            objectives.append(float(near_x[:, 0].mean() + near_y[:, 0].mean()) / 2)
            gained = objectives[-1] - best >= settings.gain
            best, waited = (objectives[-1], 0) if gained else (best, waited + 1)
    pairs = induce(task.x, task.y, [space], settings.words).both_ways
    return correspond(task.x, task.y, pairs).space


_IMPATIENT = {"vecmap.patience": 15, "vecmap.last_patience": 1, "vecmap.gain": 1e-4}
_QUICK = {"vecmap.stochastic_words": 4000} | _IMPATIENT
METHOD = Method({"vecmap": VecmapSettings}, start, self_learn, _QUICK)
