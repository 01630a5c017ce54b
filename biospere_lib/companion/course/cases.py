"""The inputs that each exercise is tried on, with the right result and the usual wrong ones.

Students can read this file. So a right result is planted, or comes from the library's own code,
and is never computed as the solution computes it.
"""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from ... import alignment, evaluation
from ...core import maps, neighbours, statistics
from ...core.draws import Draws
from ...core.linalg import cross, polar, unit
from ...methods import soft_matching, verdict
from ...paper import align, correspond, cyclegan, generate, transform
from ...translation import noise

CASES = 4


class Case(NamedTuple):
    arguments: tuple[Any, ...]
    right: Any
    mistakes: Mapping[str, Any] = {}
    """The result of each usual mistake, by the hint for it."""


class Inputs(Draws):
    """Random inputs, whose sizes are drawn too."""

    case = 0
    """Which of an exercise's cases is being drawn."""

    def between(self, low: int, high: int) -> int:
        return low + int(self.integers(high - low + 1, 1))

    def clouds(self) -> tuple[Tensor, Tensor]:
        """Unequally many unit rows, of which the first ones are noisy twins."""
        n, d = self.between(30, 40), self.between(5, 8)
        y = self.normal(n + self.between(3, 9), d) * (0.5 + self.uniform(d))
        return unit(y[:n] + 0.5 * self.normal(n, d)), unit(y)

    def pairs(self) -> tuple[Tensor, Tensor]:
        x, y = self.clouds()
        return x, y[: len(x)] @ polar(self.normal(x.shape[1], x.shape[1]))


class Exercise(NamedTuple):
    function: str
    hint: str
    draw: Callable[[Inputs], Case]

    def cases(self, seed: int) -> list[Case]:
        inputs, cases = Inputs(seed, torch.device("cpu")), []
        for number in range(CASES):
            inputs.case = number
            cases.append(self.draw(inputs))
        return cases


EXERCISES: dict[str, Exercise] = {}


def exercise(number: str, hint: str) -> Callable[[Callable[[Inputs], Case]], None]:
    """The function that draws a case has the name of the one that the student writes."""
    return lambda draw: EXERCISES.update({number: Exercise(draw.__name__, hint, draw)})


@exercise("1.1", "Scale the rows, subtract the mean row, and scale the rows again.")
def normalise(inputs: Inputs) -> Case:
    raw = (inputs.clouds()[0] + 0.5) * 3
    raw *= 0.2 + inputs.uniform(len(raw), 1)
    mistakes = {
        "The rows are centred, but no longer of length one.": maps.normalisation(raw).steps[0](
            unit(raw)
        ),
        "Scale the rows before centring too, or long rows decide the mean.": unit(
            raw - raw.mean(0)
        ),
    }
    return Case((raw,), maps.normalise(raw), mistakes)


@exercise("1.2", "torch.linalg.svd returns Vᵀ, and not V.")
def procrustes(inputs: Inputs) -> Case:
    x, y = inputs.pairs()
    right = polar(cross(x, y))
    mistakes = {
        "This is the transpose, which maps the target to the source. Rows are words.": right.T,
        "This is least squares, which is not a rotation.": torch.linalg.lstsq(x, y).solution,
    }
    return Case((x, y), right, mistakes)


@exercise("1.3", "r(x) is a mean along a row, and r(y) along a column.")
def csls(inputs: Inputs) -> Case:
    (x, y), k = inputs.clouds(), inputs.between(2, 9)
    near_x, near_y = (found.scores.mean(1) for found in neighbours.top_k_both_ways(x, y, k))
    once = torch.addmm(-near_y, x, y.T) - near_x[:, None]
    right = torch.addmm(once, x, y.T)
    mistakes = {"The cosine counts twice.": once, "r(x) is missing.": right + near_x[:, None]}
    return Case((x @ y.T, k), right, mistakes)


@exercise("2.1", "Take the logarithms first, and then a mean for each of the two terms.")
def discriminator_loss(inputs: Inputs) -> Case:
    real, mapped = (0.05 + 0.9 * inputs.uniform(inputs.between(5, 20)) for _ in range(2))

    def loss(label: int) -> Tensor:
        sides = (real, label), (mapped, 1 - label)
        return torch.stack([binary_cross_entropy(p, 0 * p + goal) for p, goal in sides]).sum()

    mistakes = {"That is equation 1 itself. The loss is its negative.": -loss(1)}
    return Case((real, mapped), loss(1), mistakes | {"The labels are swapped.": loss(0)})


