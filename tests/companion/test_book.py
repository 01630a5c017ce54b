"""Every notebook on `toy`, and every page in a real browser."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
import yaml
from conftest import ROOT, command, noise
from playwright.sync_api import sync_playwright

import biospere_lib as bs
from biospere_lib.companion import figures
from biospere_lib.companion.experiments import Story, load_example, recorded_or_live
from biospere_lib.companion.experiments.ablation import ablation
from biospere_lib.companion.figures.words import explorer
from biospere_lib.companion.report.results import Results
from biospere_lib.companion.runner import book, execution
from biospere_lib.companion.runner.outputs import _shows_nan
from biospere_lib.companion.runner.pages import as_page
from biospere_lib.companion.runner.sources import chapters
from biospere_lib.core.errors import NotebookError
from biospere_lib.core.maps import Space
from biospere_lib.paper.correspond import induce

pytestmark = pytest.mark.slow
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
HOSTILE = ["<script>window.ran=1</script>", "</script><img src=x onerror=window.ran=1>", r"$\(x\)$"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    given = {"data": "toy", "align_steps": 40, "seeds": [0], "words": 1500}
    options = [part for name, value in given.items() for part in ("-p", name, value)]
    done = command("book", "--out", out, *options, cwd=out.parent)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr.lower()
    return out


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("neither chromium nor google-chrome is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser):
    """A page that fails its test on any error or any request that leaves the disk."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.route(re.compile("^http"), lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    page.close()
    assert faults == []


@pytest.mark.parametrize("name", PAGES)
def test_each_page_draws_its_figures_and_equations(site, tab, name):
    path = site / f"{name}.html"
    html = path.read_text("utf-8")
    assert len(html.encode()) < 3e6
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(path.as_uri())
    count = html.count('class="plotly-graph-div"')
    tab.wait_for_function(
        f"document.querySelectorAll('.js-plotly-plot .plot-container').length == {count}"
    )
    tab.wait_for_function(
        "[...document.querySelectorAll('.math')].every(m => m.querySelector('mjx-container'))"
    )
    assert tab.locator("mjx-container [data-mjx-error]").count() == 0
    assert not re.search(
        r"\$|\\[a-z]{3,}[{ ]|\\[(\[]", tab.locator("article.bd-article").inner_text()
    )
    assert tab.locator(".output.stderr").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    if name.startswith("notebooks/"):
        assert count >= 1
        assert (
            tab.locator(".exercise").count() == tab.locator(".solution.toggle-hidden").count() == 3
        )


def test_a_hover_names_a_word_and_a_slider_changes_the_data(site, tab):
    tab.goto((site / "book/intro.html").as_uri())
    plot = tab.locator(".js-plotly-plot")
    plot.locator(".nsewdrag").hover(force=True)
    assert re.match(r"s\d+ and t\d+", plot.locator(".hovertext").text_content())
    cell = "JSON.stringify(document.querySelector('.js-plotly-plot').calcdata[0][0].z[0])"
    before = tab.evaluate(cell)
    plot.locator(".slider-rail-touch-rect").click(position={"x": 12, "y": 8}, force=True)
    tab.wait_for_function(f"{cell} != {json.dumps(before)}")


def test_the_explorer_translates_what_is_typed(site, tab):
    tab.goto((site / "book/explorer.html").as_uri())
    word, translation = bs.load_dataset("toy").gold().pairs[40]
    tab.fill(".explorer input", word.upper())
    first = tab.locator(".explorer td button").first
    assert first.inner_text() == translation
    first.click()
    assert tab.locator(".explorer td button").first.inner_text() == word
    tab.fill(".explorer input", "<b>x")
    assert "“<b>x” is not among" in tab.locator(".explorer").inner_text()


def test_a_reader_sorts_a_table_switches_its_measure_and_sees_each_seed(site, tab):
    tab.goto((site / "book/claims.html").as_uri())
    table, runs = (
        tab.locator(".scores").last,
        Results("spacy-table4").cells["Bad-GAN", "spacy-en-de"],
    )

    def column():
        cells = table.locator("tbody td:first-of-type strong").all_text_contents()
        return [float(text.rstrip("†")) for text in cells]

    at_1 = column()
    table.locator("select").select_option("Precision at 10")
    assert all(before < after for before, after in zip(at_1, column(), strict=True))
    assert table.locator(".paper").count() == 0
    for descending in (True, False):
        table.get_by_role("button", name="en→de").click()
        assert column() == sorted(column(), reverse=descending)
    table.get_by_label("Show each seed").check()
    shown = table.locator("tbody tr").filter(has=tab.get_by_text("Bad-GAN", exact=True))
    seeds = re.findall(r"seed \d: ([\d.]+)", shown.locator("td").first.inner_text())
    assert list(map(float, seeds)) == pytest.approx([run["at_10"][0] for run in runs], abs=0.06)


