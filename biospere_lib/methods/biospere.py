"""The paper's method: Align, then rounds of Correspond and Transform, which are Generate."""

from collections.abc import Iterable
from functools import partial
from itertools import tee
from typing import Any, Literal

from ..core.maps import Directions, Space
from ..core.neighbours import match
from ..core.settings import Settings, Stages, setting
from ..paper.align import AlignSettings, Checkpoint, Run, align, leader
from ..paper.correspond import CorrespondSettings, induce
from ..paper.cyclegan import CycleGAN
from ..paper.generate import GenerateSettings, generate
from ..paper.transform import TransformSettings
from .self_learning import rotate_in_rounds
from .task import Method, Task
from .verdict import Validator

TRIAL_WORDS = 4000


class RefineSettings(Settings):
    kind: Literal["generate", "procrustes", "none"] = setting(
        "generate", "What follows the start; the others are for the ablation"
    )
    two_way: bool = setting(
        True, "Both of Align's maps induce the first dictionary, and not F alone"
    )


def start(task: Task, model: type[CycleGAN] = CycleGAN) -> Directions:
    """Section 2.1."""
    settings, seed = task.of(AlignSettings), task.draws.seed()
    # A copy of the batches is left for any fit that differs only in what it does with them.
    key = model, seed, len(task.x), len(task.y), settings.model_copy(update={"choice": "best"})
    fresh = align(task.x, task.y, settings, seed, task.progress, model)
    task.trainings[key], batches = tee(task.trainings.get(key, fresh))
    chosen, runs = until_aligned(batches, task.validator, settings)
    task.history["align"] = [run.summary for run in runs]
    if settings.choice != "one-way":
        return getattr(chosen, settings.choice).directions
    checkpoints = (checkpoint for run in runs for checkpoint in run.history)
    return max(checkpoints, key=partial(_one_way_criterion, task)).directions


def _one_way_criterion(task: Task, checkpoint: Checkpoint) -> float:
    """MUSE's: the mean cosine of the source words to their translations under F."""
    words = task.of(AlignSettings).criterion_words
    x, y = checkpoint.directions[0](task.x[:words], task.y[:words])
    return float((x * y[match((x, y)).forward]).sum(1).mean())


def until_aligned(
    batches: Iterable[list[Run]], validator: Validator, settings: AlignSettings
) -> tuple[Run, list[Run]]:
    """The run to refine, and all that were made. With `jump` at 0, every planned run is made."""
    runs: list[Run] = []
    for batch in batches:
        runs += batch
        if settings.jump and passes_verdict(validator, leader(batch).best.directions):
            return leader(batch), runs
    return leader(runs), runs


def passes_verdict(validator: Validator, directions: Directions) -> bool:
    """The criterion may jump falsely, or in all runs at once. So a trial refinement is judged."""
    trial = rotate_in_rounds(validator.x, validator.y, directions, words=TRIAL_WORDS)
    return validator.by_regrowth(trial).aligned


def generated(task: Task, directions: Directions) -> Space:
    """Sections 2.2 to 2.5."""
    if not task.of(GenerateSettings).rounds:
        return directions[0]
    stages = task.of(GenerateSettings), task.of(CorrespondSettings), task.of(TransformSettings)
    pairs = induce(task.x, task.y, directions, stages[1].words).mutual
    rounds = generate(task.x, task.y, pairs, *stages, task.seeds, task.progress)
    summaries = [one.summary for one in rounds.history]
    task.history["generate"] = {"rounds": summaries, "stopped_by": rounds.stopped_by}
    return rounds.result.space


def refine(task: Task, directions: Directions) -> Space:
    kind = task.of(RefineSettings).kind
    directions = directions if task.of(RefineSettings).two_way else directions[:1]
    if kind == "procrustes":
        return rotate_in_rounds(task.x, task.y, directions, seeds=task.seeds)
    return generated(task, directions) if kind == "generate" else directions[0]


GENERATE_STAGES: Stages = {
    "correspond": CorrespondSettings,
    "transform": TransformSettings,
    "generate": GenerateSettings,
}
PLAIN_TRAINING: dict[str, Any] = {
    "align.steps": 4000,
    "align.dimensions": 0,
    "align.words": 50_000,
    "align.hidden": 128,
    "align.scale": 1,
    "align.discriminator_steps": 2,
    "align.optimiser": "adam",
    "align.map_rate": 0.01,
    "align.orthogonality": 0.5,
    "align.averaged": False,
    "align.together": 1,
    "align.halving": 0,
    "align.jump": 0,
    "align.criterion_words": 5000,
}
"""Every run to its end, on all the coordinates, with small networks. The baselines start here."""
MUSE_TRAINING: dict[str, Any] = PLAIN_TRAINING | {
    "align.steps": 156_250,
    "align.batch": 32,
    "align.hidden": 2048,
    "align.discriminator_steps": 5,
    "align.optimiser": "sgd",
    # MUSE has 0.1, but averages its loss over a batch in which only half the words are mapped.
    "align.map_rate": 0.05,
    "align.discriminator_rate": 0.1,
    "align.orthogonality": 0.01,
    # Those rates were set for raw fastText vectors, which are about 5 long in 300 dimensions.
    "align.scale": 0.3,
}
_QUICK = {
    "transform.words": 10_000,
    "generate.rounds": 8,
    # A map learns a wrong pair by heart, so the doubtful ones are left to choose afresh.
    "generate.share": 0.7,
    # A noisy dictionary leaves few axes with weight, which raises every cosine. So the criterion
    # may fall while the translations improve.
    "generate.patience": 0,
    "generate.result": "refit",
    "generate.induction": "side-by-side",
}
_PAPER = MUSE_TRAINING | {  # the paper gives no sizes or optimiser, and follows MUSE
    "align.cycle_loss": "norm",
    "align.cycle_weights": [5, 10],
    "align.restarts": 2,
    "align.together": 4,
    "align.checkpoints": 20,
    "align.criterion_words": 25_000,
    "correspond.whiten": "vocabulary",
    # The paper says "affine", but what it describes is a rotation, a scale and a shift.
    "transform.kind": "similarity",
    "transform.steps": 50,
    "transform.tolerance": 1e-4,
    "generate.rounds": 20,
}
_STAGES: Stages = GENERATE_STAGES | {"align": AlignSettings, "refine": RefineSettings}
METHOD = Method(_STAGES, start, refine, _QUICK, _PAPER)