@exercise("2.2", "A source word goes through F and then G, and a target word through G and then F.")
def cycle_loss(inputs: Inputs) -> Case:
    x, y = inputs.pairs()
    f, g = inputs.normal(2, x.shape[1], x.shape[1]) / 3
    words = torch.stack([x, y])
    trips = words, words @ torch.stack([f @ g, g @ f])
    mistakes = {
        "Equation 2 has the norms, and not their squares.": cyclegan.cycle_loss(*trips),
        "The target's round trip is missing.": cyclegan.cycle_loss(words[:1], trips[1][:1], "norm"),
    }
    return Case((x, y, f, g), cyclegan.cycle_loss(*trips, "norm"), mistakes)


@exercise("2.3", "All three products are matrix products, and each update starts from the last.")
def orthogonalise(inputs: Inputs) -> Case:
    d, beta, steps = inputs.between(4, 7), 0.02 * inputs.between(3, 10), inputs.between(2, 4)
    path = [(polar(inputs.normal(d, d)) + 0.15 * inputs.normal(d, d))[None]]
    for _ in range(steps):
        path.append(cyclegan.orthogonalise(path[-1], beta))
    return Case((path[0][0], beta, steps), path[-1][0], {"That is only one update.": path[1][0]})


@exercise("3.1", "Keep source i only if the best source of its best target is i.")
def mutual_pairs(inputs: Inputs) -> Case:
    x, y = inputs.clouds()
    scores = x @ y.T
    found = neighbours.Matching(scores.max(1).indices, scores.max(0).indices, scores, 0)
    mistakes = {"Every source is kept. Its target must choose it back.": found.one_way}
    return Case((scores,), found.mutual, mistakes)


@exercise("3.2", "Take the power of the eigenvalues, and not of the matrix's entries.")
def whitening_matrix(inputs: Inputs) -> Case:
    rows = inputs.clouds()[0]
    right, undoing = correspond.whitening(cross(rows, rows))
    mistakes = {
        "The power is −1/2, and this is +1/2.": undoing,
        "The power is −1/2, and this is the inverse.": right @ right,
        "Do not divide XᵀX by the number of rows.": right * len(rows) ** 0.5,
    }
    return Case((rows,), right, mistakes)


@exercise("3.3", "Whiten each side with its own matrix before you multiply them.")
def shared_correlations(inputs: Inputs) -> Case:
    x, y = inputs.pairs()
    right = correspond.correspond(x, y, torch.arange(len(x)).repeat(2, 1).T).correlations
    return Case((x, y), right, {"The rows are not whitened.": torch.svd(cross(x, y)).S})


@exercise("4.1", "Work with logarithms: some of these inputs have 100 dimensions.")
def e_step(inputs: Inputs) -> Case:
    d, w = 4 if inputs.case else 100, 0.1 * inputs.between(1, 4)
    moved = inputs.normal(d, d) * (0.004 if d > 4 else 1)
    points, variance = (
        moved[:3].repeat(3, 1) + moved.std() * inputs.normal(9, d),
        float(moved.var()) * 4,
    )
    # The library returns only P times the centroids, so here those are the identity.
    posterior = partial(transform.expectation, torch.eye(d), moved, points, variance)
    mistakes = {
        "The uniform term is missing, so every row sums to one.": posterior(0).weighted_centroids
    }
    return Case((moved, points, variance, w), posterior(w).weighted_centroids, mistakes)


def _maximised(inputs: Inputs) -> tuple[Tensor, Tensor, Tensor, Tensor, float]:
    centroids, points = inputs.clouds()
    p = (4 * points @ centroids.T).softmax(1) * inputs.uniform(len(points), 1)
    posterior = transform.Posterior(p.sum(1), p.sum(0), p @ centroids, 0)
    motion, variance = transform.maximisation(centroids, points + 1, posterior, "affine")
    return centroids, points + 1, p, motion(centroids), variance


@exercise("4.2", "Centre each cloud on its own weighted mean. The rows of P are the points.")
def m_step(inputs: Inputs) -> Case:
    centroids, points, p, moved, _ = _maximised(inputs)
    unshifted = moved - torch.einsum("nm,nd->d", p, points) / p.sum()
    return Case((centroids, points, p), moved, {"Add the points' mean back at the end.": unshifted})


@exercise("4.3", "Weight each squared distance by its entry of P.")
def new_variance(inputs: Inputs) -> Case:
    _, points, p, moved, right = _maximised(inputs)
    mistakes = {
        "The variance is for one dimension, so divide by d.": right * points.shape[1],
        "Divide by the sum of P, which is less than N when there are outliers.": right
        * p.sum()
        / len(p),
    }
    return Case((moved, points, p), right, mistakes)


