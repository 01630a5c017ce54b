"""fastText's .bin, against a plain reading of its definition, gensim, and fastText's own output."""

import gzip
import struct

import numpy as np
import pytest
from conftest import noise

import biospere_lib as bs
from biospere_lib.formats import fasttext

WORDS = ["</s>", "a", "dog", "häuser", "собака", "狗", "🐕x"]
BUCKETS = 53
TABLE = noise(len(WORDS) + BUCKETS, 4).numpy()


def model(shortest=3, longest=6, recent=True, quantised=False):
    sizes = struct.pack("<12id", 4, 5, 5, 1, 5, 1, 2, 2, BUCKETS, shortest, longest, 100, 1e-4)
    entries = [*((word, 0) for word in WORDS), ("__label__x", 1)]
    return b"".join(
        [
            (fasttext.MAGIC + struct.pack("<i", 12)) * recent + sizes,
            struct.pack("<3iq", len(entries), len(WORDS), 1, 99) + struct.pack("<q", -1) * recent,
            *(word.encode() + struct.pack("<xqb", 5, kind) for word, kind in entries),
            struct.pack("?", quantised) * recent + struct.pack("<2q", *TABLE.shape),
            TABLE.tobytes(),
        ]
    )


def vector(word, shortest, longest):
    rows, padded = [WORDS.index(word)], "" if word == "</s>" else f"<{word}>"
    for size in range(shortest, longest + 1):
        for start in range(len(padded) - size + 1):
            code, ngram = 2166136261, padded[start : start + size]
            for byte in np.frombuffer(ngram.encode(), np.int8).tolist():
                code = (code ^ byte) * 16777619 % 2**32
            rows += [] if ngram in "<>" else [len(WORDS) + code % BUCKETS]
    return TABLE[rows].mean(0)


@pytest.mark.parametrize("recent", [True, False])
@pytest.mark.parametrize("sizes", [(3, 6), (1, 2), (5, 5), (1, 0)])
def test_a_vector_is_the_mean_of_the_word_and_its_ngrams(tmp_path, monkeypatch, sizes, recent):
    monkeypatch.setattr(fasttext, "ROWS_AT_ONCE", 16)
    (tmp_path / "m.bin").write_bytes(model(*sizes, recent))
    (tmp_path / "m.bin.gz").write_bytes(gzip.compress(model(*sizes, recent)))
    for name, count in (("m.bin", None), ("m.bin.gz", 4)):
        loaded = bs.load_embeddings(tmp_path / name, count)
        assert loaded.words == WORDS[:count]
        expected = [vector(word, *sizes) for word in loaded.words]
        np.testing.assert_allclose(loaded.vectors, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(model(quantised=True), "quantised"), (model()[:-9], "cut off"), (model()[:110], "cut off")],
    ids=["quantised", "cut in the table", "cut in a word"],
)
def test_a_model_that_cannot_be_read_names_the_cause(tmp_path, data, cause):
    (tmp_path / "m.bin").write_bytes(data)
    with pytest.raises(bs.InputError, match=cause):
        bs.load_embeddings(tmp_path / "m.bin")


def test_a_model_that_gensim_wrote_gives_gensims_vectors(tmp_path, gensim):
    trained = gensim.FastText([WORDS[1:] * 5], vector_size=4, min_count=1, bucket=50, workers=1)
    gensim.fasttext.save_facebook_model(trained, str(tmp_path / "m.bin"))
    loaded = bs.load_embeddings(tmp_path / "m.bin")
    assert loaded.words == trained.wv.index_to_key
    np.testing.assert_allclose(loaded.vectors, trained.wv.vectors, atol=1e-6)


@pytest.mark.parametrize("name", ["crime-and-punishment", "toy-model"])
def test_a_real_model_gives_the_vec_file_that_fasttext_wrote_beside_it(real_data, name):
    ours, theirs = (
        bs.load_embeddings(real_data / f"vector-formats/{name}.{end}") for end in ("bin", "vec")
    )
    assert ours.words == theirs.words
    np.testing.assert_allclose(ours.vectors, theirs.vectors, rtol=1e-4, atol=1e-6)
