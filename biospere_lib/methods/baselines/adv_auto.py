"""Adv-Auto (Mohiuddin and Joty, 2020): a CycleGAN between the codes of two autoencoders.

Each decoder starts as its encoder's transpose, and both are frozen after pre-training. Every loss
trains both maps, where the released code detaches some. One direction is refined, for a fixed
number of rounds.

The autoencoders are solved exactly, as 128 principal components. The GAN trains as BioSpere's quick
preset does, with a fifth of the published weight on its cycle.
"""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from ...core.linalg import principal_axes
from ...core.maps import Affine, Chain, Directions, Space
from ...core.progress import counted
from ...core.settings import Settings, Stages, setting
from ...paper.align import AlignSettings
from ...paper.correspond import correspond, induce
from ...paper.cyclegan import CycleGAN, descend
from .. import biospere
from ..self_learning import rotate_in_rounds
from ..task import Method, Task
from ..verdict import Validator
from .muse import SCHEDULE


class AutoSettings(Settings):
    code: float = setting(7 / 6, "Code size per input dimension", gt=0, le=4)
    steps: int = setting(195_000, "Pre-training steps of 128 words; 0 solves it exactly", ge=0)
    rate: float = setting(1e-3, "Their learning rate", gt=0)
    rotations: int = setting(20, "Rounds of Procrustes on the codes", ge=0)
    reweightings: int = setting(10, "Rounds of re-weighting on the vectors", ge=0)
    words: int = setting(15_000, "Most frequent words that may be paired", ge=10)


@torch.enable_grad()
def autoencoder(task: Task, x: Tensor) -> tuple[Affine, Affine]:
    """A linear encoder and decoder that reconstruct `x`."""
    settings, width = task.of(AutoSettings), x.shape[1]
    if not settings.steps:
        # The best linear autoencoder keeps the principal components.
        axes = principal_axes(x)[1][:, : task.of(AlignSettings).dimensions or None]
        return Affine(axes), Affine(axes.T)
    code = max(2, round(settings.code * width))
    first = (2 * task.draws.uniform(width, code) - 1) / width**0.5
    parts = [first, x.new_zeros(code), first.T.clone(), x.new_zeros(width)]
    optimiser = torch.optim.Adam([part.requires_grad_() for part in parts], settings.rate)
    for _ in counted("Autoencoder", settings.steps, task.progress):
        batch = x[task.draws.integers(len(x), 128)]
        descend(optimiser, mse_loss((batch @ parts[0] + parts[1]) @ parts[2] + parts[3], batch))
    parts = [part.detach() for part in parts]
    return Affine(*parts[:2]), Affine(*parts[2:])


def start(task: Task) -> Directions:
    encoders, decoders = zip(*(autoencoder(task, side) for side in (task.x, task.y)))
    encode = Space(*(Chain((encoder,)) for encoder in encoders))
    codes, settings = encode(task.x, task.y), task.of(AutoSettings)

    class CodeGAN(CycleGAN):
        def cycle(self, words: Tensor, cycled: Tensor) -> Tensor:
            gaps = cycled - words
            decoded = (gap @ one.linear_part(gap) for one, gap in zip(decoders, gaps))
            reconstruction = sum(gap.square().mean((1, 2)) for gap in decoded)
            return 5 * gaps.abs().mean((2, 3)).sum(0) + reconstruction

    stages = dict(task.settings)
    if settings.steps:  # a trained decoder reads the codes in their own coordinates only
        stages["align"] = stages["align"].model_copy(update={"dimensions": 0})
    coded = replace(task, x=codes[0], y=codes[1], settings=stages, validator=Validator(*codes))
    forward = biospere.start(coded, CodeGAN)[:1]
    return [encode + rotate_in_rounds(*codes, forward, settings.rotations, settings.words, False)]


def reweight(task: Task, directions: Directions) -> Space:
    settings, space = task.of(AutoSettings), directions[0]
    for _ in counted("Re-weighting", settings.reweightings, task.progress):
        pairs = induce(task.x, task.y, [space], settings.words).one_way
        space = correspond(task.x, task.y, pairs).space
    return space


_BRIEF = {"auto.steps": 0, "auto.rotations": 5, "auto.reweightings": 5}
_QUICK = _BRIEF | {"align.cycle_weights": [0.2]}
_PAPER = SCHEDULE | {"align.cycle_weights": [1], "align.smoothing": 0.2, "align.unit_inputs": True}
_STAGES: Stages = {"auto": AutoSettings, "align": AlignSettings}
METHOD = Method(_STAGES, start, reweight, _QUICK, _PAPER, seeds="refused")
