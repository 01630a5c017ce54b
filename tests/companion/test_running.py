"""Chapters with other parameters and other data, and what is gathered from them."""

import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from itertools import product

import nbformat
import pytest
from conftest import ROOT, command, noise
from markdown_it import MarkdownIt

import biospere_lib as bs
from biospere_lib.companion.experiments import Story, load_example, recorded_or_live
from biospere_lib.companion.experiments.ablation import ablation
from biospere_lib.companion.runner import execution, parameters
from biospere_lib.companion.runner.fields import fill
from biospere_lib.companion.runner.outputs import _shows_nan
from biospere_lib.companion.runner.sources import chapters
from biospere_lib.companion.sweep.cell import run_cell
from biospere_lib.companion.sweep.grid import Cell
from biospere_lib.companion.sweep.summary import markdown_table
from biospere_lib.datasets.folders import write_folder
from biospere_lib.formats.word2vec import write_text
from biospere_lib.paper.correspond import induce


def tool(*line, cwd):
    line = [sys.executable, "-m", *map(str, line)]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True, check=False)


def as_ipynb(chapter, folder):
    tool(
        "jupytext",
        "--to",
        "ipynb",
        "--output",
        "in.ipynb",
        ROOT / f"notebooks/{chapter}.py",
        cwd=folder,
    )


def table_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_chapter_takes_a_device_a_seed_and_a_preset():
    for chapter in chapters():
        assert execution.defaults(execution.read(chapter)).keys() >= {"device", "seed", "preset"}


@pytest.mark.slow
def test_a_parameter_has_its_effect_through_our_command_and_the_plain_tools(tmp_path):
    toy = "-p", "data", "toy", "-p", "align_steps", "40"
    done = command("run", "transform", *toy, "-p", "outliers", "0", "--out", tmp_path / "a.ipynb")
    assert done.returncode == 0, done.stderr
    as_ipynb("04_transform", tmp_path)
    tool("papermill", "in.ipynb", "b.ipynb", *toy, "-p", "outliers", "0.3", cwd=tmp_path)
    assert re.search(
        r"explain\s+100% of", "".join(c.source for c in execution.read(tmp_path / "a.ipynb").cells)
    )
    assert 70 < execution.figures_of(execution.read(tmp_path / "b.ipynb"))["explained"] < 90


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"sead": "1"}, "no parameter 'sead'"),
        ({"seed": "1.5"}, "whole number"),
        ({"seeds": '["a"]'}, "JSON"),
        ({"flag": "maybe"}, "true or false"),
    ],
)
def test_a_misspelt_or_mistyped_parameter_is_an_error(given, cause):
    known = {"seed": 0, "seeds": [0], "flag": True, "name": ""}
    with pytest.raises(bs.InputError, match=cause):
        parameters.typed(given, known)
    assert parameters.typed({"flag": "false", "name": "007"}, known) == {
        "flag": False,
        "name": "007",
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "cause"),
    [("sead 1", "no parameter 'sead'"), ("seed one", "whole number"), ("preset quik", "no preset")],
)
def test_plain_papermill_is_stopped_before_any_work_and_collect_says_so(
    cli, tmp_path, given, cause
):
    as_ipynb("06_evaluation", tmp_path)
    assert tool("papermill", "in.ipynb", "out.ipynb", "-p", *given.split(), cwd=tmp_path).returncode
    code = [c for c in execution.read(tmp_path / "out.ipynb").cells if c.cell_type == "code"]
    assert "begin(" in [cell for cell in code if cell.execution_count][-1].source
    done = cli(
        "collect", tmp_path / "out.ipynb", tmp_path / "in.ipynb", "--out", tmp_path / "runs.csv"
    )
    failed, unrun = table_rows(tmp_path / "runs.csv")
    assert (done.returncode, cause in failed["error"], "not run" in unrun["error"]) == (
        1,
        True,
        True,
    )


@pytest.mark.slow
def test_twelve_papermill_runs_give_twelve_rows_that_match_the_notebooks(cli, tmp_path):
    cli("lab", tmp_path, "--no-open")
    grid = list(product((0, 1, 2, 3), (300, 600, 2000)))
    outputs = [tmp_path / f"run-{seed}-{words}.ipynb" for seed, words in grid]
    for (seed, words), out in zip(grid, outputs):
        given = json.dumps({"data": "toy", "seed": seed, "words": words})
        assert tool("papermill", "01_shape.ipynb", out, "-y", given, cwd=tmp_path).returncode == 0
    assert cli("collect", *outputs, "--out", tmp_path / "runs.csv").returncode == 0
    rows = table_rows(tmp_path / "runs.csv")
    assert [(int(row["seed"]), int(row["words"])) for row in rows] == grid
    assert len({row["few_precision"] for row in rows}) > 6
    for row, out in zip(rows, outputs, strict=True):
        shown = (one for cell in nbformat.read(out, 4).cells for one in cell.get("outputs", []))
        prose = " ".join(
            " ".join(one.get("data", {}).get("text/markdown", "") for one in shown).split()
        )
        assert f"of {row['few_words']} words gets {float(row['few_precision']):.0f}% right" in prose
        assert (row["chapter"], row["preset"], row["error"]) == ("01_shape", "quick", "")
    assert cli("collect", *outputs, "--out", tmp_path / "runs.csv").returncode == 2


