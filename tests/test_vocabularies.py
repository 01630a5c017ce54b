"""Vocabularies as real models have them, and the user's own pairs."""

import csv

import polars
import pytest
import torch
from conftest import dense_csls, noise, precision

import biospere_lib as bs
from biospere_lib import alignment as module
from biospere_lib.core import retrieval
from biospere_lib.core.embeddings import COPY
from biospere_lib.core.maps import Space


def cased(side):
    """Each word in capitals, and then each again in lower case with a poorer vector."""
    rare = side.vectors + 0.3 * side.vectors.std() * noise(*side.vectors.shape, 9)
    return bs.Embeddings(
        [*map(str.upper, side.words), *side.words], torch.cat([side.vectors, rare])
    )


def tied(side):
    """Each vector is shared with a rarer word, as in a pruned table."""
    words = [word + ending for word in side.words for ending in ("", "x")]
    return bs.Embeddings(words, side.vectors.repeat_interleave(2, 0))


def test_a_row_is_a_word_another_form_of_one_or_a_copy():
    words = ["Haus", "Kätzin", "heim", "haus", "ka\u0308tzin", "İzmir", "izmir"]
    side = bs.Embeddings(words, noise(6, 3)[[0, 1, 0, 2, 3, 4, 5]])
    assert side.word_rows.tolist() == [0, 1, COPY, 0, 1, 5, 5]


@pytest.mark.parametrize("change", [cased, tied])
def test_other_forms_and_copies_change_neither_the_fit_nor_the_score(
    toy, aligned, change, tmp_path
):
    bs.fit(*map(change, toy[:2]), device="cpu").save(tmp_path)
    found = bs.load_alignment(tmp_path, "cpu")
    assert torch.equal(found.map(toy[0].vectors), aligned.map(toy[0].vectors))
    for reverse, gold in enumerate((toy[2], toy[2].reversed())):
        clean = precision(aligned, gold, reverse)
        assert precision(found, gold, reverse) == pytest.approx(clean, abs=1)
    pairs = [
        (a.lower(), b.lower()) for a, b in bs.load_dictionary(tmp_path / "dictionary.tsv").pairs
    ]
    assert len(pairs) == len(dict(pairs))
    assert len(set(pairs) ^ {pair[:2] for pair in aligned.dictionary()}) < 0.1 * len(pairs)
    assert len(bs.load_embeddings(tmp_path / "target.vec")) == 2 * len(toy[1])


@pytest.mark.slow
@pytest.mark.parametrize("change", [cased, tied])
def test_a_real_pair_scores_alike_when_it_is_cased_or_tied(real_data, change):
    pair = bs.load_dataset("word2vec-es-en")
    clean = precision(bs.fit(pair.source, pair.target), pair.gold())
    found = bs.fit(change(pair.source), change(pair.target))
    assert precision(found, pair.gold()) == pytest.approx(clean, abs=1)


def test_lower_case_seeds_pass_the_verdict_on_cased_vectors(toy):
    seeds = bs.Dictionary(toy[2].known(*toy[:2])[:200])
    found = bs.fit(*map(cased, toy[:2]), seed_dictionary=seeds)
    assert found.report["verdict"]["evidence"]["right"] >= 38
    assert bs.evaluate(found, toy[2]).seed_words == 200


@pytest.mark.parametrize("sample", [25_000, 40])
def test_each_word_is_listed_once_in_its_best_form_and_a_copy_never(monkeypatch, sample):
    monkeypatch.setattr(retrieval, "SAMPLE", sample)
    source = bs.Embeddings([f"s{n}" for n in range(90)], noise(90, 5))
    forms = [f"{form}{n}" for form in ("ab", "Ab", "AB") for n in range(100)]
    target = bs.Embeddings(forms, noise(100, 5, 1).repeat(3, 1) + 0.05 * noise(300, 5, 2))
    alignment = bs.Alignment.of(Space(), source, tied(target))
    x, y = (torch.nn.functional.normalize(side.vectors) for side in (source, target))
    r_x, r_y = (x @ y[:100].T).topk(10).values.mean(1), (y @ x.T).topk(10).values.mean(1)
    best, form = (2 * x[7] @ y.T - r_x[7] - r_y).view(3, 100).max(0)
    found = alignment.translate("s7", 30)["s7"]
    assert [one.word for one in found] == [forms[100 * form[n] + n] for n in best.topk(30).indices]
    assert [one.score for one in found] == pytest.approx(best.topk(30).values.tolist(), abs=1e-5)
    assert len(alignment.translate("s7", 999)["s7"]) == 100
    back = alignment.translate(["ab3", "ab3x"], reverse=True)
    assert back["ab3"] == [pytest.approx(one, abs=1e-5) for one in back["ab3x"]]


