"""Ranking by CSLS through faiss indexes, which look only where a word's neighbours are likely to be."""

import math
from typing import Any

import faiss
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from .neighbours import NEIGHBOURHOOD, top_k
from .progress import Progress, counted, silent
from .shortlists import Neighbours

FEWEST_INDEXED = 10_000
"""Below this an index has too few words to train on, and saves nothing."""
RECHECKED = 5
"""For each neighbour asked for, so many that the short codes suggest are compared exactly."""
TRIAL_WORDS, TRIAL_DEPTH = 500, 5
HUBNESS_RECALL, RANKING_RECALL = 0.96, 0.985
"""What each search aims at. Errors in hubness reorder close candidates, so the whole finds less."""
LEVER = 0.3
"""The extra coordinate of a query. This keeps that of a target about as small."""
QUERIES_AT_ONCE = 20_000


def approximate_top_k_by_csls(
    x: Tensor, y: Tensor, k: int, distinct: tuple[int, int], progress: Progress = silent
) -> tuple[Neighbours, Tensor, Tensor]:
    """As `top_k_by_csls`, but it may miss neighbours, and takes r(x) from those that it found."""
    near_y = approximate_top_k(y, x[: distinct[0]], NEIGHBOURHOOD, HUBNESS_RECALL, progress)
    r_y = near_y.scores.mean(1)
    # One more coordinate carries the penalty into the dot product.
    mean = r_y.mean()
    queries, targets = (
        pad(x, (0, 1), value=LEVER),
        torch.cat([y, (mean - r_y)[:, None] / 2 / LEVER], 1),
    )
    scores, rows = approximate_top_k(queries, targets, k, RANKING_RECALL, progress)
    scores -= mean / 2
    cosines = (scores + r_y[rows] / 2).topk(min(NEIGHBOURHOOD, rows.shape[1])).values
    return Neighbours(scores, rows), cosines.mean(1), r_y


def approximate_top_k(
    x: Tensor, y: Tensor, k: int, recall: float, progress: Progress
) -> Neighbours:
    """`top_k` through an inverted file of 4-bit codes.

    It opens more cells until some trial queries find that share of their best few neighbours.
    """
    if len(y) < FEWEST_INDEXED:
        return top_k(x, y, k)
    # Each code stands for two coordinates, and faiss reads the codes in pairs.
    queries, keys = (pad(side, (0, -y.shape[1] % 4)).cpu().numpy() for side in (x, y))
    cells, width = 2 * math.isqrt(len(y)), keys.shape[1]
    # A random rotation evens out the coordinates, which faiss rounds on one scale.
    index: Any = faiss.index_factory(
        width, f"RR{width},IVF{cells},PQ{width // 2}x4fs,RFlat", faiss.METRIC_INNER_PRODUCT
    )
    inverted, index.k_factor = faiss.extract_index_ivf(index), RECHECKED
    inverted.cp.niter = 6
    index.train(keys[:: max(1, len(keys) // (50 * cells))])
    index.add(keys)
    step = max(1, len(x) // TRIAL_WORDS)
    wanted = top_k(x[::step], y, min(k, TRIAL_DEPTH)).rows.cpu().numpy()
    for inverted.nprobe in np.geomspace(cells / 25, cells, 14).round().astype(int).tolist():
        found = index.search(queries[::step], k)[1]
        if (found[:, :, None] == wanted[:, None]).any(1).mean() >= recall:
            break
    batches = np.array_split(queries, -(-len(x) // QUERIES_AT_ONCE))
    parts = [index.search(batches[n - 1], k) for n in counted("Searching", len(batches), progress)]
    scores, rows = (torch.from_numpy(np.concatenate(part)).to(x.device) for part in zip(*parts))
    # faiss pads a list with -1 where the cells that it opened held too few words.
    short = (rows < 0).any(1)
    scores[short], rows[short] = top_k(x[short], y, k)
    return Neighbours(scores, rows)