@pytest.mark.parametrize(
    "word", ["<b>x</b>", "*a* _b_", "[a](b)", r"$\alpha$", "`a`", "{{n}}", "a&amp;b"]
)
def test_a_word_in_prose_stays_text(word):
    (paragraph,) = MarkdownIt().parseInline(
        fill("It is {{word}} at {{n:.2f}}", {"word": word, "n": 1})
    )
    assert [(one.type, one.content) for one in paragraph.children] == [
        ("text", f"It is {word} at 1.00")
    ]


@pytest.fixture
def folder(toy, tmp_path):
    """As a user might have it: unequal widths, capitals, and gold from a spreadsheet."""
    source, target, gold = toy
    wider = bs.Embeddings(map(str.upper, target.words), target.vectors @ noise(40, 32).svd().U.T)
    (folder := tmp_path / "my data").mkdir()
    write_text(source, folder / "source.vec")
    write_text(wider, folder / "Target.txt")
    (folder / "gold.csv").write_text("".join(f"{a};{b}\r\n" for a, b in gold.pairs), "utf-8-sig")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("has_gold", [True, False])
def test_a_folder_runs_through_chapters_and_says_what_it_was_scored_on(folder, has_gold):
    if not has_gold:
        (folder / "gold.csv").unlink()
    for chapter, more in (("1", ()), ("5", ("-p", "align_steps", 40)), ("6", ())):
        out = folder.parent / f"{chapter}.ipynb"
        done = command("run", chapter, "-p", "data", folder, *more, "--out", out)
        assert done.returncode == 0, done.stderr
        assert ("That is not accuracy" in out.read_text("utf-8")) != has_gold
        figures = execution.figures_of(execution.read(out))
        assert (figures["gold"] == "gold.csv") == has_gold
    assert figures["precision"] > 90


def test_a_sweep_takes_a_folder_and_notices_when_its_files_change(folder):
    cell = Cell(data=str(folder))
    key, scored = cell.key, run_cell(cell)
    assert min(scored["forward"], scored["backward"]) > 90
    (folder / "gold.csv").unlink()
    assert cell.key != key
    assert "no gold (1 of 1)" in markdown_table([cell.model_dump() | run_cell(cell)])


def test_a_folder_that_cannot_be_used_is_told_why(folder):
    (folder / "gold.csv").write_text("s8 t8\n")
    with pytest.raises(bs.InputError, match="chapters need 40"):
        load_example(str(folder))
    (folder / "gold.csv").unlink()
    with pytest.raises(bs.InputError, match="nothing to score with"):
        bs.load_dataset(folder).gold()
    (folder / "source.bin").touch()
    with pytest.raises(bs.InputError, match=r"source\.bin and source\.vec"):
        bs.load_dataset(folder)
    with pytest.raises(bs.InputError, match=r"named source\.\*"):
        bs.load_dataset(folder.parent)


def test_a_data_set_is_the_same_after_it_is_written_as_a_folder(tmp_path):
    toy = bs.load_dataset("toy")
    write_folder(tmp_path / "copy", toy.source, toy.target, toy.gold())
    copy = bs.load_dataset(tmp_path / "copy")
    assert (copy.target.checksum(), copy.gold().pairs) == (toy.target.checksum(), toy.gold().pairs)


@pytest.mark.slow
def test_a_nan_in_any_kind_of_output_is_found(tmp_path):
    shown = [
        "print(nan)",
        "record(score=nan)",
        "say(f'It scores {nan:.1f}%.')",
        "table(['Score'], [[nan]])",
        "table(['Score'], [[f'{nan:+.1f}']])",
        "lines([1, 2], {'score': [1, nan]}, '', '')",
        "strips({'runs': [('a', nan)]}, '')",
        "bar_film(['a'], {1: [1], 2: [nan]}, '', '')",
    ]
    words = [
        "table(['Word'], [['nan']])",
        "say('“nan” is a banana')",
        "bars(['nan'], {'n': [1]}, '')",
    ]
    head = "from math import nan\nfrom biospere_lib.companion.figures import *"
    head += "\nfrom biospere_lib.companion.recording import record"
    (source := tmp_path / "nan.py").write_text(
        "".join(f"# %%\n{c}\n\n" for c in [head, *words, *shown])
    )
    cells = execution.execute(execution.read(source), {}, "nan").cells[1:]
    assert [cell.source for cell in cells if any(map(_shows_nan, cell.outputs))] == shown


def test_the_ablations_defaults_find_its_record():
    defaults = execution.defaults(execution.read(chapters()[6]))
    del defaults["seed"]
    assert "command" in recorded_or_live(ablation, **defaults)


def test_pairs_of_frequent_words_are_judged_although_the_test_split_has_none():
    def split(name, reverse):
        chosen = pairs[:100] if name == "train" else pairs[1000:]
        return bs.Dictionary(chosen, f"MUSE s-t {name.replace('default', 'test')}")

    example = load_example("toy", "cpu")
    pairs = example.gold.pairs
    example = replace(example, dataset=replace(example.dataset, dictionaries=split))
    example = replace(example, gold=example.dataset.gold())
    found = bs.Dictionary(pairs[:40]).rows(example.source, example.target)
    found[:10, 1] = found[:10, 1].roll(1)
    assert example.share_right(found) == 75


@pytest.mark.slow
def test_the_storys_cached_maps_are_those_of_the_chosen_checkpoint():
    story = Story(load_example("toy", "cpu"), align_steps=6)
    chosen = story.training["runs"][story.training["chosen"]]
    criterion = induce(story.example.x, story.example.y, story.directions, 2000).criterion
    assert criterion == pytest.approx(max(chosen["criterion"]), abs=1e-4)
