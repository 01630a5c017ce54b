"""Adv-Auto (Mohiuddin and Joty, 2020): a CycleGAN between the codes of two autoencoders.

Each decoder starts as its encoder's transpose, and both are frozen after pre-training. Every loss
trains both maps, where the released code detaches some. One direction is refined, for a fixed
number of rounds. The quick preset plays the small, short game of `biospere`.
"""

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import l1_loss, mse_loss

from ..align import AlignSettings, align, descend
from ..correspond import correspond, induce
from ..generate import rotate_in_rounds
from ..maps import Affine, Chain, Space
from ..methods import MUSE_GAME, chosen_views
from ..stage import Settings, counted
from ..task import Method, Task, Views


class AutoSettings(Settings):
    code: float = Field(default=7 / 6, gt=0, le=4, description="Code size per input dimension")
    steps: int = Field(default=195_000, ge=1, description="Pre-training steps of 128 words")
    rate: float = Field(default=1e-3, gt=0, description="Their learning rate")
    rotations: int = Field(default=20, ge=0, description="Rounds of Procrustes on the codes")
    reweightings: int = Field(default=10, ge=0, description="Rounds of re-weighting on the vectors")
    words: int = Field(default=15_000, ge=10, description="Most frequent words that may be paired")


@torch.enable_grad()
def autoencoder(task: Task, x: Tensor) -> tuple[Affine, Affine]:
    """A linear encoder and decoder that reconstruct `x`."""
    settings, width = task.of(AutoSettings), x.shape[1]
    code = max(2, round(settings.code * width))
    first = (2 * task.draws.uniform(width, code) - 1) / width**0.5
    parts = [first, x.new_zeros(code), first.T.clone(), x.new_zeros(width)]
    optimiser = torch.optim.Adam([part.requires_grad_() for part in parts], settings.rate)
    for _ in counted("Autoencoder", settings.steps, task.progress):
        batch = x[task.draws.integers(len(x), 128)]
        descend(optimiser, mse_loss((batch @ parts[0] + parts[1]) @ parts[2] + parts[3], batch))
    parts = [part.detach() for part in parts]
    return Affine(*parts[:2]), Affine(*parts[2:])


def start(task: Task) -> Views:
    encoders, decoders = zip(*(autoencoder(task, side) for side in (task.x, task.y)))
    encode = Space(*(Chain((encoder,)) for encoder in encoders))
    codes, settings = encode(task.x, task.y), task.of(AutoSettings)

    def round_trip(words: Tensor, cycled: Tensor) -> Tensor:
        decoded = [mse_loss(decode(a), decode(b)) for decode, a, b in zip(decoders, cycled, words)]
        return 2 * 5 * l1_loss(cycled, words) + sum(decoded)

    game, seed = task.of(AlignSettings), task.draws.seed()
    views = chosen_views(task, align(*codes, game, seed, task.progress, round_trip=round_trip))
    return [encode + rotate_in_rounds(*codes, views[:1], settings.rotations, settings.words, False)]


def reweight(task: Task, views: Views) -> Space:
    settings, space = task.of(AutoSettings), views[0]
    for _ in counted("Re-weighting", settings.reweightings, task.progress):
        pairs = induce(task.x, task.y, [space], settings.words).one_way
        space = correspond(task.x, task.y, pairs).space
    return space


METHOD = Method(
    start,
    reweight,
    {"auto": AutoSettings, "align": AlignSettings},
    {
        "quick": {
            "auto.steps": 1500,
            "auto.rate": 3e-3,
            "auto.rotations": 5,
            "auto.reweightings": 3,
            "align.cycle_weights": [1],
            "align.restarts": 4,
            "align.checkpoints": 10,
        },
        "paper": MUSE_GAME
        | {
            "align.cycle_weights": [1],
            "align.restarts": 1,
            "align.smoothing": 0.2,
            "align.checkpoints": 5,
            "align.decay": 0.98,
            "align.criterion_words": 10_000,
        },
    },
    equal_widths=True,
    seeds="refused",
)
