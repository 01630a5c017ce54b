"""`fit`, on the situations that people bring."""

import random
from dataclasses import replace

import pytest
import torch
from conftest import noise, precision, rotation

import biospere_lib as bs
from biospere_lib import fitting
from biospere_lib.core.draws import Draws
from biospere_lib.datasets.toy import toy_pair

SHORT = {"search.starts": 2}


def test_the_planted_map_is_recovered_both_ways(aligned, toy):
    assert precision(aligned, toy[2]) > 95
    assert precision(aligned, toy[2].reversed(), reverse=True) > 95
    assert aligned.report["aligned"] is True


@pytest.mark.slow
def test_a_seed_repeats_its_result_whatever_the_words_are_called(aligned, toy):
    renamed = [bs.Embeddings([f"w{-n}" for n in range(len(s))], s.vectors) for s in toy[:2]]
    again = bs.fit(*renamed, device="cpu")
    assert torch.equal(again.source.vectors, aligned.source.vectors)
    assert torch.equal(again.target.vectors, aligned.target.vectors)
    assert bs.fit(*renamed, seed=1).report["history"] != aligned.report["history"]


@pytest.mark.slow
def test_unequal_dimensions(toy):
    wide = bs.Embeddings(toy[0].words, toy[0].vectors @ rotation(96)[:32] + 0.02 * noise(1203, 96))
    assert precision(bs.fit(wide, toy[1]), toy[2]) > 90


@pytest.mark.slow
def test_a_dominant_direction_and_uneven_lengths(toy):
    source, target = (
        bs.Embeddings(s.words, (s.vectors + 8 * rotation(32, n)[0]) * noise(len(s), 1, n).exp())
        for n, s in enumerate(toy[:2])
    )
    assert precision(bs.fit(source, target), toy[2]) > 85


@pytest.mark.slow
def test_zero_vectors_take_no_part(toy, aligned):
    source = bs.Embeddings(["pad", *toy[0].words], torch.cat([torch.zeros(1, 32), toy[0].vectors]))
    found = bs.fit(source, toy[1], device="cpu")
    assert [pair[:2] for pair in found.dictionary()] == [pair[:2] for pair in aligned.dictionary()]
    assert found.source.words[0] == "pad"
    with pytest.raises(bs.InputError, match="zero vector"):
        found.translate("pad")


@pytest.mark.parametrize(
    ("sizes", "dimensions"), [((500, 500), 32), ((60, 40), 32), ((90, 90), 300)]
)
def test_small_vocabularies_are_aligned_or_refused(sizes, dimensions):
    source, target, gold = toy_pair(500, dimensions)
    source, target = source.head(sizes[0]), target.head(sizes[1])
    try:
        assert precision(bs.fit(source, target, settings={"search.starts": 12}), gold) > 40
    except bs.NotAlignedError as failure:
        attempt = failure.attempt
        assert precision(attempt, gold) < 40


def test_too_little_data_is_refused_with_the_reason(toy):
    with pytest.raises(bs.InputError, match="at least 30 words"):
        bs.fit(toy[0].head(12), toy[1])


@pytest.mark.slow
def test_shuffled_rows_are_aligned_or_name_row_order(toy):
    shuffled = toy[1].select(Draws(0, torch.device("cpu")).permutation(1101).tolist())
    try:
        outcome = precision(bs.fit(toy[0], shuffled, settings={"search.starts": 6}), toy[2]) > 80
    except bs.NotAlignedError as failure:
        outcome = "row order" in str(failure)
    assert outcome


@pytest.mark.parametrize("kind", ["noise", "other concepts", "shuffled dimensions"])
@pytest.mark.slow
def test_unrelated_spaces_raise_an_error_that_carries_the_attempt(toy, kind):
    vectors = {
        "noise": noise(1101, 32),
        "other concepts": toy_pair(1101, seed=5)[1].vectors,
        "shuffled dimensions": toy[1].vectors.gather(0, noise(1101, 32).argsort(0)),
    }[kind]
    with pytest.raises(bs.NotAlignedError, match="seed-dictionary") as failure:
        bs.fit(toy[0], bs.Embeddings(toy[1].words, vectors), settings=SHORT)
    attempt = failure.value.attempt
    assert attempt.report["aligned"] is False
    assert len(attempt.report["history"]["search"]) <= 2
    assert precision(attempt, toy[2]) < 5


@pytest.mark.slow
def test_starts_that_agree_on_a_wrong_answer_are_not_believed():
    """Gaussians of one steep spectrum: every start matches their axes, and no word is paired."""
    scales = torch.arange(1.0, 13) ** -1
    x, y = (bs.Embeddings(map(str, range(1500)), noise(1500, 12, n) * scales) for n in (1, 2))
    with pytest.raises(bs.NotAlignedError):
        bs.fit(x, y, settings=SHORT)


