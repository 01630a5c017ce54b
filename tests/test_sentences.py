import json
import math
import random
import unicodedata

import pytest
import torch
from conftest import command

import biospere_lib as bs
from biospere_lib.core.tokens import tokenise
from biospere_lib.datasets.corpora import disjoint_halves, multi30k
from biospere_lib.sentences import sentence_vectors


@pytest.fixture(scope="module")
def parallel(toy):
    draw, known = random.Random(0), toy[2].known(*toy[:2])
    sentences = [draw.sample(known, 6) for _ in range(200)]
    return [[" ".join(pair[side] for pair in one) + "." for one in sentences] for side in (0, 1)]


def test_raw_and_tokenised_text_come_out_alike():
    expected = ["the", "man", "'s", '"', "t-shirt", '"', "costs", "3.50", "&", "é", "."]
    assert tokenise('The man’s "T-shirt" costs 3.50 & e\u0301.') == expected
    assert tokenise("the man &apos;s &quot; t-shirt &quot; costs 3.50 &amp; é .") == expected


@pytest.mark.parametrize(
    "line",
    [
        "น้ำ ที่ ดื่ม",
        "ភាសា ខ្មែរ",
        "မြန်မာ စာ",
        "می\u200cخواهم کتاب\u200cها",
        "ශ්\u200dරී ලංකා",
        "हिन्दी தமிழ் বাংলা",
        "שָׁלוֹם צה״ל",
        "ẹ\u0300kọ\u0301 col·lecció",
        "𑄌𑄋𑄴𑄟𑄳𑄦 ພາສາ",
    ],
)
def test_words_stay_whole_in_every_script(line):
    assert tokenise(line) == unicodedata.normalize("NFC", line).split()


def test_invisible_marks_are_no_tokens():
    assert tokenise("\u200fhy\u00adphen น้ำ\u200bดื่ม पानी।") == ["hyphen", "น้ำ", "ดื่ม", "पानी", "।"]


def test_swapped_texts_are_refused(aligned, parallel):
    source, target = ([f"{line} s8 t8" for line in text] for text in parallel)
    for reverse in (False, True):
        with pytest.raises(bs.InputError, match="swapped"):
            bs.retrieve_sentences(aligned, target, source, reverse)


def test_a_sentence_is_the_idf_weighted_mean_of_its_distinct_words():
    words = bs.Embeddings(["rare", "common"], torch.eye(2))
    vectors = sentence_vectors(
        [["rare", "common", "common", "?"], ["?"], *[["common"]] * 998], words
    )
    torch.testing.assert_close(vectors[0], torch.tensor([3.0, 1]) / math.sqrt(10))
    assert not vectors[1].any()


def test_a_token_stands_for_the_commonest_form_of_its_word():
    words = bs.Embeddings(["Haus", "haus"], torch.eye(2))
    assert sentence_vectors([tokenise("Haus")], words).tolist() == [[1, 0]]


def test_sentences_find_their_translations_and_only_those(aligned, parallel):
    source, target = parallel
    assert bs.retrieve_sentences(aligned, source, target).csls.precision_at_1 > 95
    assert bs.retrieve_sentences(aligned, source, target, reverse=True).csls.precision_at_1 > 95
    assert bs.retrieve_sentences(aligned, source, target[::-1]).csls.precision_at_1 < 5
    with torch.device("meta"):  # no tensor is made away from the alignment's device
        assert bs.retrieve_sentences(aligned, source, target).cosine.precision_at_1 > 95
    with pytest.raises(bs.InputError, match="not parallel"):
        bs.retrieve_sentences(aligned, source, target[1:])


@pytest.mark.slow
def test_the_command_keeps_lines_in_step(saved, parallel, tmp_path):
    (tmp_path / "a").write_bytes(
        "\r\n".join(["\ufeff", *parallel[0]]).replace(" ", "\u2028").encode()
    )
    (tmp_path / "b").write_text("\n".join(["t1", *parallel[1], ""]))
    result = json.loads(command("retrieve", saved, tmp_path / "a", tmp_path / "b", "--json").stdout)
    assert result["sentences"] == 200
    assert result["csls"]["precision_at_1"] > 95


def test_a_repeated_caption_does_not_leak_its_translation():
    source, target = [f"s{n % 30}" for n in range(40)], [f"t{n}" for n in range(40)]
    ours, theirs = disjoint_halves(source, target)
    assert len(ours) == 20 > len(theirs) > 0
    assert not any(a in ours and b in theirs for a, b in zip(source, target))


def test_the_halves_do_not_follow_a_pattern_in_the_file():
    lines = [f"{n} " * (1 + n % 2 * 4 + n // 1000 * 4) for n in range(2000)]
    for half in disjoint_halves(lines, lines):
        assert sum(len(line.split()) for line in half) / 1000 == pytest.approx(5, abs=0.3)


def test_the_halves_of_multi30k_are_disjoint(real_data):
    english, german = multi30k("en", "train"), multi30k("de", "train")
    ours, theirs = map(set, disjoint_halves(english, german))
    assert min(len(ours), len(theirs)) > 14_400
    assert not [a for a, b in zip(english, german, strict=True) if a in ours and b in theirs]
