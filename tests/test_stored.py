"""What earlier releases stored opens whole, and gives the answers that they gave."""

import json
import shutil

import pytest
import torch
from conftest import STORED

import biospere_lib as bs
from biospere_lib import translation

RELEASE = STORED / "0.2.0"
"""Written by commit cfae6ff from generated data, with what it answered in answers.json."""
ANSWERS = json.loads((RELEASE / "answers.json").read_text())


def test_an_alignment_is_whole():
    loaded = bs.load_alignment(RELEASE / "alignment", "cpu")
    report = json.loads((RELEASE / "alignment/report.json").read_text())
    assert loaded.report | {"format_version": 1} == report
    assert (len(loaded.seeds), loaded.spelling) == (report["seed_pairs"], True)
    for name in ("source", "target"):
        exported = bs.Embeddings(*read_export(RELEASE / f"alignment/{name}.vec"))
        assert getattr(loaded, name).words == exported.words
        torch.testing.assert_close(getattr(loaded, name).vectors, exported.vectors)


def read_export(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    return [row[0] for row in rows], [list(map(float, row[1:])) for row in rows]


def test_an_alignment_gives_the_same_answers():
    loaded = bs.load_alignment(RELEASE / "alignment", "cpu")
    for reverse, answers in enumerate((ANSWERS["translate"], ANSWERS["reverse"])):
        for word, found in loaded.translate(answers, 3, bool(reverse)).items():
            assert found == [pytest.approx(tuple(one), abs=1e-4) for one in answers[word]]
        mapped = loaded.map(torch.arange(8.0), bool(reverse))
        assert mapped.tolist() == pytest.approx(ANSWERS["map"][reverse], abs=1e-5)
    result = bs.evaluate(loaded, bs.Dictionary(ANSWERS["gold"]))
    scores = result.csls.precision_at_1, result.csls.mrr, result.cosine.mrr
    assert [result.words, result.seed_words, *scores] == ANSWERS["scores"]
    exported = bs.load_dictionary(RELEASE / "alignment/dictionary.tsv").pairs
    # The pairs that the user gave now take the place of any that were found for their words.
    found = {pair for pair in exported if pair[0] not in dict(loaded.seeds)}
    assert {pair[:2] for pair in loaded.dictionary()} == found | set(loaded.seeds)


def test_a_translator_gives_the_same_answers():
    translator = translation.load_translator(RELEASE / "translator", "cpu")
    assert (translator.report["system"], translator.report["steps"]) == ("lample", 384)
    for lines, reverse, beam, expected in ANSWERS["sentences"]:
        assert translator.translate(lines, reverse, beam) == expected


def test_a_sweep_resumes_with_nothing_left_to_run(cli, tmp_path, monkeypatch):
    monkeypatch.delattr("biospere_lib.companion.sweep.cluster._client")
    shutil.copytree(RELEASE / "sweep/cells", tmp_path / "cells")
    assert cli("sweep", RELEASE / "grid.yml", "--out", tmp_path).returncode == 0
    for name in ("results.json", "results.csv", "table.md"):
        written, stored = (folder / name for folder in (tmp_path, RELEASE / "sweep"))
        assert written.read_text("utf-8") == stored.read_text("utf-8")


def test_an_alignment_of_the_first_release_opens():
    loaded = bs.load_alignment(STORED / "0.1.0", "cpu")
    assert [one[0].word for one in loaded.translate(["s1", "s7"]).values()] == ["t1", "t7"]
    assert (len(loaded.source), loaded.report["method"]) == (300, "fast")
    assert loaded.map(torch.ones(8)).norm() == pytest.approx(1)


def test_a_translator_of_the_first_release_opens():
    translator = translation.load_translator(STORED / "0.1.0", "cpu")
    assert translator.translate("adja nounb verbc nound .") == ["xnounb xadja xnound xverbc ."]
