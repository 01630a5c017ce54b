"""How far a measurement can be trusted."""

import math
from base64 import b64decode, b64encode
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .draws import Draws


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval, in percent, of a share that was seen `right` times in `total`."""
    z = 1.959964
    centre = (right + z**2 / 2) / (total + z**2)
    half = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return 100 * max(centre - half, 0), 100 * min(centre + half, 1)


def permutation_test(tables: list[Tensor], draws: Draws, trials: int = 10_000) -> float:
    """The share of random pairings, within each table, that score as well as the diagonals."""
    drawn = (
        t.gather(1, draws.uniform(len(t), trials).argsort(0)) - t.diag()[:, None] for t in tables
    )
    return float((torch.cat(list(drawn)).sum(0) >= 0).float().mean())


def packed(flags: Sequence[bool]) -> str:
    """Which words were right, as text that is short enough to keep with every run."""
    return b64encode(np.packbits(flags).tobytes()).decode()


def unpacked(text: str, count: int) -> np.ndarray:
    return np.unpackbits(np.frombuffer(b64decode(text), np.uint8), count=count)
