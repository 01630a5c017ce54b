"""Vector files as tools and people save them."""

import bz2
import gzip
import lzma
import pickle
import struct
import sys
from compression import zstd

import numpy as np
import pytest
import torch
from conftest import command, noise
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import biospere_lib as bs
from biospere_lib.formats import limits, word2vec

CLEAN = b"3 2\ndog 0.5 -1\ncat 0.001 2\nh\xc3\xa4user 3 4\n"
WORDS, VALUES = ["dog", "cat", "häuser"], [[0.5, -1], [0.001, 2], [3, 4]]


@pytest.fixture
def load(tmp_path):
    def from_bytes(data, *arguments, **options):
        (tmp_path / "v.vec").write_bytes(data)
        return bs.load_embeddings(tmp_path / "v.vec", *arguments, **options)

    return from_bytes


def assert_holds(loaded, words=WORDS, values=VALUES):
    assert loaded.words == list(words)
    np.testing.assert_array_equal(loaded.vectors, np.asarray(values, np.float32))


def binary(words, values, end=b"\n"):
    rows = (
        w.encode() + b" " + np.float32(v).tobytes() + end
        for w, v in zip(words, values, strict=True)
    )
    return b"%d %d\n" % np.shape(values) + b"".join(rows)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "data",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(CLEAN.replace(b"\n", b" \n"), id="trailing space"),
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace(b"\n", b"\r"), id="CR"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="BOM"),
        pytest.param(CLEAN.replace(b" ", b"\t"), id="tabs"),
        pytest.param(CLEAN.replace(b" ", b"   "), id="aligned columns"),
        pytest.param(b"\n" + CLEAN.replace(b"\n", b"\n\n"), id="blank lines"),
        pytest.param(CLEAN[:-1], id="no final newline"),
        pytest.param(CLEAN.replace(b"0.001", b"+1E-3"), id="exponent"),
        pytest.param(gzip.compress(CLEAN), id="gzip"),
        pytest.param(bz2.compress(CLEAN), id="bzip2"),
        pytest.param(lzma.compress(CLEAN), id="xz"),
        pytest.param(zstd.compress(CLEAN), id="Zstandard"),
        pytest.param(CLEAN[4:], id="GloVe"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN[4:], id="GloVe with BOM"),
        pytest.param(binary(WORDS, VALUES), id="binary"),
        pytest.param(binary(WORDS, VALUES, b""), id="binary without newlines"),
        pytest.param(gzip.compress(binary(WORDS, VALUES)), id="gzipped binary"),
    ],
)
def test_every_spelling_of_a_file_reads_alike(load, data):
    assert_holds(load(data))
    assert_holds(load(data, 2), WORDS[:2], VALUES[:2])


@pytest.mark.parametrize("header", [True, False])
def test_odd_words_are_plain_words(load, header):
    spaces = "\u00a0\u2009\u0085\u2028\u3000"
    words = [
        "2010",
        "a",
        *spaces,
        *(f"a{s}" for s in spaces),
        '"',
        "#",
        "nan",
        "null",
        "=1+1",
        "<script>",
    ]
    text = "".join(f"{word} {n} 1\n" for n, word in enumerate(words))
    loaded = load((f"{len(words)} 2\n" * header + text).encode())
    assert_holds(loaded, words, [[n, 1] for n in range(len(words))])


def test_a_glove_word_may_hold_spaces(load):
    assert load(b"a 1 2\n. . . 3 4\n").words == ["a", ". . ."]


@pytest.mark.parametrize("promised", [150, 202])
def test_a_slightly_wrong_header_gives_both_counts(load, promised):
    with pytest.warns(bs.InputWarning, match=f"{promised} rows, and it has 200"):
        assert (
            len(load(b"%d 2\n" % promised + b"".join(b"w%d 1 2\n" % n for n in range(200)))) == 200
        )


def test_a_cut_off_file_names_the_limit_that_reads_it(load):
    with pytest.raises(bs.InputError, match="--max-vocab 3"):
        load(b"9" + CLEAN[1:])
    assert_holds(load(b"9" + CLEAN[1:], 3))


