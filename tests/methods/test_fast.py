"""The stages that are ours, on planted answers."""

import random

import pytest
import torch
from conftest import cloud, dense_csls, diagonal, noise, precision, rotation, share_found

import biospere_lib as bs
from biospere_lib.core.linalg import unit
from biospere_lib.core.maps import Space, normalise, procrustes, projection
from biospere_lib.core.neighbours import top_k_both_ways
from biospere_lib.core.spelling import look_alikes
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.fitting import attempt
from biospere_lib.methods.fast.grow import SoftDictionary, fit_weighted, grow, weigh
from biospere_lib.methods.fast.profiles import profile_pairs
from biospere_lib.methods.fast.rarity import with_rarity
from biospere_lib.methods.fast.search import SearchSettings, search
from biospere_lib.methods.fast.tune import Adam, tune
from biospere_lib.methods.fast.widen import WidenSettings, widen
from biospere_lib.methods.signatures import signatures
from biospere_lib.methods.soft_matching import MatchSettings, expected_cross, soft_match
from biospere_lib.methods.verdict import scrambled


def test_sinkhorn_leaves_a_permutation_as_it_is():
    x, y = noise(9, 3), noise(9, 4, 1)
    kernel = torch.diag(torch.arange(1.0, 10)).roll(2, 1)
    torch.testing.assert_close(expected_cross(kernel, x, y), x.T @ y.roll(-2, 0) / 9)


def test_soft_matching_finds_a_rotation_from_nothing_and_leaves_its_inputs_alone(twins):
    before, state = [side.clone() for side in twins], torch.get_rng_state()
    assert share_found(*twins, [soft_match(*twins, pairs=profile_pairs(*twins)).space]) > 0.9
    assert all(map(torch.equal, before, twins))
    assert torch.equal(state, torch.get_rng_state())


def test_growing_improves_a_rough_start(twins):
    start = procrustes(*twins, diagonal(14))
    assert share_found(*twins, [start]) < 0.9
    assert share_found(*twins, [grow(*twins, start).space]) > 0.99


def test_sinkhorn_gives_each_word_its_mass():
    masses = torch.tensor([0.5, 1, 1.5]), torch.tensor([2, 0.7, 0.3])
    plan = 3 * expected_cross(1 + noise(3, 3).abs(), torch.eye(3), torch.eye(3), masses)
    torch.testing.assert_close((plan.sum(1), plan.sum(0)), masses, atol=1e-3, rtol=0)


def test_signatures_ignore_rotation_and_agree_across_languages(toy):
    x, y = toy[0].vectors, toy[1].vectors
    ours, turned, theirs = map(signatures, (x, x @ rotation(32), y))
    assert (ours.traits - turned.traits).abs().mean() < 0.02
    i, j = toy[2].rows(*toy[:2]).T
    assert torch.stack([ours.crowding[i], theirs.crowding[j]]).corrcoef()[0, 1] > 0.5
    assert torch.stack([ours.traits[i, 2], theirs.traits[j, 2]]).corrcoef()[0, 1] > 0.5


def test_beliefs_equal_a_dense_softmax():
    x, y = cloud(10, 4), cloud(10, 4, 1)
    cosines, lists = zip(*top_k_both_ways(x, y, 10))
    found = weigh(cosines, lists, 0.5, 3)
    scores = dense_csls(x, y)
    odds = (3 * (scores - torch.cat([scores.amax(1), scores.amax(0)]).quantile(0.5))).exp()
    there, back = odds / (1 + odds.sum(1, keepdim=True)), odds / (1 + odds.sum(0))
    beliefs = [(a * b**0.4) ** 0.75 for a, b in ((there, back), (back, there))]
    summed = torch.zeros(10, 10).index_put_(tuple(found.pairs.T), found.weights, accumulate=True)
    torch.testing.assert_close(summed, sum(one * (one > 0.02) for one in beliefs))