@exercise("5.1", "Choose each partner by CSLS, but average the cosines.")
def mean_cosine(inputs: Inputs) -> Case:
    x, y = inputs.clouds()
    found, nearest = neighbours.match((x, y)), neighbours.top_k_both_ways(x, y, 1)
    mistakes = {
        "That is one direction. Average it with the other.": (x * y[found.forward]).sum(1).mean(),
        "These partners are chosen by cosine.": sum(one.scores.mean() for one in nearest) / 2,
    }
    return Case((x, y), found.criterion, mistakes)


@exercise(
    "5.2", "Rounds count from 1. One fall is forgiven, and the round kept is the best so far."
)
def stop_and_keep(inputs: Inputs) -> Case:
    moves = [1, -1] * inputs.between(1, 3) + [-1, 3, 3, -1]
    values = (torch.tensor([40, *moves]) + 0.3 * inputs.uniform(len(moves) + 1)).cumsum(0) / 100
    stop = 1 + [generate.has_fallen(values[: n + 1].tolist(), 2) for n in range(len(values))].index(
        True
    )
    kept = 1 + int(values[:stop].argmax())
    mistakes = {
        "Rounds count from 1.": (stop - 1, kept - 1),
        "The loop never sees the rounds after its stop.": (stop, 1 + int(values.argmax())),
    }
    return Case((values.tolist(),), (stop, kept), mistakes)


@exercise("5.3", "Fit the rotation to the paired rows alone, and then rotate every row.")
def one_round(inputs: Inputs) -> Case:
    x, y = inputs.pairs()
    order = inputs.permutation(len(y))
    y, pairs = y[order], torch.stack([order[:12], torch.arange(12)], 1)
    found = correspond.induce(x, y, [maps.procrustes(x, y, pairs)])
    return Case((x, y, pairs), found.mutual, {"Keep only the mutual pairs.": found.one_way})


def _ranks(inputs: Inputs) -> tuple[list[int], evaluation.Scores]:
    ranks = [1, 5, 10, 11, *(1 + inputs.integers(14, inputs.between(15, 40))).tolist()]
    return ranks, evaluation.Scores.of([rank if rank <= 10 else float("inf") for rank in ranks])


@exercise("6.1", "A rank of exactly k counts as right.")
def precision_at(inputs: Inputs) -> Case:
    (ranks, scores), k = _ranks(inputs), (1, 5, 10)[inputs.case % 3]
    right = getattr(scores, f"precision_at_{k}")
    return Case((ranks, k), right, {"Give a percentage, and not a share.": right / 100})


@exercise("6.2", "Take each reciprocal first, and the mean afterwards.")
def mean_reciprocal_rank(inputs: Inputs) -> Case:
    ranks, scores = _ranks(inputs)
    mistakes = {
        "A rank beyond 10 counts as zero.": evaluation.Scores.of(ranks).mrr,
        "Give it out of 100.": scores.mrr / 100,
    }
    return Case((ranks,), scores.mrr, mistakes)


@exercise("6.3", "The interval is not centred on p: the term z²/2 pulls it towards a half.")
def wilson(inputs: Inputs) -> Case:
    right = inputs.between(3, 60)
    total = right + inputs.between(0, 12)
    ends = torch.tensor(statistics.wilson_interval(right, total))
    return Case((right, total), ends, {"Give percentages, and not shares.": ends / 100})


@exercise("7.1", "Subtract seed by seed first. The spread that counts is that of the differences.")
def paired_gain(inputs: Inputs) -> Case:
    count, gain, error = inputs.between(3, 8), inputs.between(1, 9) / 2, inputs.between(1, 9) / 10
    luck, before = inputs.normal(count), 50 + 10 * inputs.normal(count)
    luck = unit(luck - luck.mean()) * error * (count * (count - 1)) ** 0.5
    mistakes = {
        "Divide the standard deviation by the root of the number of seeds.": (
            gain,
            error * count**0.5,
        ),
        "The standard deviation of a sample divides by n − 1.": (
            gain,
            error * (1 - 1 / count) ** 0.5,
        ),
    }
    return Case((before, before + gain + luck), (gain, error), mistakes)


@exercise("7.2", "Halfway is in the criterion's value, and not in time or in rank.")
def bad_checkpoint(inputs: Inputs) -> Case:
    criteria = (inputs.uniform(inputs.between(9, 20)) ** 3).tolist()
    history: Any = [SimpleNamespace(step=n, criterion=value) for n, value in enumerate(criteria)]
    return Case((criteria,), align.Run(0, 0, history).halfway.step)


@exercise("8.1", "Each sweep scales the rows and then the columns.")
def sinkhorn(inputs: Inputs) -> Case:
    eye = torch.eye(size := inputs.between(4, 9))
    kernel = (2 * inputs.normal(size, size)).exp()
    right, turned = (size * soft_matching.expected_cross(k, eye, eye) for k in (kernel, kernel.T))
    return Case((kernel, soft_matching.SINKHORN_SWEEPS), right, {"Scale the rows first.": turned.T})


