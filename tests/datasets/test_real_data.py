"""Real vectors. These tests skip where the data or the model hub is absent."""

import json

import pytest
from conftest import precision

import biospere_lib as bs
from biospere_lib.core.maps import normalise
from biospere_lib.formats.hub import TABLE, plain_words, whole_words


@pytest.mark.slow
def test_english_finds_german(real_data):
    pair = bs.load_dataset("bert-en-de")
    alignment = bs.fit(pair.source, pair.target)
    both_ways = [precision(alignment, pair.gold("test", back), back) for back in (False, True)]
    assert sum(both_ways) / 2 > 69
    assert alignment.translate("water")["water"][0].word == "wasser"


@pytest.mark.parametrize(
    ("method", "least"), [("fast", 79), ("biospere", 79), ("adv-auto", 70), ("sinkhorn", 70)]
)
@pytest.mark.slow
def test_spanish_finds_english(real_data, method, least):
    pair = bs.load_dataset("word2vec-es-en")
    assert precision(bs.fit(pair.source, pair.target, method), pair.gold()) > least


@pytest.mark.slow
def test_the_demo_data_comes_from_the_hub(hub):
    pair = bs.load_dataset("bert-en-de")
    assert (pair.source.words[0], pair.source.vectors.shape) == ("the", (10_000, 300))
    assert {"der", "und", "für"} < set(pair.target.words[:30])
    assert len(pair.gold().known(pair.source, pair.target)) > 900


@pytest.mark.parametrize("model", ["distilbert/distilgpt2", "google-t5/t5-small"])
@pytest.mark.slow
def test_a_hub_table_gives_whole_words_by_frequency(hub, model):
    table = bs.load_embeddings(f"hf:{model}", 5000, language="en")
    assert table.words[0] == "the"
    vectors = normalise(table.vectors)
    nearest = (vectors @ vectors[table.row("dog")]).topk(3).indices
    assert "dogs" in table.select(nearest.tolist()).words


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word"), [("hi", "में"), ("bn", "এবং"), ("ta", "மற்றும்"), ("zh", "的")]
)
def test_a_hub_table_keeps_the_commonest_words_of_every_script(hub, language, word):
    table = bs.load_embeddings("hf:google-bert/bert-base-multilingual-cased", language=language)
    assert word in table.words[:30]


def test_marks_joiners_and_lone_ideographs_make_words():
    words = ["हिन्दी", "می\u200cخواهم", "水", "น้ำ", "b", "ि", "a1", "<s>"]
    vocabulary = [[f"▁{word}", 0] for word in words] + [["中国", 0], ["ing", 0]]
    found = plain_words(whole_words(json.dumps({"model": {"vocab": vocabulary}})))
    assert list(found) == [*words[:4], "中国"]


def test_the_input_table_is_found_under_each_of_its_names():
    assert TABLE.search("model.embeddings.tok_embeddings.weight")
    assert not TABLE.search("bert.embeddings.token_type_embeddings.weight")


def test_a_hub_table_needs_a_language():
    with pytest.raises(bs.InputError, match="--source-language"):
        bs.load_embeddings("hf:google-t5/t5-small")


@pytest.mark.parametrize(
    "vocabulary",
    [
        {"##er": 0, "für": 1},
        {"er": 0, "ĠfÃ¼r": 1},
        [["er", -1.0], ["▁für", -2.0]],
        {"er": 0, "für</w>": 1},
    ],
    ids=["WordPiece", "byte-level BPE", "SentencePiece", "marked at the end"],
)
def test_only_tokens_that_begin_a_word_are_kept(vocabulary):
    assert list(whole_words(json.dumps({"model": {"vocab": vocabulary}}))) == [("für", 1)]