def test_words_stay_text_in_tables_figures_and_the_explorer(site, tab, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(figures.prose, "display", lambda data, raw: shown.append(data["text/html"]))
    figures.table(["Word"], [[word] for word in HOSTILE])
    figures.say(HOSTILE[1])
    side = bs.Embeddings([*HOSTILE, *"abcde"], noise(8, 4))
    shown.append(explorer(bs.Alignment.of(Space(), side, side), ("a", "b"), HOSTILE[1]).data)
    figure = json.loads(figures.bars(HOSTILE, {"n": [1, 2, 3]}, "").to_json())
    output = nbformat.v4.new_output("display_data", {"application/vnd.plotly.v1+json": figure})
    cell = nbformat.v4.new_code_cell("x", outputs=[output], metadata={"tags": []})
    drawn = as_page(nbformat.v4.new_notebook(cells=[cell]), "x", False).cells[0].outputs[0]
    script = (
        f'<meta charset="utf-8"><script src="{(site / "_static/plotly.min.js").as_uri()}"></script>'
    )
    (tmp_path / "page.html").write_text(script + "".join(shown) + drawn.data["text/html"], "utf-8")
    tab.goto((tmp_path / "page.html").as_uri())
    tab.wait_for_selector(".ytick")
    assert sorted(tab.locator(".ytick").all_text_contents()) == sorted(HOSTILE)
    assert tab.locator(".shown td").all_text_contents() == HOSTILE
    assert tab.locator(".explorer td button").first.inner_text() == HOSTILE[1]
    assert tab.evaluate("window.ran") is None


def test_each_chapter_downloads_with_and_without_solutions(site):
    for chapter in chapters():
        full, bare = (
            nbformat.read(next(site.rglob(f"{chapter.stem}{ending}.ipynb")), 4)
            for ending in ("", "_exercises")
        )
        counts = [
            sum(execution.tagged(cell, "solution") for cell in one.cells) for one in (full, bare)
        ]
        assert counts[0] >= 3
        assert counts[1] == 0
        assert execution.defaults(bare).keys() == execution.defaults(full).keys() != set()


def said(path):
    outputs = (out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", []))
    return " ".join(out.get("data", {}).get("text/plain", "") for out in outputs)


def test_a_parameter_has_its_effect_through_our_command_and_the_plain_tools(tmp_path):
    toy = "-p", "data", "toy", "-p", "align_steps", "40"
    done = command("run", "transform", *toy, "-p", "outliers", "0", "--out", tmp_path / "a.ipynb")
    assert done.returncode == 0, done.stderr
    for line in (
        ["jupytext", "--to", "ipynb", "--output", "in.ipynb", ROOT / "notebooks/04_transform.py"],
        ["papermill", "in.ipynb", "b.ipynb", *toy, "-p", "outliers", "0.3"],
    ):
        subprocess.run([sys.executable, "-m", *line], cwd=tmp_path, check=True, capture_output=True)
    none, some = (int(re.search(r"explain (\d+)%", said(tmp_path / f"{n}.ipynb"))[1]) for n in "ab")
    assert none == 100
    assert 70 < some < 90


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
        execution.typed(given, known)
    assert execution.typed({"flag": "false", "name": "007"}, known) == {
        "flag": False,
        "name": "007",
    }


def test_a_failing_cell_fails_the_build_and_other_files_are_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("# %%\n1 / 0\n")
    monkeypatch.setattr(book, "chapters", lambda: [tmp_path / "broken.py"])
    with pytest.raises(NotebookError, match="ZeroDivisionError"):
        book.build_book(tmp_path / "site")
    with pytest.raises(bs.InputError, match="not a built book"):
        book.build_book(tmp_path)


def test_a_nan_in_any_kind_of_output_fails_the_build(tmp_path, monkeypatch):
    shown = [
        "print(nan)",
        "say(f'It scores {nan:.1f}%.')",
        "table(['Score'], [[nan]])",
        "table(['Score'], [[f'{nan:+.1f}']])",
        "lines([1, 2], {'score': [1, nan]}, '', '')",
        "strips({'runs': [('a', nan)]}, '')",
        "movie({1: {'a': Points([[0, 1]])}, 2: {'a': Points([[nan, 1]])}}, '')",
    ]
    words = [
        "table(['Word'], [['nan']])",
        "say('“nan” is a banana')",
        "bars(['nan'], {'n': [1]}, '')",
    ]
    head = "from math import nan\nfrom biospere_lib.companion.figures import *"
    (source := tmp_path / "nan.py").write_text(
        "".join(f"# %%\n{c}\n\n" for c in [head, *words, *shown])
    )
    cells = execution.execute(execution.read(source), {}, "nan").cells[1:]
    assert [cell.source for cell in cells if any(map(_shows_nan, cell.outputs))] == shown
    monkeypatch.setattr(book, "chapters", lambda: [source])
    with pytest.raises(NotebookError, match="shows a NaN"):
        book.build_book(tmp_path / "site")


def test_without_its_data_the_ablations_defaults_find_its_record():
    defaults = execution.defaults(execution.read(chapters()[6]))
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


def test_the_storys_cached_maps_are_those_of_the_chosen_checkpoint():
    story = Story(load_example("toy", "cpu"), align_steps=6)
    chosen = story.training["runs"][story.training["chosen"]]
    criterion = induce(story.example.x, story.example.y, story.directions, 2000).criterion
    assert criterion == pytest.approx(max(chosen["criterion"]), abs=1e-4)
