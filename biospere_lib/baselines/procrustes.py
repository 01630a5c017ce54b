"""Procrustes (Schönemann, 1966): the rotation that best fits the seed pairs.

There is no refinement, unless `procrustes.rounds` asks for that of MUSE's supervised script.
"""

from pydantic import Field

from ..generate import rotate_in_rounds
from ..maps import Space, procrustes
from ..stage import Settings
from ..task import Method, Task, Views, no_start


class ProcrustesSettings(Settings):
    rounds: int = Field(default=0, ge=0, description="Rounds of mutual induction and Procrustes")


def fit_seeds(task: Task, _: Views) -> Space:
    space, rounds = procrustes(task.x, task.y, task.known), task.of(ProcrustesSettings).rounds
    return rotate_in_rounds(task.x, task.y, [space], rounds, 10_000, seeds=task.known)


METHOD = Method(
    no_start,
    fit_seeds,
    {"procrustes": ProcrustesSettings},
    {"quick": {}, "paper": {}},
    equal_widths=True,
    seeds="required",
)
