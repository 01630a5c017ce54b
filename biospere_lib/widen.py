"""Carry a start that has taken hold into all the dimensions, while the matching is still soft.

A start sees only the leading components, and may leave a whole topic matched to the wrong one.
A hard dictionary would keep that mistake; a soft matching lets the other dimensions undo it.
"""

from pydantic import Field
from torch import Tensor

from .correspond import induce
from .maps import Space
from .soft_matching import MatchSettings, soft_match
from .stage import Progress, Settings, silent

_WIDE = {
    "whitening": 0.6,
    "first_focus": 1,
    "last_focus": 0.7,
    "sharpness": 3.5,
    "frequency": 0.5,
}
_FIRST_WORDS = 5000


class WidenSettings(Settings):
    steps: int = Field(default=40, ge=0, description="Steps of soft matching; 0 skips them")
    words: int = Field(default=8000, ge=10, description="Most frequent words that are sampled")
    sample: int = Field(default=2000, ge=5, le=8192, description="Words a side in each step")
    dimensions: int = Field(default=300, ge=1, description="Principal components kept")


def widen(
    x: Tensor,
    y: Tensor,
    start: Space,
    settings: WidenSettings = WidenSettings(),
    seed: int = 0,
    progress: Progress = silent,
) -> Space:
    """Soft matching again, from the surer half of the start's pairs."""
    if not settings.steps:
        return start
    pairs = induce(x, y, [start], _FIRST_WORDS).surest(0.5)
    wide = MatchSettings.model_validate(_WIDE | settings.model_dump())
    return soft_match(x, y, wide, seed, progress, pairs=pairs).space
