"""Procrustes (Schönemann, 1966): the rotation that best fits the seed pairs.

There is no refinement, unless `procrustes.rounds` asks for that of MUSE's supervised script.

It changes nothing.
"""

from ...core.maps import Directions, Space, procrustes
from ...core.settings import Settings, setting
from ..self_learning import rotate_in_rounds
from ..task import Method, Task


class ProcrustesSettings(Settings):
    rounds: int = setting(0, "Rounds of mutual induction and Procrustes", ge=0)


def fit_seeds(task: Task, _: Directions) -> Space:
    space, rounds = procrustes(task.x, task.y, task.known), task.of(ProcrustesSettings).rounds
    return rotate_in_rounds(task.x, task.y, [space], rounds, 10_000, seeds=task.known)


METHOD = Method({"procrustes": ProcrustesSettings}, refine=fit_seeds, seeds="required")