@pytest.mark.parametrize(
    "row", [b"cat 1", b"cat", b"cat 1 2 3", b"cat nan 1", b"cat 1 inf", b"cat 1e99 1", b"cat 1,5 2"]
)
def test_a_bad_row_is_named_by_file_line_and_word(load, row):
    with pytest.raises(bs.InputError, match=r"v\.vec, line 4, word 'cat'"):
        load(b"3 2\ndog 1 2\n\n" + row + b"\nowl 1 2\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"0 300\n", "no word vectors"),
        (b"<!DOCTYPE html>\n<html>", "not a file of word vectors"),
        (gzip.compress(CLEAN)[:-12], "cut off"),
        *((kind.compress(CLEAN)[:-12], "cut off") for kind in (bz2, lzma, zstd)),
        (b"0.5 -1 2\n0.25 2 3\n", "matrix with no words"),
        (b"1.0e-01\t2.0e+00\n-3.0e-01\t2.0e+00\n", "matrix with no words"),
        (b"2 3\n0.5 -1 2\n0.25 2 3\n", "matrix with no words"),
        (b"0 4 1\n0 2 3\n1 0 0\n", "matrix with no words"),
        (b"2 190000\ndog 12:0.5 80:0.1\ncat 7:1\n", "sparse"),
        (b"dog 12:0.5 80:0.1\n", "sparse"),
        (binary(WORDS, VALUES)[:-5], "cut off.*user"),
        (binary(WORDS, [[1, 2], [np.nan, 1], [1, 2]]), "'cat': NaN"),
        (CLEAN.decode().encode("utf-16"), "--encoding utf-16"),
        (pickle.dumps({"dog": [1, 2]}), "pickle.*save_word2vec_format"),
        (struct.pack("<i", 793712314) + b"\0" * 9, "not a fastText model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_with_their_cause(load, data, cause):
    with pytest.raises(bs.InputError, match=cause):
        load(data)


def test_items_may_be_named_by_whole_numbers(load):
    assert_holds(load(b"7 0.5 -1\n3 0.001 2\n12 3 4\n"), ["7", "3", "12"])


def test_blank_lines_without_end_are_refused(load, monkeypatch):
    monkeypatch.setattr(word2vec, "CHUNK", 2**10)
    monkeypatch.setattr(word2vec, "LONGEST_LINE", 2**10)
    with pytest.raises(bs.InputError, match="blank lines"):
        load(CLEAN + b"\n" * 2**12)


def test_invalid_utf8_is_kept_escaped_and_distinct(load):
    data = b"3 2\ncaf\xe9 1 2\ncaf\xe8 3 4\nok 5 6\n"
    with pytest.warns(bs.InputWarning, match="2 words.*--encoding"):
        assert load(data).words == ["caf\\xe9", "caf\\xe8", "ok"]
    assert load(data, encoding="latin-1").words == ["café", "cafè", "ok"]
    assert_holds(load(CLEAN.decode().encode("utf-16"), encoding="utf-16"))


def test_the_first_of_a_repeated_word_wins_and_zero_rows_are_counted(load):
    with pytest.warns(bs.InputWarning) as notices:
        loaded = load(b"a 1 2\nb 0 0\na 3 4\n")
    assert_holds(loaded, "ab", [[1, 2], [0, 0]])
    assert (len(notices), loaded.origin["repeated_words"], loaded.origin["zero_vectors"]) == (
        2,
        1,
        1,
    )


def test_gensims_keyed_vectors(gensim):
    keyed = gensim.KeyedVectors(2)
    keyed.add_vectors(WORDS, VALUES)
    assert_holds(bs.load_embeddings(keyed))


def test_arrays_tensors_and_archives(tmp_path):
    np.savez_compressed(tmp_path / "v.npz", tokens=WORDS, table=np.asfortranarray(VALUES))
    assert_holds(bs.load_embeddings(tmp_path / "v.npz", 2), WORDS[:2], VALUES[:2])
    assert_holds(bs.load_embeddings(np.array(VALUES), words=WORDS))
    assert_holds(bs.load_embeddings(torch.tensor(VALUES, requires_grad=True)), "012")
    with pytest.raises(bs.InputError, match="a row for each"):
        bs.load_embeddings(np.array(VALUES), words=["dog"])


def test_pickles_inside_archives_are_refused(tmp_path):
    np.savez(tmp_path / "v.npz", words=np.array(WORDS, object), vectors=VALUES)
    torch.save({"vectors": torch.tensor(VALUES)}, tmp_path / "v.pth")
    for name in ("v.npz", "v.pth"):
        with pytest.raises(bs.InputError, match="pickle"):
            bs.load_embeddings(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
def test_real_files_load_as_gensim_loads_them(real_data, gensim):
    encodings = {"cp852_fasttext.bin": "cp852", "pang_lee_polarity_fasttext.vec": "latin-1"}
    paths = sorted((real_data / "vector-formats").iterdir())
    assert len(paths) > 10
    for path in paths:
        encoding = encodings.get(path.name, "utf-8")
        ours, is_binary = bs.load_embeddings(path, encoding=encoding), path.suffix == ".bin"
        if is_binary and not path.read_bytes()[:1].isdigit():
            theirs = gensim.fasttext.load_facebook_vectors(str(path), encoding)
            assert ours.words == theirs.index_to_key
            # Unlike fastText, gensim gives </s> n-grams, and hashes every word as UTF-8.
            same = [w != "</s>" and w.encode() == w.encode(encoding) for w in ours.words]
            np.testing.assert_allclose(ours.vectors[same], theirs.vectors[same], atol=1e-6)
        else:
            theirs = gensim.KeyedVectors.load_word2vec_format(
                path, binary=is_binary, encoding=encoding, no_header="glove" in path.name
            )
            assert_holds(ours, theirs.index_to_key, theirs.vectors)


any_word = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f"), min_size=1)
tables = st.tuples(st.integers(1, 30), st.integers(1, 9)).flatmap(
    lambda shape: st.tuples(
        st.lists(any_word, min_size=shape[0], max_size=shape[0], unique=True),
        arrays(
            np.float32, shape, elements=st.floats(allow_nan=False, allow_infinity=False, width=32)
        ),
    )
)


@pytest.mark.filterwarnings("ignore::biospere_lib.InputWarning")
@given(tables)
@pytest.mark.slow
def test_text_round_trips_exactly(tmp_path_factory, table):
    path = tmp_path_factory.mktemp("trip") / "v.vec"
    word2vec.write_text(bs.Embeddings(*table), path, decimals=None)
    assert_holds(bs.load_embeddings(path), *table)


@given(st.integers(0, 99), st.integers(50, 5000), st.booleans())
@pytest.mark.slow
def test_rows_survive_every_chunk_boundary(tmp_path_factory, seed, chunk, as_binary):
    path = tmp_path_factory.mktemp("chunks") / "v.vec"
    table = bs.Embeddings([f"wört{n}" for n in range(200)], noise(200, 5, seed))
    word2vec.write_text(table, path, decimals=None)
    if as_binary:
        path.write_bytes(binary(table.words, table.vectors.numpy()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word2vec, "CHUNK", chunk)
        patch.setattr(word2vec, "LONGEST_LINE", 200 + seed)
        assert_holds(bs.load_embeddings(path), table.words, table.vectors)


def test_reading_stops_at_the_last_row_that_is_needed(tmp_path):
    with (tmp_path / "v.vec").open("wb") as file:
        file.write(b"2500000 2\n" + CLEAN[4:])
        file.truncate(2**34)
    assert_holds(bs.load_embeddings(tmp_path / "v.vec", 3))


def test_the_limits_admit_what_people_bring(load):
    limits.check_shape("GoogleNews", 3_000_000, 300)
    assert load(b"1 4096\nw" + b" 0.25" * 4096).dimensions == 4096


def test_a_file_without_a_header_is_refused_on_reaching_the_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WORDS", 2)
    with pytest.raises(bs.InputError, match=r"limit.*--max-vocab"):
        load(CLEAN[4:])


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"1000000000000 300\n", "limit"),
        (b"5 1000000\n", "dimensions"),
        (b"w 1 ", "line 1"),
        (CLEAN, "line 5"),
    ],
)
@pytest.mark.slow
def test_huge_input_is_refused_under_a_memory_cap(tmp_path, start, cause):
    import resource

    with (tmp_path / "v.vec").open("wb") as file:
        file.write(start)
        file.truncate(4 * 2**30)
    result = command(
        "align",
        tmp_path / "v.vec",
        tmp_path / "v.vec",
        "--out",
        tmp_path / "out",
        "--device",
        "cpu",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
