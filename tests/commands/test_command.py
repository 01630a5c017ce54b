"""The command, as a process."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import command, contents, noise
from typer.main import get_command

import biospere_lib as bs
from biospere_lib.commands.cli import app
from biospere_lib.core.maps import Space
from biospere_lib.formats.word2vec import write_text


@pytest.mark.slow
def test_the_demo_runs_offline_on_toy():
    result = command("demo", "--data", "toy")
    assert result.returncode == 0, result.stderr
    (row,) = [line for line in result.stdout.splitlines() if line.startswith("CSLS")]
    assert float(row.split()[1]) > 95


@pytest.mark.slow
def test_align_then_translate_then_evaluate(toy_files, tmp_path):
    source, target, gold = toy_files
    done = command("align", source, target, "--out", tmp_path, "--set", "tune.steps=3", "--json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["aligned"] is True
    assert len(report["history"]["tune"]) == 3
    assert json.loads((tmp_path / "report.json").read_text()) == report | {"format_version": 1}
    assert command("translate", tmp_path, "t8", "--reverse").stdout.startswith("t8\ts8\t")
    scores = json.loads(command("evaluate", tmp_path, gold, "--json").stdout)
    assert scores["csls"]["precision_at_1"] > 95
    assert scores["dictionary"] == "gold.txt"


@pytest.mark.slow
def test_translate_reads_standard_input_and_goes_on_past_an_unknown_word(saved):
    result = command("translate", saved, "-k", 1, input="\ufeffs8\r\n\r\ns100x\r\nS8\r\n")
    assert [line.split("\t")[:2] for line in result.stdout.splitlines()] == [
        ["s8", "t8"],
        ["S8", "t8"],
    ]
    assert result.returncode == 2
    assert "did you mean 's100'" in result.stderr


@pytest.mark.slow
def test_a_failed_run_exits_with_3_and_writes_only_its_report(toy_files, saved, tmp_path):
    write_text(bs.Embeddings(map(str, range(900)), noise(900, 32)), tmp_path / "noise.vec")
    hopeless = ("align", toy_files[0], tmp_path / "noise.vec", "--set", "search.starts=1")
    result = command(*hopeless, "--out", tmp_path / "new")
    assert (result.returncode, result.stdout) == (3, "")
    assert "--seed-dictionary" in result.stderr
    assert list(contents(tmp_path / "new")) == ["report.json"]
    assert json.loads((tmp_path / "new/report.json").read_text())["aligned"] is False
    with pytest.raises(bs.InputError, match="its run failed"):
        bs.load_alignment(tmp_path / "new")

    shutil.copytree(saved, tmp_path / "old")
    assert command(*hopeless, "--out", tmp_path / "old", "--overwrite").returncode == 3
    after = contents(tmp_path / "old")
    assert json.loads(after.pop("failed-report.json"))["aligned"] is False
    assert after == contents(saved)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("align missing.vec {target} --out {new}", "Cannot read missing.vec"),
        ("align {source} {target} --out {new} --device cuda:99", "is missing"),
        ("align {source} {target} --out {saved}", "--overwrite"),
        ("align {saved}/source.vec {target} --out {saved} --overwrite", "is an input"),
        ("align {source} {target} --out {gold}/out", "not a writable folder"),
        ("align {target} {source} --out {new} --seed-dictionary {gold}", "swapped"),
        ("evaluate {saved} {gold} --reverse", "swapped"),
        ("translate {new} dog", "holds no alignment"),
        ("data fetch klingon", "no data set"),
    ],
)
def test_bad_input_gets_a_sentence_and_status_2_before_any_work(
    cli, toy_files, saved, tmp_path, line, cause
):
    names = dict(zip(("source", "target", "gold"), toy_files, strict=True))
    result = cli(*(p.format(**names, saved=saved, new=tmp_path / "new") for p in line.split()))
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert "Starts" not in result.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_words_come_out_as_utf8_whatever_the_systems_code_page(tmp_path):
    side = bs.Embeddings(["dog", "собака"], noise(2, 3))
    bs.Alignment.of(Space(), side, side).save(tmp_path)
    done = command("translate", tmp_path, "dog", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "dog\tсобака" in done.stdout


def test_every_help_text_has_an_example():
    commands = [get_command(app)]
    for one in commands:
        assert "Example: biospere" in one.help
        commands += getattr(one, "commands", {}).values()


@pytest.mark.slow
def test_help_needs_no_torch_and_the_core_no_extras():
    script = """
import sys, biospere_lib.commands.cli
assert "torch" not in sys.modules
import biospere_lib.fitting
heavy = {"dask", "ot", "plotly", "polars", "papermill", "pooch"}
assert not heavy & set(sys.modules)
assert not [name for name in sys.modules if name.startswith("biospere_lib.methods.baselines.")]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
