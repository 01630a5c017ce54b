"""Grow a soft dictionary from its most confident and frequent pairs outwards.

A map has so many parameters that it learns a wrong pair by heart, and then finds it again. So a
pair weighs only as much as it is believed. Comparing all words with all words is dear, so each
comparison leaves shortlists, and several fits are made from those alone.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag, pad

from ...core.linalg import cross, identity
from ...core.maps import Affine, Chain, Space
from ...core.neighbours import NEIGHBOURHOOD, top_k_both_ways
from ...core.progress import Progress, counted, silent
from ...core.settings import Settings, setting
from ...paper.correspond import reweighted
from ...paper.generate import left_open
from .rarity import with_rarity

SHARPNESS = 11, 30
DIMENSIONS = 112, 200
"""In the first fit and in the last. The result has all the dimensions."""
RECIPROCITY, SOFTENING = 0.4, 0.75
"""Powers of the partner's belief in a pair, and of the product with the word's own."""
NEGLIGIBLE = 0.02
REWEIGHT = 0.7
RESTORED = 0.25
"""Correspond undoes all of its whitening, with a power of 0.5. Half of it retrieves better."""
SHRINKAGE = 1.5
"""Whitening is damped by this many pairs for each dimension."""
CACHED_WORDS = 256
SEED_WEIGHT = 2
"""The weight of a pair that both of its words are sure of."""


class GrowSettings(Settings):
    rounds: int = setting(3, "Comparisons of all words with all; 0 skips them", ge=0)
    fits: int = setting(4, "Fits on the shortlists of each comparison", ge=1)
    first_words: int = setting(3500, "Most frequent words in the first round", ge=10)
    last_words: int = setting(25_000, "And in the last", ge=10)
    first_share: float = setting(0.06, "Share of words believed at first", gt=0, le=1)
    last_share: float = setting(0.7, "And in the last fit", gt=0, le=1)


class SoftDictionary(NamedTuple):
    pairs: Tensor
    weights: Tensor


class Growth(NamedTuple):
    space: Space
    history: tuple[dict[str, float], ...]
    """The words and the total weight of the pairs, in each round."""


def grow(
    x: Tensor,
    y: Tensor,
    space: Space,
    settings: GrowSettings = GrowSettings(),
    seeds: Tensor | None = None,
    progress: Progress = silent,
) -> Growth:
    """Alternate weighing and fitting while the vocabulary and the share believed both widen."""
    last_words = min(settings.last_words, max(len(x), len(y)))
    sizes = min(settings.first_words, last_words), last_words
    shares, total = (settings.first_share, settings.last_share), settings.rounds * settings.fits
    history = []
    lists: tuple[Tensor, ...]
    cosines: tuple[Tensor, ...]
    for number in counted("Grow", settings.rounds, progress):
        words, lists = round(_between(sizes, number, settings.rounds)), ()
        for step in range((number - 1) * settings.fits + 1, number * settings.fits + 1):
            u, v = space(x[:words], y[:words])
            if lists:
                cosines = _listed_cosines(u, v, lists[0]), _listed_cosines(v, u, lists[1])
            else:
                cosines, lists = zip(*top_k_both_ways(u, v, NEIGHBOURHOOD))
            share, sharpness = (_between(ends, step, total) for ends in (shares, SHARPNESS))
            believed = _with_seeds(weigh(cosines, lists, share, sharpness), seeds)
            kept = round(_between(DIMENSIONS, step + 1, total)) if step < total else None
            space = fit_weighted(x, y, believed, kept)
        history.append({"words": words, "pairs": float(believed.weights.sum() / 2)})
    return Growth(with_rarity(x, y, space, last_words) if history else space, tuple(history))


def _between(ends: tuple[float, float], step: int, steps: int) -> float:
    """Step 1 is at the first end, unless it is the only one, and the rest rise by one ratio."""
    return ends[0] * (ends[1] / ends[0]) ** ((step - 1) / (steps - 1) if steps > 1 else 1)


def _listed_cosines(u: Tensor, v: Tensor, lists: Tensor) -> Tensor:
    size = CACHED_WORDS if u.is_cpu else len(u)
    blocks = zip(u.split(size), lists.split(size))
    return torch.cat([embedding(rows, v) @ own[:, :, None] for own, rows in blocks])[:, :, 0]


def weigh(
    cosines: tuple[Tensor, ...], lists: tuple[Tensor, ...], share: float, sharpness: float
) -> SoftDictionary:
    """Each word shares its belief among its shortlist and "none", by a softmax of CSLS.

    "None" gets the score that only `share` of all words can beat. Both arguments hold the
    source's shortlists and then the target's, so a mutual pair appears twice.
    """
    r = [one.mean(1) for one in cosines]
    scores = [2 * cosines[s] - r[s][:, None] - r[1 - s][lists[s]] for s in (0, 1)]
    none = torch.cat([one.amax(1) for one in scores]).quantile(1 - share)
    logits = [sharpness * (one - none) for one in scores]
    totals = [pad(one, (0, 1)).logsumexp(1) for one in logits]
    pairs, weights = [], []
    for s in (0, 1):
        own, partners = logits[s] - totals[s][:, None], logits[s] - totals[1 - s][lists[s]]
        belief = (SOFTENING * (own + RECIPROCITY * partners.clamp_max(0))).exp()
        words, places = (belief > NEGLIGIBLE).nonzero().unbind(1)
        pairs.append(torch.stack([words, lists[s][words, places]], 1).roll(s, 1))
        weights.append(belief[words, places])
    return SoftDictionary(torch.cat(pairs), torch.cat(weights))


def _with_seeds(believed: SoftDictionary, seeds: Tensor | None) -> SoftDictionary:
    if seeds is None:
        return believed
    pairs, weights = believed
    is_open = left_open(pairs, seeds)
    sure = weights.new_full((len(seeds),), SEED_WEIGHT)
    return SoftDictionary(torch.cat([seeds, pairs[is_open]]), torch.cat([sure, weights[is_open]]))


def fit_weighted(
    x: Tensor,
    y: Tensor,
    believed: SoftDictionary,
    dimensions: int | None = None,
) -> Space:
    """Correspond on weighted pairs about their means, keeping its best supported `dimensions`."""
    pairs, weights = believed
    weights, count = weights / weights.sum(), weights.sum() / 2
    means, scatters = [], []
    for side, rows in zip((x, y), pairs.T):
        words, places = rows.unique(return_inverse=True)
        roots = weights.new_zeros(len(words)).index_add_(0, places, weights).sqrt()
        paired = side.index_select(0, words).mul_(roots[:, None])
        means.append(roots @ paired)
        scatter = cross(paired, paired) - torch.outer(means[-1], means[-1])
        scatters.append(scatter + SHRINKAGE * scatter.trace() / count * identity(side))
    sources, order = pairs[:, 0].sort(stable=True)
    words, counts = sources.unique_consecutive(return_counts=True)
    partners = embedding_bag(
        pairs[order, 1], y, counts.cumsum(0) - counts, mode="sum", per_sample_weights=weights[order]
    )
    covariance = cross(x.index_select(0, words), partners) - torch.outer(*means)
    space = reweighted(covariance, scatters[0], scatters[1], REWEIGHT, RESTORED).space
    matrices = (
        chain.steps[0].linear_part(x)[:, :dimensions] for chain in (space.source, space.target)
    )
    return Space(*(Chain((Affine(m, -mean @ m),)) for m, mean in zip(matrices, means)))