@exercise("8.2", "Ranks count from 1, so the word in row j has rank j + 1.")
def neighbours_rank(inputs: Inputs) -> Case:
    x, k = inputs.clouds()[0], inputs.between(2, 6)
    logs = neighbours.top_k(x, x, k + 1).rows.log1p()
    return Case(
        (x, k), logs[:, 1:].mean(1), {"A word is not its own neighbour.": logs[:, :k].mean(1)}
    )


@exercise("9.1", "The rows are scaled to length one before the step, and again after it.")
def apply_step(inputs: Inputs) -> Case:
    raw = 3 * inputs.clouds()[0]
    step = maps.Affine(inputs.normal(raw.shape[1], 4), inputs.normal(4))
    mistakes = {"Scale the rows before the step too.": unit(step(raw))}
    return Case((raw, step.matrix, step.offset), maps.Chain((step,))(raw), mistakes)


@exercise("9.2", "The option of no translation is in the sum, and not in the result.")
def confidence(inputs: Inputs) -> Case:
    scores = 0.4 * inputs.uniform(inputs.between(3, 9), inputs.between(3, 9)) - 0.2
    mistakes = {"The option of no translation is missing.": (15 * scores).softmax(1)}
    return Case((scores,), alignment.confidence(scores), mistakes)


@exercise("10.1", "Look up each pair's source in `found`, and compare that with the pair's target.")
def share_regrown(inputs: Inputs) -> Case:
    found, hints, lost = inputs.permutation(60), inputs.between(3, 9), inputs.between(2, 15)
    sources = inputs.permutation(60)[:40]
    pairs = torch.stack([sources, found[sources]], 1)
    pairs[-lost:, 1] = pairs[-lost:, 1].roll(1)
    mistakes = {"The hints were given to the search, so they must not count.": 1 - lost / 40}
    return Case((pairs, hints, found), 1 - lost / (40 - hints), mistakes)


@exercise("10.2", "Search both languages at once, and pass over the word itself.")
def closeness(inputs: Inputs) -> Case:
    x, y = inputs.clouds()
    mistakes = {"Every word is nearest to itself, so leave the diagonal out.": 0.0}
    return Case((x, y[: len(x)]), verdict.closeness(x, y, maps.Space()), mistakes)


@exercise("11.1", "The norm is Frobenius's, over all the entries.")
def agreement(inputs: Inputs) -> Case:
    x, y = inputs.clouds()
    p = (3 * x @ y.T).softmax(1)
    right = torch.einsum("ij,ik,kl,jl", p, x @ x.T, p, y @ y.T)
    return Case((x, y, p), right, {"Square the norm.": right.sqrt()})


@exercise("11.2", "Each row is multiplied by the weight of its own word.")
def sentence_vector(inputs: Inputs) -> Case:
    vectors = inputs.clouds()[0]
    weights, rows = 1 + 3 * inputs.uniform(len(vectors)), inputs.permutation(len(vectors))[:5]
    counts = torch.zeros(len(vectors)).index_fill(0, rows, 1)
    right = unit(counts * weights @ vectors)
    counts[rows[0]] = 2
    mistakes = {"A word that is repeated counts once.": unit(counts * weights @ vectors)}
    return Case((vectors, weights, [*rows.tolist(), int(rows[0])]), right, mistakes)


@exercise("12.1", "Sort the tokens by their keys, and return the tokens.")
def local_shuffle(inputs: Inputs) -> Case:
    tokens, seed = inputs.permutation(50)[: inputs.between(10, 16)].tolist(), inputs.seed()
    again = Random(seed)
    return Case((tokens, [again.random() for _ in tokens]), noise.shuffled(tokens, Random(seed)))


@exercise("12.2", "A sentence of m tokens has m − n + 1 runs of n.")
def ngram_precision(inputs: Inputs) -> Case:
    from sacrebleu import sentence_bleu

    n, reference = 1 + inputs.case % 3, inputs.integers(6, 12).tolist()
    output = reference[:5] * 3 + inputs.integers(6, 3).tolist()
    texts = [" ".join(map(str, tokens)) for tokens in (output, reference)]
    once, always = (sentence_bleu(texts[0], [" x ".join(texts[1:] * k)]) for k in (1, 20))
    right, unclipped = (100 * one.counts[n - 1] / one.totals[n - 1] for one in (once, always))
    mistakes = {"A run may count only as often as the reference has it.": unclipped}
    return Case((output, reference, n), right, mistakes)
