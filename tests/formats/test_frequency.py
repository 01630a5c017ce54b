"""Vocabularies that are not in order of frequency."""

import random

import pytest
import torch
from conftest import noise
from wordfreq import top_n_list, word_frequency

import biospere_lib as bs
from biospere_lib.formats.word2vec import write_text

# Words of equal frequency have no order, so one of each is kept.
WORDS = list({word_frequency(w, "de"): w for w in top_n_list("de", 900) if w.isalpha()}.values())
TABLE = bs.Embeddings(WORDS, noise(len(WORDS), 4))
ORDERS = {
    "alphabetical": sorted,
    "backwards": lambda words: sorted(words, reverse=True),
    "as in a phone book": lambda words: sorted(words, key=lambda w: w.replace("ü", "ue")),
    "shuffled": lambda words: random.Random(0).sample(words, len(words)),
}


def saved_in(order, folder):
    write_text(TABLE.select(map(TABLE.row, ORDERS[order](WORDS))), folder / "v.vec", None)
    return folder / "v.vec"


@pytest.mark.parametrize("order", ORDERS)
def test_with_a_language_the_most_frequent_words_are_kept(order, tmp_path):
    loaded = bs.load_embeddings(saved_in(order, tmp_path), 50, language="de")
    assert loaded.words == WORDS[:50]
    assert torch.equal(loaded.vectors, TABLE.vectors[:50])


@pytest.mark.parametrize("order", list(ORDERS)[:3])
def test_without_one_an_alphabetical_file_is_never_cut(order, tmp_path):
    with pytest.raises(bs.InputError, match=r"alphabetical order.*--source-language"):
        bs.load_embeddings(saved_in(order, tmp_path), 50)
    assert len(bs.load_embeddings(tmp_path / "v.vec")) == len(WORDS)
    assert len(bs.load_embeddings(tmp_path / "v.vec", 10_000)) == len(WORDS)


def test_frequent_words_and_serial_numbers_are_not_taken_for_the_alphabet():
    for words in (
        WORDS,
        *([form.format(n) for n in range(len(WORDS))] for form in ("w{}", "item{:04}")),
    ):
        assert bs.load_embeddings(TABLE.vectors, 50, words=words).words == words[:50]


def test_the_forms_of_a_word_keep_a_files_order_only_if_that_is_of_frequency():
    def ranked(words):
        return bs.load_embeddings(noise(len(words), 3), words=words, language="de").words

    assert ranked(["und", "Haus", "haus", "zqx", "aqx"]) == ["und", "Haus", "haus", "zqx", "aqx"]
    assert ranked(["HAUS", "aqx", "haus", "und"]) == ["und", "haus", "HAUS", "aqx"]


def test_an_unknown_language_is_refused_before_reading():
    with pytest.raises(bs.InputError, match=r"one of .*de, "):
        bs.load_embeddings("absent.vec", language="german")
