"""MUSE (Conneau et al., 2018): one map against one discriminator, then Procrustes refinement.

Checkpoints are chosen by the criterion in both directions, and the rate is not halved when the
criterion falls. With seeds it starts from Procrustes on them.

It trains as BioSpere's quick preset does, with one map: up to 24 short runs of small networks on
128 principal components.
"""

from torch import Tensor

from ...core.maps import Directions, Space, procrustes
from ...core.settings import Settings, setting
from ...paper.align import AlignSettings
from ...paper.cyclegan import CycleGAN
from .. import biospere
from ..self_learning import rotate_in_rounds
from ..task import Method, Task


class MuseSettings(Settings):
    rounds: int = setting(5, "Rounds of one-way induction and Procrustes", ge=0)
    words: int = setting(15_000, "Most frequent words that may be paired", ge=10)


class OneWayGAN(CycleGAN):
    ways = 1

    def cycle(self, words: Tensor, cycled: Tensor) -> Tensor:
        return words.new_zeros(self.runs)


def start(task: Task) -> Directions:
    if task.seeds is None:
        return biospere.start(task, OneWayGAN)
    return [procrustes(task.x, task.y, task.seeds)]


def refine(task: Task, directions: Directions) -> Space:
    settings, supervised = task.of(MuseSettings), task.seeds is not None
    return rotate_in_rounds(task.x, task.y, directions, settings.rounds, settings.words, supervised)


SCHEDULE = biospere.MUSE_TRAINING | {
    "align.restarts": 1,
    "align.checkpoints": 5,
    "align.decay": 0.98,
    "align.criterion_words": 10_000,
}
_QUICK = {"align.cycle_weights": [0]}
_PAPER = SCHEDULE | {"align.cycle_weights": [0], "align.words": 75_000, "align.orthogonality": 1e-3}
METHOD = Method({"align": AlignSettings, "muse": MuseSettings}, start, refine, _QUICK, _PAPER)
