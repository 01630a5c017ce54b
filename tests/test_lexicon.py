"""A whole lexicon: exact against dense CSLS, approximate against exact, and through the command."""

import json
import sys

import pytest
import torch
from conftest import cloud, dense_csls, noise
from hypothesis import given
from hypothesis import strategies as st

import biospere_lib as bs
from biospere_lib.core import neighbours, retrieval
from biospere_lib.core.linalg import unit
from biospere_lib.core.maps import Space
from biospere_lib.core.shortlists import Neighbours, chosen_back

needs_faiss = pytest.mark.skipif(sys.platform == "darwin", reason="faiss is not used on macOS")


@given(st.integers(10, 700), st.integers(10, 700), st.integers(0, 90), st.sampled_from([64, 2048]))
def test_one_sweep_equals_dense_csls(rows, columns, uncounted, tile):
    x, y = unit(noise(rows + uncounted, 7) + 1), unit(noise(columns + uncounted, 7, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "CPU_TILE", tile)
        found, r_x, r_y = neighbours.top_k_by_csls(x, y, 6, (rows, columns))
    cosines = x @ y.T
    torch.testing.assert_close(r_x, cosines[:, :columns].topk(10).values.mean(1))
    torch.testing.assert_close(r_y, cosines[:rows].topk(10, 0).values.mean(0))
    torch.testing.assert_close(found.scores, (cosines - r_y / 2).topk(6).values)
    torch.testing.assert_close((cosines - r_y / 2).gather(1, found.rows), found.scores)


@given(st.integers(0, 1000), st.integers(1, 8))
def test_lists_settle_a_mutual_choice_only_where_dense_scores_agree(seed, k):
    scores = dense_csls(cloud(80, 6, seed), cloud(70, 6, seed + 1))
    mutual, doubtful = chosen_back(Neighbours(*scores.topk(k)), 70)
    expected = scores.argmax(0)[scores.argmax(1)] == torch.arange(80)
    assert torch.equal(mutual[~doubtful], expected[~doubtful])
    assert not doubtful.all()


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("spelling", [False, True])
def test_a_lexicon_is_what_each_word_gets_alone(monkeypatch, reverse, spelling):
    """With other forms of words, copies, seeds, and too many words for hubness to be stored."""
    monkeypatch.setattr(retrieval, "SAMPLE", 40)

    def side(seed):
        vectors, words = cloud(150, 6, seed), [f"word{n}" for n in range(150)]
        forms = unit(vectors[:60] + 0.05 * noise(60, 6, seed + 5))
        names = words + [word.upper() for word in words[:60]] + ["copy"]
        return bs.Embeddings(names, torch.cat([vectors, forms, vectors[:1]]))

    whole, single = (
        bs.Alignment.of(Space(), side(0), side(1), spelling=spelling, seeds=[("word3", "word9")])
        for _ in range(2)
    )
    found = whole.lexicon(4, reverse)
    assert (list(found.translations), found.recall) == (side(0).words, None)
    for word in ("word3", "word9", "WORD7", "word140", "copy"):
        ours, alone = found.translations[word], single.translate(word, 4, reverse)[word]
        assert [one.word for one in ours] == [one.word for one in alone]
        assert [one[1:] for one in ours] == [pytest.approx(one[1:], abs=1e-4) for one in alone]


@needs_faiss
@pytest.mark.slow
def test_an_approximate_lexicon_reports_its_true_recall_and_spoils_no_exact_one():
    vectors = noise(200, 30).repeat(60, 1) + noise(12_000, 30, 1)
    sides = [
        bs.Embeddings(map(str, range(12_000)), vectors + 0.5 * noise(12_000, 30, n)) for n in (2, 3)
    ]
    alignment = bs.Alignment.of(Space(), *sides)
    rough, exact = alignment.lexicon(approximate=True), alignment.lexicon()
    found, wanted = (
        {(word, one.word) for word, own in lexicon.translations.items() for one in own}
        for lexicon in (rough, exact)
    )
    recall = 100 * len(found & wanted) / len(wanted)
    assert 95 < recall < 100
    assert rough.recall == pytest.approx(recall, abs=1.5)
    assert exact == bs.Alignment.of(Space(), *sides).lexicon()


def test_on_macos_faiss_is_left_alone(aligned, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.warns(bs.InputWarning, match="exact"):
        assert aligned.lexicon(1, approximate=True).recall is None


def test_the_command_prints_every_word(cli, saved, toy):
    lines = cli("translate", saved, "--all", "-k", "2").stdout.splitlines()
    assert [line.split("\t")[0] for line in lines[::2]] == toy[0].words
    assert lines[:2] == cli("translate", saved, toy[0].words[0], "-k", "2").stdout.splitlines()
    assert (
        list(json.loads(cli("translate", saved, "--all", "--reverse", "--json").stdout))
        == toy[1].words
    )
    for wrong in (("s8", "--all"), ("s8", "--approximate"), ("--all", "-k", "0")):
        done = cli("translate", saved, *wrong)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@needs_faiss
def test_the_command_reports_recall(cli, saved):
    assert "Recall: 100.0%" in cli("translate", saved, "--all", "--approximate").stderr
