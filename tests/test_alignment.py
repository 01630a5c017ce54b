"""The fitted result: translating, mapping and scoring."""

from dataclasses import replace
from itertools import permutations

import pytest
import torch
from conftest import dense_csls, noise

import biospere_lib as bs
from biospere_lib import alignment as module
from biospere_lib.core.draws import Draws
from biospere_lib.core.maps import Space, procrustes
from biospere_lib.core.statistics import permutation_test, wilson_interval
from biospere_lib.datasets.toy import toy_pair


def rough():
    """An alignment that is right about half the time."""
    source, target, gold = toy_pair(700, noise=0.9)
    space = procrustes(source.vectors, target.vectors, gold.rows(source, target))
    return bs.Alignment.of(space, source, target), gold


@pytest.mark.parametrize("reverse", [False, True])
def test_translations_are_ranked_by_dense_csls(aligned, reverse):
    source, target = aligned.sides(reverse)
    best = dense_csls(source.vectors, target.vectors)[7].topk(30)
    (found,) = aligned.translate([source.words[7]], k=30, reverse=reverse).values()
    assert [one.word for one in found] == [target.words[row] for row in best.indices]
    assert [one.score for one in found] == pytest.approx(best.values.tolist(), abs=1e-5)


def test_the_dictionary_holds_the_mutual_pairs_of_the_frequent_words(aligned, monkeypatch):
    monkeypatch.setattr(module, "DICTIONARY_WORDS", 500)
    dense = dense_csls(aligned.source.vectors[:500], aligned.target.vectors[:500])
    mutual = [(i, j) for i, j in enumerate(dense.argmax(1)) if dense[:, j].argmax() == i]
    expected = [(aligned.source.words[i], aligned.target.words[j]) for i, j in mutual]
    assert [pair[:2] for pair in aligned.dictionary()] == expected


def test_confident_pairs_are_right_more_often():
    alignment, gold = rough()
    ranked = sorted(alignment.dictionary(), key=lambda pair: -pair.confidence)
    right = [pair[:2] in set(gold.pairs) for pair in ranked]
    assert sum(right[:50]) >= 45
    assert sum(right[-50:]) <= 30
    assert 0 < ranked[-1].confidence < ranked[0].confidence <= 1


def test_spelling_breaks_a_near_tie():
    vectors = noise(40, 8)
    target = torch.cat([vectors[:1], vectors[:1] + 0.1, vectors[1:]])
    names = [f"{n}" for n in range(39)]
    sides = (
        bs.Embeddings(["Hotel", *names], vectors),
        bs.Embeddings(["inn", "hôtel", *names], target),
    )
    plain = bs.Alignment.of(Space(), *sides)
    assert plain.translate("hotel")["hotel"][0].word == "inn"
    assert replace(plain, spelling=True).translate("hotel")["hotel"][0].word == "hôtel"


def test_an_unknown_word_suggests_near_spellings(aligned):
    with pytest.raises(bs.InputError, match=r"did you mean .*'s100'"):
        aligned.translate(["s100x"])


def test_vectors_of_the_wrong_width_are_refused(aligned):
    with pytest.raises(bs.InputError, match="32 dimensions"):
        aligned.map([1.0, 2.0])


def test_scores_equal_a_dense_computation():
    alignment, gold = rough()
    source, target = alignment.sides()
    pairs = gold.rows(source, target)
    result = bs.evaluate(alignment, gold)
    cosines = source.vectors @ target.vectors.T
    for ours, dense in (
        (result.csls, dense_csls(source.vectors, target.vectors)),
        (result.cosine, cosines),
    ):
        ranks = 1 + (dense[pairs[:, 0]] > dense[pairs[:, 0], pairs[:, 1], None]).sum(1)
        expected = [100 * float((ranks <= k).float().mean()) for k in (1, 5, 10)]
        found = [ours.precision_at_1, ours.precision_at_5, ours.precision_at_10]
        assert found == pytest.approx(expected, abs=1e-3)
        assert ours.mrr == pytest.approx(100 * float(((ranks <= 10) / ranks).mean()), abs=1e-3)
    assert 20 < result.csls.precision_at_1 < 90


def test_any_gold_translation_counts_and_unknown_words_lower_the_coverage():
    sides = (
        bs.Embeddings(words.split(), torch.eye(3)) for words in ("Dog cat york", "Hund Kätzin x")
    )
    alignment = bs.Alignment.of(Space(), *sides)
    pairs = [
        ("dog", "x"),
        ("dog", "hund"),
        ("cat", "ka\u0308tzin"),
        ("york", "new york"),
        ("owl", "x"),
    ]
    result = bs.evaluate(alignment, bs.Dictionary(pairs))
    assert (result.words, result.coverage, result.csls.precision_at_1) == (2, 50, 100)
    assert (result.answers[0].word, result.answers[0].translation) == ("Dog", "Hund")


def test_exact_spelling_wins_over_folded():
    words = bs.Embeddings(["Turkey", "turkey", "É"], torch.eye(3))
    assert [words.find(word) for word in ("turkey", "TURKEY", "e\u0301", "x")] == [1, 0, 2, None]


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    expected = binomtest(566, 828).proportion_ci(method="wilson")
    assert wilson_interval(566, 828) == pytest.approx((100 * expected.low, 100 * expected.high))


def test_the_permutation_test_agrees_with_trying_every_pairing():
    scores = noise(5, 5) + 0.5 * torch.eye(5)
    sums = torch.stack(
        [scores[range(5), order].sum() for order in map(list, permutations(range(5)))]
    )
    exact = float((sums >= sums[0]).float().mean())
    assert permutation_test([scores], Draws(0, scores.device)) == pytest.approx(exact, abs=0.02)
    assert 0.02 < exact < 0.98


def test_a_swapped_or_foreign_dictionary_is_refused(aligned, toy):
    with pytest.raises(bs.InputError, match="swapped"):
        bs.evaluate(aligned, toy[2].reversed())
    with pytest.raises(bs.InputError, match="None of the 1 pairs"):
        bs.evaluate(aligned, bs.Dictionary([("dog", "Hund")]))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("sample", [25_000, 300])
def test_a_words_vector_is_translated_as_the_word_is(toy, aligned, monkeypatch, reverse, sample):
    monkeypatch.setattr("biospere_lib.core.retrieval.SAMPLE", sample)
    fresh, side = bs.Alignment.of(aligned.space, *toy[:2]), toy[reverse].head(200)
    by_vector = fresh.translate_vectors(side.vectors.numpy(), 3, reverse)
    for found, wanted in zip(
        by_vector, aligned.translate(side.words, 3, reverse).values(), strict=True
    ):
        assert [one.word for one in found] == [one.word for one in wanted]
        assert found[0][1:] == pytest.approx(wanted[0][1:], abs=1e-3)
    with pytest.raises(bs.InputError, match="zero vector"):
        fresh.translate_vectors([0] * 32)