@pytest.mark.slow
def test_seeds_are_held_back_for_the_verdict_and_left_out_of_the_score(toy, monkeypatch):
    seeds, seen = bs.Dictionary(toy[2].known(*toy[:2])[:100]), []
    real = fitting.find_method("fast")

    def start(task):
        seen.append(len(task.seeds))
        return real.start(task)

    spying = replace(real, start=start)
    monkeypatch.setattr(fitting, "find_method", lambda _: spying)
    alignment = bs.fit(*toy[:2], seed_dictionary=seeds)
    assert seen == [80]
    assert alignment.report["verdict"]["evidence"]["held_back"] == 20
    result = bs.evaluate(alignment, toy[2])
    assert (result.seed_words, result.words) == (100, len(toy[2].known(*toy[:2])) - 100)
    assert result.csls.precision_at_1 > 95


@pytest.fixture(scope="module")
def weak():
    """So noisy that even a map from every pair translates about one word in ten."""
    source, target, gold = toy_pair(2500, noise=1.55)
    return source, target, gold.known(source, target)


@pytest.mark.slow
def test_more_right_seeds_never_turn_a_pass_into_a_refusal(weak):
    runs = [
        fitting.attempt(*weak[:2], seed_dictionary=bs.Dictionary(weak[2][:n]), settings=SHORT)
        for n in (40, 60, 100, 400, 1600)
    ]
    passes = [run.report["aligned"] for run in runs]
    assert passes == sorted(passes)
    assert passes[-3]
    evidence = runs[-1].report["verdict"]["evidence"]
    assert evidence["low"] < evidence["precision"] < 15
    low, high = bs.evaluate(runs[-1], bs.Dictionary(weak[2][1600:])).csls.interval
    assert max(low, evidence["low"]) < min(high, evidence["high"])  # both estimate one precision
    assert "95% interval" in runs[-1].report["verdict"]["reason"]


@pytest.mark.parametrize("seed", range(3))
def test_seeds_that_are_shuffled_among_frequent_words_are_no_better_than_chance(toy, seed):
    words, translations = zip(*toy[2].known(toy[0].head(300), toy[1]))
    wrong = bs.Dictionary(list(zip(words, random.Random(seed).sample(translations, len(words)))))
    with pytest.raises(bs.NotAlignedError, match="no better than chance"):
        bs.fit(*toy[:2], "procrustes", seed, seed_dictionary=wrong)


def test_wrong_seeds_fail_the_verdict(toy):
    wrong = bs.Dictionary(list(zip(toy[0].words[:400], toy[1].words[400:800], strict=True)))
    with pytest.raises(bs.NotAlignedError, match="held-back"):
        bs.fit(*toy[:2], seed_dictionary=wrong)


@pytest.mark.slow
def test_identical_starts_from_words_spelt_alike_and_scores_the_rest_apart(toy):
    alike = {b: a for a, b in toy[2].pairs[:60]}
    target = bs.Embeddings([alike.get(word, word) for word in toy[1].words], toy[1].vectors)
    gold = bs.Dictionary([(a, alike.get(b, b)) for a, b in toy[2].pairs])
    result = bs.evaluate(bs.fit(toy[0], target, identical=True), gold)
    assert result.words == len(gold.known(toy[0], target))
    assert result.unseeded.precision_at_1 > 95
    with pytest.raises(bs.InputError, match="spelt alike"):
        bs.fit(*toy[:2], identical=True)


@pytest.mark.slow
def test_a_fixed_target_is_the_same_for_every_source(toy, tmp_path):
    for n in (0, 1):
        source = bs.Embeddings(toy[0].words, toy[0].vectors @ rotation(32, n))
        alignment = bs.fit(source, toy[1], fixed_target=True)
        alignment.save(tmp_path / str(n))
        assert torch.equal(bs.load_embeddings(tmp_path / f"{n}/target.vec").vectors, toy[1].vectors)
        assert precision(bs.load_alignment(tmp_path / str(n)), toy[2]) > 95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "fats"}, "no method"),
        ({"preset": "slow"}, "no preset"),
        ({"settings": {"starts": 3}}, "did you mean search.starts"),
        ({"settings": {"search.starts": 0}}, "search.starts cannot be 0"),
        ({"device": "cuda:99"}, "is missing"),
        ({"device": "tpu"}, "no device"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options_are_named(toy, options, message):
    with pytest.raises(bs.InputError, match=message):
        bs.fit(*toy[:2], **options)


@pytest.mark.parametrize("dimensions", [3, 8, 16])
@pytest.mark.slow
def test_the_verdict_holds_in_very_few_dimensions(dimensions):
    source, target, gold = toy_pair(700, dimensions, noise=0.01, overlap=1)
    settings = {"search.starts": 3, "match.steps": 80}
    if dimensions > 3:
        assert precision(bs.fit(source, target, settings=settings), gold) > 95
    scales = torch.arange(1, dimensions + 1) ** -0.7
    x, y = (bs.Embeddings(source.words, noise(700, dimensions, n) * scales) for n in (1, 2))
    with pytest.raises(bs.NotAlignedError):
        bs.fit(x, y, settings=settings)
