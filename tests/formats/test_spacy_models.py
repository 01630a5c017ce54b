"""Models that spaCy itself writes, with the quirks of its published ones."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import noise
from wordfreq import top_n_list

import biospere_lib as bs
from biospere_lib.datasets import sources
from biospere_lib.formats import spacy_models

pytestmark = pytest.mark.slow
COMMON = [word for word in top_n_list("en", 300) if word.isalpha()]


def write_model(root, words, shared=(), language="en", name="model"):
    """Row i is `noise(…)[i]`. `shared` has the further keys of rows, as (word, row)."""
    from spacy.vocab import Vocab

    vocab = Vocab()
    for word, vector in zip(words, noise(len(words), 4), strict=True):
        vocab.set_vector(word, vector.numpy())
    for word, row in shared:
        vocab.vectors.add(vocab.strings.add(word), row=row)
    return _package(root, vocab, language, name)


def _package(root, vocab, language, name):
    (inner := root / name / f"{name}-3.8.0").mkdir(parents=True)
    vocab.to_disk(inner / "vocab")
    (inner / "meta.json").write_text(json.dumps({"lang": language}))
    (root / name / "__init__.py").write_text("raise SystemExit('a model is data, not code')")
    return root / name


def wheel_of(package):
    archive = shutil.make_archive(package.parent / "w", "zip", package.parent, package.name)
    return Path(archive).rename(package.parent / "model.whl")


def test_a_package_its_folder_and_its_wheel_give_one_table(tmp_path, monkeypatch):
    package = write_model(tmp_path, COMMON, name="xx_small_model")
    monkeypatch.syspath_prepend(tmp_path)
    names = package.name, package, next(package.glob("*/vocab")), wheel_of(package)
    for table in (bs.load_embeddings(f"spacy:{name}", 50) for name in names):
        assert table.words == COMMON[:50]
        assert torch.equal(table.vectors, noise(len(COMMON), 4)[:50])


@pytest.mark.parametrize("order", ["shuffled", "alphabetical", "common words in the first half"])
def test_rows_in_another_order_are_ranked_before_they_are_cut(tmp_path, order):
    rare = [f"qx{word}" for word in COMMON]
    mixed = random.Random(0).sample(COMMON + rare, 2 * len(COMMON))
    words = {"shuffled": mixed, "alphabetical": sorted(mixed)}.get(
        order, mixed + [f"z{word}" for word in rare] + [f"zz{word}" for word in rare]
    )
    table = bs.load_embeddings(f"spacy:{write_model(tmp_path, words)}", 6)
    assert set(table.words) == set(COMMON[:6])
    assert torch.equal(table.vectors[0], noise(len(words), 4)[words.index("the")])


def test_each_vector_comes_once_under_its_own_word_in_its_commonest_case(tmp_path):
    words = [",", "of", "London", *COMMON[20:], "london"]
    model = write_model(tmp_path, words, shared=[("aardvark", 1), ("OF", 1), ("comma", 0)])
    table = bs.load_embeddings(f"spacy:{model}")
    assert table.words == ["of", "london", *COMMON[20:]]
    assert torch.equal(table.vectors, noise(len(words), 4)[1:-1])


def test_a_floret_table_is_asked_for_the_commonest_words(tmp_path, monkeypatch):
    from spacy.vectors import Vectors
    from spacy.vocab import Vocab

    monkeypatch.setattr(spacy_models, "FLORET_WORDS", 2500)
    vocab, pieces = Vocab(), {"minn": 3, "maxn": 4, "hash_count": 2}
    vocab.vectors = Vectors(data=noise(500, 4).numpy(), mode="floret", **pieces)
    table = bs.load_embeddings(f"spacy:{_package(tmp_path, vocab, 'fi', 'model')}")
    assert table.words[:2] == ["ja", "on"]
    np.testing.assert_allclose(table.vectors[-1], vocab.get_vector(table.words[-1]), atol=1e-6)


def test_a_model_that_changed_is_read_again(tmp_path):
    assert len(bs.load_embeddings(f"spacy:{write_model(tmp_path, COMMON)}")) == len(COMMON)
    shutil.rmtree(tmp_path / "model")
    assert len(bs.load_embeddings(f"spacy:{write_model(tmp_path, COMMON[:40])}")) == 40


def test_what_is_no_model_is_refused_with_its_cause(tmp_path):
    cut = write_model(tmp_path, COMMON, name="cut")
    next(cut.rglob("key2row")).write_bytes(b"\xde\x01")
    (tmp_path / "text.whl").write_text("not an archive")
    (tmp_path / "empty").mkdir()
    causes = {
        "xx_absent_lg": "not an installed spaCy model",
        write_model(tmp_path, [], name="small"): "no word vectors",
        cut: "damaged",
        tmp_path / "text.whl": "damaged",
        tmp_path / "empty": "0 spaCy vocabularies",
    }
    for model, cause in causes.items():
        with pytest.raises(bs.InputError, match=cause):
            bs.load_embeddings(f"spacy:{model}")


def test_a_data_set_downloads_only_the_models_that_are_not_at_hand(server, tmp_path, monkeypatch):
    write_model(tmp_path / "data/spacy", COMMON, name="en_core_web_lg")
    monkeypatch.setenv("BIOSPERE_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(sources, "installed", lambda model: None)
    french = write_model(tmp_path, ["chien", "De", ",", "maison"], [("chat", 0)], "fr")
    address = "/fr_core_news_md-3.8.0/fr_core_news_md-3.8.0-py3-none-any.whl"
    server.files[address] = wheel_of(french).read_bytes()
    pair = bs.load_dataset("spacy-en-fr", 30)
    assert (pair.source.words, pair.target.words) == (COMMON[:30], ["de", "maison", "chien"])
    np.testing.assert_allclose(sources.small_french().vectors.norm(dim=1), 1, atol=1e-5)
    assert server.requests == [address]
