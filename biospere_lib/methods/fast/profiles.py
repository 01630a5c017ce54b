"""A rough first dictionary from similarity profiles (Artetxe, Labaka and Agirre, 2018).

A word's similarities to the other words of its own language, sorted, do not depend on how the
space is turned. Translations have similar profiles.
"""

import numpy as np
import torch
from torch import Tensor

from ...core.linalg import dots, principal_axes
from ...core.maps import normalise
from ...core.neighbours import match


def profile_pairs(x: Tensor, y: Tensor, words: int = 4000, quantiles: int | None = None) -> Tensor:
    """Each frequent word with the word of the most similar profile, in both directions.

    `quantiles` keeps about that many entries of each profile, which is quicker.
    """
    words = min(words, len(x), len(y))
    stride = max(1, words // (quantiles or words))
    found = match((_profiles(x[:words], stride), _profiles(y[:words], stride)))
    return found.both_ways


def _profiles(x: Tensor, stride: int) -> Tensor:
    """The sorted rows of (X Xᵀ)^(1/2), normalised."""
    variances, axes = principal_axes(x)
    root = x @ (axes * variances**-0.25)
    products = dots(root, root)
    # numpy sorts with vector instructions, many times faster than torch.
    ordered = torch.from_numpy(np.sort(products.numpy())) if x.is_cpu else products.sort().values
    return normalise(ordered[:, stride // 2 :: stride])
