"""What is stored opens whole, and nothing that was there is lost."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from conftest import contents, noise
from safetensors.torch import load_file, save_file

import biospere_lib as bs
from biospere_lib.core.maps import Space
from biospere_lib.formats import results


@pytest.fixture
def folder(saved, tmp_path):
    shutil.copytree(saved, tmp_path / "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    return tmp_path / "out"


def other(words=("a", "b")):
    return bs.Alignment.of(Space(), *[bs.Embeddings(words, noise(len(words), 3))] * 2)


@pytest.mark.slow
def test_a_saved_alignment_loads_whole(toy, tmp_path):
    seeds = bs.Dictionary(toy[2].pairs[:200])
    fitted = bs.fit(*toy[:2], device="cpu", seed_dictionary=seeds, spelling=True)
    fitted.save(tmp_path)
    loaded = bs.load_alignment(tmp_path, "cpu")
    assert loaded.dictionary() == fitted.dictionary()
    assert bs.evaluate(loaded, toy[2]) == bs.evaluate(fitted, toy[2])
    assert loaded.report == json.loads(json.dumps(fitted.report))
    for reverse in (False, True):
        assert torch.equal(loaded.map(noise(5, 32), reverse), fitted.map(noise(5, 32), reverse))


def test_one_vector_maps_as_in_a_batch_and_as_in_the_export_that_gensim_reads(saved, toy, gensim):
    loaded = bs.load_alignment(saved, "cpu")
    for reverse, name in enumerate(("source.vec", "target.vec")):
        exported, raw = gensim.KeyedVectors.load_word2vec_format(saved / name), toy[reverse]
        assert exported.index_to_key == raw.words
        batch = loaded.map(raw.vectors.numpy(), reverse)
        torch.testing.assert_close(loaded.map(raw.vectors[17], reverse), batch[17])
        torch.testing.assert_close(torch.tensor(exported.vectors), batch)


def test_a_word_stays_one_field_in_the_export(tmp_path):
    other(["=1+1", '"', "<script>", "new york"]).save(tmp_path)
    assert bs.load_embeddings(tmp_path / "source.vec").words[3] == "new\xa0york"
    assert bs.load_alignment(tmp_path).source.words[3] == "new york"


def test_a_result_is_replaced_only_on_request_and_only_in_its_own_files(folder):
    before = contents(folder)
    with pytest.raises(bs.InputError, match="--overwrite"):
        other().save(folder)
    assert contents(folder) == before
    other().save(folder, overwrite=True)
    assert bs.load_alignment(folder).source.words == ["a", "b"]
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interruption_or_a_full_disk_leaves_the_earlier_result(folder, monkeypatch, fault):
    def fail(*_):
        raise fault

    before = contents(folder)
    monkeypatch.setattr(results, "_write_report", fail)
    with pytest.raises(type(fault)):
        other().save(folder, overwrite=True)
    assert contents(folder) == before


KILLED = """
import os, pathlib, sys, torch, biospere_lib as bs
from biospere_lib.core.maps import Space
real = getattr(pathlib.Path, sys.argv[2])
def die(*arguments):
    if sys.argv[2] == "replace":
        real(*arguments)
    os._exit(9)
setattr(pathlib.Path, sys.argv[2], die)
bs.Alignment.of(Space(), *[bs.Embeddings("ab", torch.eye(2))] * 2).save(sys.argv[1], True)
"""


@pytest.mark.parametrize(("dying_call", "words"), [("rename", 1203), ("replace", 2)])
@pytest.mark.slow
def test_a_kill_leaves_one_whole_result(folder, dying_call, words):
    assert subprocess.run([sys.executable, "-c", KILLED, folder, dying_call]).returncode == 9
    assert len(bs.load_alignment(folder).source) == words
    assert len(bs.load_embeddings(folder / "source.vec")) == words
    other().save(folder, overwrite=True)


def test_a_loaded_alignment_does_not_hold_on_to_its_file(folder):
    loaded = bs.load_alignment(folder, "cpu")
    before, path = loaded.source.vectors.clone(), folder / "alignment.safetensors"
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))
    assert torch.equal(loaded.source.vectors, before)


def test_a_newer_or_damaged_file_is_refused(folder):
    path = folder / "alignment.safetensors"
    tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
    save_file(tensors, path, {"format_version": "2"})
    with pytest.raises(bs.InputError, match="upgrade"):
        bs.load_alignment(folder)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(bs.InputError, match="damaged"):
        bs.load_alignment(folder)
