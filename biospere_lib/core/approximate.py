"""Ranking by CSLS through faiss indexes, which look only where a word's neighbours are likely to be."""

import faiss
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from .neighbours import NEIGHBOURHOOD, top_k
from .progress import Progress, silent
from .shortlists import Neighbours

WORDS_IN_A_CELL = 400
RECHECKED = 4
"""For each neighbour asked for, so many that the short codes suggest are compared exactly."""
TRIAL_WORDS = 500
WANTED_RECALL = 0.985
QUERIES_AT_ONCE = 20_000


def approximate_top_k_by_csls(
    x: Tensor, y: Tensor, k: int, counted: tuple[int, int], progress: Progress = silent
) -> tuple[Neighbours, Tensor, Tensor]:
    """As `top_k_by_csls`, but it may miss neighbours, and takes r(x) from those that it found."""
    near_y = approximate_top_k(y, x[: counted[0]], NEIGHBOURHOOD, "Measuring hubness", progress)
    r_y = near_y.scores.mean(1)
    # One more coordinate carries the penalty into the dot product.
    mean = r_y.mean()
    queries, targets = pad(x, (0, 1), value=0.5), torch.cat([y, (mean - r_y)[:, None]], 1)
    scores, rows = approximate_top_k(queries, targets, k, "Translating", progress)
    scores -= mean / 2
    cosines = (scores + r_y[rows] / 2).topk(min(NEIGHBOURHOOD, rows.shape[1])).values
    return Neighbours(scores, rows), cosines.mean(1), r_y


def approximate_top_k(
    x: Tensor, y: Tensor, k: int, label: str = "", progress: Progress = silent
) -> Neighbours:
    """Search an inverted file of 4-bit product codes, as widely as a trial shows to be needed."""
    raise NotImplementedError