def test_case_still_tells_two_meanings_apart():
    sides = (bs.Embeddings(w.split(), torch.eye(3)) for w in ("Turkey turkey x", "Türkei Pute y"))
    alignment = bs.Alignment.of(Space(), *sides)
    found = alignment.translate(["Turkey", "turkey"], 1)
    assert [best.word for (best,) in found.values()] == ["Türkei", "Pute"]
    assert precision(alignment, bs.Dictionary([("Turkey", "Türkei"), ("turkey", "Pute")])) == 100


def test_the_dictionarys_limit_counts_words_and_not_rows(aligned, monkeypatch):
    monkeypatch.setattr(module, "DICTIONARY_WORDS", 300)
    clean = bs.Alignment.of(Space(), aligned.source, aligned.target).dictionary()
    found = bs.Alignment.of(Space(), tied(aligned.source), tied(aligned.target)).dictionary()
    assert [pair[:2] for pair in found] == [pair[:2] for pair in clean]
    assert len(clean) > 100


def test_the_users_pairs_come_first_and_are_in_the_dictionary(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "DICTIONARY_WORDS", 500)
    right = toy[2].known(*toy[:2])[:88]
    # The vectors know nothing of these: a second sense, and a pair of rare words.
    own = [(right[0][0], toy[1].words[-1]), (toy[0].words[-1], toy[1].words[-2])]
    with pytest.warns(bs.InputWarning, match="1 pairs with an unknown word"):
        fitted = bs.fit(*toy[:2], seed_dictionary=bs.Dictionary([*right, *own, ("no", "vector")]))
    fitted.save(tmp_path)
    loaded = bs.load_alignment(tmp_path, "cpu")
    for a, b in [*right[1:], own[1]]:
        assert loaded.translate(a.upper(), 1)[a.upper()][0][::2] == (b, 1)
        assert loaded.translate(b, 1, reverse=True)[b][0].word == a
    (found,) = loaded.translate(own[0][0], 9).values()
    assert [one.word for one in found[:2]] == [right[0][1], own[0][1]]
    assert len({one.word for one in found}) == 9
    dense = dense_csls(loaded.source.vectors, loaded.target.vectors)
    assert found[1].score == pytest.approx(float(dense[toy[0].row(own[0][0]), -1]), abs=1e-5)
    exported = bs.load_dictionary(tmp_path / "dictionary.tsv").pairs
    assert {pair for pair in exported if pair[0] in dict(right + own)} == {*right, *own}
    assert not {one.word for one in bs.evaluate(loaded, toy[2]).answers} & dict(right).keys()


def test_words_spelt_alike_are_only_a_start_and_not_the_users_pairs():
    sides = (bs.Embeddings(words.split(), torch.eye(3)) for words in ("gift a b", "x gift y"))
    alignment = bs.Alignment.of(Space(), *sides, seeds=[("gift", "gift")], identical=True)
    assert alignment.translate("gift")["gift"][0].word == "x"


def test_every_reader_gets_every_row_of_the_dictionary(tmp_path):
    words = ["a", '"', "b", '"c', "=1+1", "<script>", "new york", 'd"']
    bs.Alignment.of(Space(), *[bs.Embeddings(words, torch.eye(8))] * 2).save(tmp_path)
    with (tmp_path / "dictionary.tsv").open(encoding="utf-8", newline="") as file:
        assert [row[1] for row in csv.reader(file, delimiter="\t")] == words
    assert (
        polars.read_csv(tmp_path / "dictionary.tsv", separator="\t", has_header=False)[
            :, 1
        ].to_list()
        == words
    )
    assert bs.load_dictionary(tmp_path / "dictionary.tsv").pairs == list(zip(words, words))


def test_swapped_columns_show_even_if_each_vocabulary_holds_the_others_words(toy):
    def with_foreign_words(own, other):
        return bs.Embeddings(own.words + other.words[:300], noise(len(own) + 300, 4))

    sides = with_foreign_words(*toy[:2]), with_foreign_words(toy[1], toy[0])
    gold = bs.Dictionary(toy[2].known(toy[0].head(300), toy[1].head(300)))
    gold.check(*sides)
    with pytest.raises(bs.InputError, match="swapped"):
        gold.reversed().check(*sides)
