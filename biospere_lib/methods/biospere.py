"""The paper's method: Align, then rounds of Correspond and Transform, which are Generate."""

from typing import Any, Literal

from ..core.maps import Directions, Space
from ..core.settings import Settings, Stages, setting
from ..paper.align import AlignSettings, CycleGAN, align
from ..paper.correspond import CorrespondSettings, induce
from ..paper.generate import GenerateSettings, Round, generate
from ..paper.transform import TransformSettings
from .self_learning import rotate_in_rounds
from .task import Method, Task


class RefineSettings(Settings):
    kind: Literal["generate", "procrustes", "none"] = setting(
        "generate", "What follows the start; the others are for the ablation"
    )


def start(task: Task, model: type[CycleGAN] = CycleGAN) -> Directions:
    """Section 2.1."""
    settings = task.of(AlignSettings)
    runs = align(task.x, task.y, settings, task.draws.seed(), task.progress, model)
    task.history["align"] = [run.summary for run in runs]
    return getattr(max(runs, key=lambda run: run.best.criterion), settings.choice).directions


def generated(task: Task, directions: Directions) -> Round:
    """Sections 2.2 to 2.5."""
    stages = task.of(GenerateSettings), task.of(CorrespondSettings), task.of(TransformSettings)
    pairs = induce(task.x, task.y, directions, stages[1].words).mutual
    rounds = generate(task.x, task.y, pairs, *stages, task.seeds, task.progress)
    summaries = [one.summary for one in rounds.history]
    task.history["generate"] = {"rounds": summaries, "stopped_by": rounds.stopped_by}
    return rounds.best


def refine(task: Task, directions: Directions) -> Space:
    kind = task.of(RefineSettings).kind
    if kind == "procrustes":
        return rotate_in_rounds(task.x, task.y, directions, seeds=task.seeds)
    return generated(task, directions).space if kind == "generate" else directions[0]


GENERATE_STAGES: Stages = {
    "correspond": CorrespondSettings,
    "transform": TransformSettings,
    "generate": GenerateSettings,
}
MUSE_TRAINING: dict[str, Any] = {
    "align.steps": 156_250,
    "align.batch": 32,
    "align.hidden": 2048,
    "align.discriminator_steps": 5,
    "align.optimiser": "sgd",
    # MUSE has 0.1, but averages its loss over a batch in which only half the words are mapped.
    "align.map_rate": 0.05,
    "align.discriminator_rate": 0.1,
    "align.orthogonality": 0.01,
    "align.unit_inputs": True,
}
# The paper says "affine", but what it describes is a rotation, a scale and a shift.
_QUICK: dict[str, Any] = {"transform.kind": "similarity", "generate.rounds": 20}
_PAPER = {
    **_QUICK,
    **MUSE_TRAINING,  # the paper gives no sizes or optimiser, and follows MUSE
    "align.cycle_loss": "norm",
    "align.criterion_words": 25_000,
    "correspond.whiten": "vocabulary",
}
_STAGES: Stages = GENERATE_STAGES | {"align": AlignSettings, "refine": RefineSettings}
METHOD = Method(_STAGES, start, refine, _QUICK, _PAPER)
