"""Dictionaries as people and spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import biospere_lib as bs

PAIRS = [("dog", "Hund"), ("dog", "Köter"), ("cat", "Katze"), ("nan", "null"), ("2010", "2010")]
pytestmark = pytest.mark.filterwarnings("ignore::biospere_lib.InputWarning")


def written(row, top=""):
    return top + "".join(row.format(a=a, b=b, n=n) for n, (a, b) in enumerate(PAIRS))


@pytest.fixture
def load(tmp_path):
    def from_text(text, saved_as="utf-8", **options):
        (tmp_path / "d.txt").write_bytes(text.encode(saved_as))
        return bs.load_dictionary(tmp_path / "d.txt", **options).pairs

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        written("{a} {b}\n"),
        written("{a}\t{b}\r\n", "\ufeff"),
        written("{a},{b}\r"),
        written("{a};{b};;\n;;;\n"),
        written("  {a}   {b} \n\n"),
        written('"{a}","{b}"\n'),
        written("{a}, {b}\n", "English, German\n"),
        written("{a}\t{b}\t0.9\n", "source\ttarget\tscore\n"),
        written("{a};{b};0,9\n", "My word list;;\n\nWort;Übersetzung;Wert\n"),
        written("{a} {b} -1e-3\n", "# made in 2024 for a class\n"),
        written("{a}\t{b}\n", "Vocabulary for week 3\n\nen\tde\n"),
        written("{n},{a},{b}\n", ",src,tgt\n"),
        written("{a};{b}\n", "sep=;\n"),
        written("{a} {b}\n") * 2,
        written("{a}\t{b}\n", "My list\n"),
        written("0.5,{b},noun,{a}\n", "score,target,kind,source\n"),
        written("{a},{b},0.5\n").replace("0.5", "n/a", 1),
        "dog\tHund, Köter\ncat\tKatze\nnan\tnull\n2010\t2010",
        "dog,Hund,Köter\ncat,Katze,\nnan,null,\n2010,2010,\n",
        "dog Hund, Köter\ncat Katze\nnan null\n2010 2010",
    ],
)
def test_every_spelling_of_a_dictionary_reads_alike(load, text):
    assert load(text) == PAIRS


def test_phrases_and_punctuation_are_words_between_tabs(load):
    pairs = [("york", "new york"), ('"', '"'), (",", ","), ("#", "#"), ("=1+1", "<script>")]
    assert load("".join(f"{a}\t{b}\n" for a, b in pairs)) == pairs


def test_a_first_pair_that_names_a_language_is_no_header(load):
    assert load("english englisch\ndog Hund\n")[0] == ("english", "englisch")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no word pairs"),
        ("dog Hund\nyork new york\ncat Katze\n", "line 2.*more than two columns"),
        ("dog,Hund,noun\ncat,Katze,noun\n", "line 1.*more than two columns"),
        ('dog\tHund\ncat\t"Katze\tKater"\nowl\tEule\n', "line 2.*holds a tab or a line break"),
        ('dog,Hund\n"cat\ntom",Kater\nowl,Eule\n', "line 2.*holds a tab or a line break"),
        ("dog Hund\ncat\nowl Eule\n", "line 2.*not a word followed by"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(load, text, cause):
    with pytest.raises(bs.InputError, match=cause):
        load(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(load, encoding):
    with pytest.raises(bs.InputError, match="--encoding"):
        load(written("{a}\t{b}\n"), encoding)
    assert load(written("{a}\t{b}\n"), encoding, encoding=encoding) == PAIRS


def test_our_own_dictionary_file_can_be_read_back(saved, aligned):
    assert bs.load_dictionary(saved / "dictionary.tsv").pairs == [
        p[:2] for p in aligned.dictionary()
    ]


words = st.text(st.characters(categories=["L", "Nd"]), min_size=1).map("w{}".format)


@given(
    st.lists(st.tuples(words, words), min_size=1, unique=True),
    st.sampled_from(" \t,;"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_a_csv_writer_wrote_round_trips(tmp_path_factory, pairs, separator, quoting):
    path, text = tmp_path_factory.mktemp("trip") / "d.csv", io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(pairs)
    path.write_bytes(text.getvalue().encode())
    assert bs.load_dictionary(path).pairs == pairs
