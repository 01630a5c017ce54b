"""Dictionaries as people and spreadsheets save them."""

import csv
import io
import re

import pytest
import torch
from hypothesis import given, settings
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
        written("{b},{a}\n", "Translation,Word\n"),
        written("{a},{b},n.\n", "English word,German word,Part of speech\n"),
        written("{a} {b} 0,93\n"),
        written("{a}|{b}\n"),
        written("{a},{b}\n", "Vocabulary, week 3\nEnglish,German\n"),
        written("{b},{a}\n", "Vocabulary, week 3\n\ntarget,source\n"),
        written("{a},{b}\n", "source,target\n") * 2,
        written("{a} {b}\n", "My word list\n\n"),
        written("{a} {b}\n", "Words for the third week\n"),
        written("{a},{b},2024-01-0{n}\n"),
        "dog Hund, Köter\ncat Katze\nnan null\n2010 2010",
    ],
)
def test_every_spelling_of_a_dictionary_reads_alike(load, text):
    assert load(text) == PAIRS


def test_phrases_and_punctuation_are_words_between_tabs(load):
    pairs = [("york", "new york"), ('"', '"'), (",", ","), ("#", "#"), ("=1+1", "<script>")]
    assert load("".join(f"{a}\t{b}\n" for a, b in pairs)) == pairs


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("hot dog,Würstchen\nto run,laufen\n", [("hot dog", "Würstchen"), ("to run", "laufen")]),
        ("ik yo\nen de\nhond perro\n", [("ik", "yo"), ("en", "de"), ("hond", "perro")]),
        ("target;source\nEule;owl\n", [("owl", "Eule")]),
        ("word Wort\ndog Hund\n", [("word", "Wort"), ("dog", "Hund")]),
        (
            "a b\nyork\tnew york\nc d\ne f\n",
            [("a", "b"), ("york", "new york"), ("c", "d"), ("e", "f")],
        ),
        ('dog,"Hund; Köter"\n', [("dog", "Hund"), ("dog", "Köter")]),
        ("17 42 0.9\n18 43 0.8\n", [("17", "42"), ("18", "43")]),
        ('a\t"b\nc\td\n', [("a", '"b'), ("c", "d")]),
    ],
)
def test_each_row_gives_the_pairs_that_were_meant(load, text, pairs):
    assert load(text) == pairs


@pytest.mark.parametrize(
    "words", ["नमक, लवण", "盐，食盐", "塩、しお", "ملح، مِلح", "نمک؛ ملح", "เกลือ; น้ำ"]
)
def test_a_list_is_split_in_every_script(load, words):
    first, second = re.split("[,，、،؛;] ?", words)
    assert load(f"salt\t{words}\n") == [("salt", first), ("salt", second)]


EXTRA_TEXT = {
    "a word class in some rows": "owl,Eule\nfox,Fuchs,noun\n",
    "grammar and subject": "owl\tEule {f}\t\t\nfox\tFuchs {m}\tnoun\t[zool.]\n",
    "a review": "source;target;score;ok\nowl;Eule;0,9;\nfox;Fuchs;0,1;no\n",
    "a review as 0 and 1": "source,target,keep\nowl,Eule,1\nfox,Fuchs,0\n",
}


@pytest.mark.parametrize("text", EXTRA_TEXT.values(), ids=EXTRA_TEXT)
def test_another_column_of_text_is_refused_until_the_columns_are_chosen(load, text):
    with pytest.raises(bs.InputError, match=r"line \d: '(fox|owl).*column [34].*--columns 1,2"):
        load(text)
    assert load(text, columns="1,2") == [("owl", "Eule"), ("fox", "Fuchs")]


def test_columns_are_chosen_by_name_or_number_in_any_order(load):
    text = "Week 3, animals\n\nid,Gloss,Lemma,remark\n1,Eule,owl,bird\n2,Fuchs,fox,\n"
    assert load(text, columns=("lemma", "GLOSS")) == [("owl", "Eule"), ("fox", "Fuchs")]
    assert load("Eule,bird,owl\n", columns=(3, 1)) == [("owl", "Eule")]
    for columns, cause in (
        ("lemma,gloz", "no header"),
        ("1", "two columns"),
        ("2,9", "not a word"),
    ):
        with pytest.raises(bs.InputError, match=cause):
            load(text, columns=columns)


def test_two_language_codes_are_settled_by_the_vocabularies_or_the_user(load):
    text, rest = "es de\nperro hond\n", [("perro", "hond")]
    knowing = [bs.Embeddings(words, torch.eye(2)) for words in (["es", "perro"], ["de", "hond"])]
    assert load(text, vocabularies=knowing) == load(text, columns="1,2") == [("es", "de"), *rest]
    assert load(text, vocabularies=knowing[::-1]) == load(text, columns="es,de") == rest


def test_a_first_pair_that_names_a_language_is_no_header(load):
    assert load("english englisch\ndog Hund\n")[0] == ("english", "englisch")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no word pairs"),
        ("dog Hund\nyork new york\ncat Katze\n", "line 2.*more than two columns"),
        ("ice cream Eis\ndog Hund\ncat Katze\n", "line 1.*more than two columns"),
        ("dog Hund\napollo apollo 11\ncat Katze\nowl Eule\n", "line 2.*more than two columns"),
        ("apollo apollo 11\ndog Hund\ncat Katze\n", "line 1.*more than two columns"),
        ("source,target\n", "no word pairs"),
        ("dog\ncat\n", "line 1.*not a word followed by"),
        ('dog,Hund\n"cat,Katze\nowl,Eule\n', "line 2"),
        ("es de\nperro hond\ngato kat\n", "line 1.*header or a pair.*--columns es,de"),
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


words = st.text(st.characters(categories=["L", "M", "Nd"]), min_size=1, max_size=6).map(
    "w{}".format
)
phrases = st.builds(
    str.join, st.sampled_from([" ", " ", '"', "'", "-"]), st.lists(words, min_size=1, max_size=3)
)


@settings(max_examples=300)
@given(
    pairs=st.lists(st.tuples(words | phrases, words | phrases), min_size=1, unique=True),
    dialect=st.sampled_from(csv.list_dialects()),
    separator=st.sampled_from([None, " ", ";", "|"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
    title=st.sampled_from([[], [["Glossary"]], [["Words, for week 3"], []]]),
    header=st.sampled_from([None, ["source", "target"], ["English", "German"]]),
    extra=st.sampled_from([[], [0.5], [3, -1e-7], ["noun"]]),
)
def test_what_a_csv_writer_wrote_round_trips_or_is_refused_with_its_cause(
    tmp_path_factory, pairs, dialect, separator, quoting, title, header, extra
):
    path, text = tmp_path_factory.getbasetemp() / "trip.csv", io.StringIO()
    delimiter = separator or csv.get_dialect(dialect).delimiter
    heading = [*title, *([header + ["other"] * len(extra)] if header else [])]
    writer = csv.writer(text, dialect, delimiter=delimiter, quoting=quoting)
    writer.writerows([*heading, *([*pair, *extra] for pair in pairs)])
    path.write_bytes(text.getvalue().encode())
    if extra == ["noun"]:
        with pytest.raises(bs.InputError, match=r"line \d.*more than two columns of text"):
            bs.load_dictionary(path)
    else:
        assert bs.load_dictionary(path).pairs == pairs