def test_a_pair_of_double_weight_counts_as_two(twins):
    pairs, ones = diagonal(200), torch.ones(200)
    repeated = SoftDictionary(torch.cat([pairs, pairs[:80]]), torch.ones(280))
    doubled = SoftDictionary(pairs, ones + (torch.arange(200) < 80))
    (a, b), (c, d), (e, f) = (
        fit_weighted(*twins, one)(*twins)
        for one in (repeated, doubled, SoftDictionary(pairs, ones))
    )
    torch.testing.assert_close(a @ b.T, c @ d.T, atol=1e-4, rtol=0)
    assert (a @ b.T - e @ f.T).abs().max() > 0.01


def test_a_long_tail_gets_an_axis_for_rarity_and_a_short_one_does_not():
    ranks = (torch.arange(2000) + 500).log()
    x = normalise(noise(2000, 200) + 8 * (ranks - ranks.mean())[:, None] * rotation(200)[0])
    space = Space.linear(torch.eye(200), torch.eye(200))
    mapped = with_rarity(x, x, space, 1000).target(x)
    assert torch.stack([mapped[:, -1], ranks]).corrcoef()[0, 1] > 0.85
    assert with_rarity(x, x, space, 2000) is space


@pytest.mark.slow
def test_the_search_gives_up_on_noise_but_not_on_words():
    x, other = (normalise(toy_pair(1000, seed=n)[0].vectors) for n in (0, 5))
    brief = SearchSettings(starts=4), MatchSettings(steps=10)
    for y, starts in ((cloud(1000, 32), 3), (scrambled(other), 3), (other, 4)):
        found = search(x, y, *brief)
        assert (len(found.history), found.featureless) == (starts, starts == 3)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["и", "президент", "собака", "Интернет"], [[1, 3], [3, 1]]),
        (["של", "כלב", "אינטרנט", "פרזידנט"], [[1, 2], [3, 3]]),
        (["的", "狗"], []),
    ],
)
def test_words_look_alike_across_scripts(words, expected):
    assert look_alikes(["the", "internet", "dog", "president"], words).tolist() == expected


@pytest.mark.slow
def test_spelling_starts_a_pair_that_geometry_cannot():
    """Noise with shuffled rows has no clusters and no order of frequency."""
    letters = random.Random(0)
    words = ["".join(letters.choices("abdeiklmnoprstu", k=9)) for _ in range(1500)]
    order, x = letters.sample(range(1500), 1500), noise(1500, 40)
    cyrillic = str.maketrans("abdeiklmnoprstu", "абдеиклмнопрсту")
    names = [word.translate(cyrillic) if n < 60 else str(n) for n, word in enumerate(words)]
    target = bs.Embeddings(names, x @ rotation(40) + 0.3 * noise(1500, 40, 1)).select(order)
    sides, brief = (bs.Embeddings(words, x), target), {"search.starts": 1}
    assert not attempt(*sides, settings=brief).report["aligned"]
    found = bs.fit(*sides, spelling=True, settings=brief)
    assert precision(found, bs.Dictionary(list(zip(words, names))[60:])) > 95


def test_tuning_lowers_its_loss():
    x = cloud(300, 16)
    tuned = tune(x, unit(x @ (torch.eye(16) + 0.2 * noise(16, 16, 1))))
    assert tuned.history[-1] < tuned.history[0] - 0.02


def test_our_adam_takes_the_steps_of_torchs():
    ours, theirs = noise(5, 4), noise(5, 4).requires_grad_()
    adam, reference = Adam([ours]), torch.optim.Adam([theirs], 0.01)
    for step in range(8):
        theirs.grad = noise(5, 4, step + 1)
        adam.step([theirs.grad], 0.01)
        reference.step()
    torch.testing.assert_close(ours, theirs.detach())


def test_widening_repairs_a_start_that_saw_few_dimensions(twins):
    narrow = Space(*(projection(side, 4) for side in twins))
    start = narrow + procrustes(*narrow(*twins), diagonal(1000))
    assert share_found(*twins, [start]) < 0.8
    assert share_found(*twins, [widen(*twins, start)]) > 0.99
    assert widen(*twins, start, WidenSettings(steps=0)) is start
