"""MUSE (Conneau et al., 2018): one map against one discriminator, then Procrustes refinement.

Checkpoints are chosen by the criterion in both directions, and the rate is not halved when the
criterion falls. With seeds it starts from Procrustes on them. The quick preset plays the small,
short game of `biospere`, with restarts.
"""

from pydantic import Field

from ..align import AlignSettings, align
from ..generate import rotate_in_rounds
from ..maps import Space, procrustes
from ..methods import MUSE_GAME, chosen_views
from ..stage import Settings
from ..task import Method, Task, Views


class MuseSettings(Settings):
    rounds: int = Field(default=5, ge=0, description="Rounds of one-way induction and Procrustes")
    words: int = Field(default=15_000, ge=10, description="Most frequent words that may be paired")


def start(task: Task) -> Views:
    if task.seeds is not None:
        return [procrustes(task.x, task.y, task.seeds)]
    settings = task.of(AlignSettings)
    runs = align(task.x, task.y, settings, task.draws.seed(), task.progress, one_way=True)
    return chosen_views(task, runs)[:1]


def refine(task: Task, views: Views) -> Space:
    settings, supervised = task.of(MuseSettings), task.seeds is not None
    return rotate_in_rounds(task.x, task.y, views, settings.rounds, settings.words, supervised)


METHOD = Method(
    start,
    refine,
    {"align": AlignSettings, "muse": MuseSettings},
    {
        "quick": {"align.cycle_weights": [0], "align.restarts": 3, "align.checkpoints": 10},
        "paper": MUSE_GAME
        | {
            "align.cycle_weights": [0],
            "align.restarts": 1,
            "align.orthogonality": 0.001,
            "align.checkpoints": 5,
            "align.decay": 0.98,
            "align.criterion_words": 10_000,
        },
    },
    equal_widths=True,
)
