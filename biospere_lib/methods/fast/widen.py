"""Carry a start that has converged into all the dimensions, while the matching is still soft.

A start sees only the leading components, and may leave a whole topic matched to the wrong one.
A hard dictionary would keep that mistake; a soft matching lets the other dimensions undo it.
"""

from torch import Tensor

from ...core.maps import Space
from ...core.progress import Progress, silent
from ...core.settings import Settings, setting
from ...paper.correspond import induce
from ..soft_matching import MatchSettings, soft_match

_WIDE = {"whitening": 0.6, "first_focus": 1, "last_focus": 0.7, "sharpness": 3.5, "frequency": 0.5}
_FIRST_WORDS = 5000


class WidenSettings(Settings):
    steps: int = setting(40, "Steps of soft matching; 0 skips them", ge=0)
    words: int = setting(8000, "Most frequent words that are sampled", ge=10)
    sample: int = setting(2000, "Words a side in each step", ge=5, le=8192)
    dimensions: int = setting(300, "Principal components kept", ge=1)


def widen(
    x: Tensor,
    y: Tensor,
    start: Space,
    settings: WidenSettings = WidenSettings(),
    seed: int = 0,
    progress: Progress = silent,
) -> Space:
    """Soft matching again, from the more confident half of the start's pairs."""
    if not settings.steps:
        return start
    pairs = induce(x, y, [start], _FIRST_WORDS).most_confident(0.5)
    wide = MatchSettings.model_validate(_WIDE | settings.model_dump())
    return soft_match(x, y, wide, seed, progress, pairs=pairs).space
