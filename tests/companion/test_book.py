"""The book on `toy`: every page and slide in a real browser, rebuilds, and the students' pack."""

import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from conftest import ROOT, command, noise
from playwright.sync_api import expect, sync_playwright
from submissions import telltales

import biospere_lib as bs
from biospere_lib.commands import options
from biospere_lib.companion import figures
from biospere_lib.companion.figures.words import explorer
from biospere_lib.companion.report.results import Results
from biospere_lib.companion.runner import execution
from biospere_lib.companion.runner.outputs import PLOTLY
from biospere_lib.companion.runner.sources import chapters
from biospere_lib.companion.site import book, executed, slides
from biospere_lib.companion.site.shown import reader_outputs
from biospere_lib.core.errors import NotebookError
from biospere_lib.core.maps import Space
from biospere_lib.core.settings import configure
from biospere_lib.formats.cache import cache_folder
from biospere_lib.methods import BASELINES, METHODS, find_method
from biospere_lib.translation.settings import STAGES, SYSTEMS

pytestmark = pytest.mark.slow
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
SLIDES = [f"slides/{path.stem}" for path in chapters() if slides.has_slides(path.stem)]
HOSTILE = ["<script>window.ran=1</script>", "</script><img src=x onerror=window.ran=1>", r"$\(x\)$"]
GIVEN = {"data": "toy", "align_steps": 40, "seeds": [0], "words": 1500}
PARAMETERS = [part for name, value in GIVEN.items() for part in ("-p", name, value)]
AXE = {"resultTypes": ["violations"], "preload": False}  # it cannot preload from a file
CUT_OFF = (ROOT / "tests/companion/cut_off.js").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """BIOSPERE_SITE names a book that is built already, to try the pages on other data."""
    if built := os.environ.get("BIOSPERE_SITE"):
        return ROOT / built
    out = tmp_path_factory.mktemp("site")
    before = set(cache_folder().iterdir())
    done = command("book", "--out", out, *PARAMETERS, cwd=out.parent)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr.lower()
    assert {path.name for path in set(cache_folder().iterdir()) - before} <= {"work"}, "a download"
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


def visit(tab, path):
    """Open a page, and wait for its figures and equations."""
    tab.goto(path.as_uri())
    count = path.read_text("utf-8").count('class="plot"')
    expect(tab.locator(".js-plotly-plot .plot-container")).to_have_count(count)
    expect(tab.locator(".math:not(:has(mjx-container)), [data-mjx-error]")).to_have_count(0)
    expect(tab.locator(".plot-caption")).to_have_count(count)
    return count


def serious_findings(tab):
    found = Axe().run(tab, options=AXE).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    return [(one["id"], node["html"][:150]) for one in serious for node in one["nodes"][:3]]


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", PAGES)
def test_each_page_is_whole_and_accessible_in_both_themes(site, tab, name, width):
    path = site / f"{name}.html"
    assert path.stat().st_size < 3e6
    tab.set_viewport_size({"width": width, "height": 800})
    count = visit(tab, path)
    assert count or not name.startswith("notebooks/")
    tab.evaluate("document.querySelectorAll('article details').forEach(one => one.open = true)")
    tab.add_style_tag(content="* { transition: none !important; animation: none !important }")
    prose = " ".join(tab.locator("article :is(p, li, td)").all_inner_texts())
    assert not re.search(r"\$|\\[a-z]{3,}[{ ]|\\[(\[]|\{\{(?!name|score)", prose)
    assert tab.locator(".output.stderr").count() == 0
    for theme in ("light", "dark"):
        tab.emulate_media(color_scheme=theme)
        expect(tab.locator("html")).to_have_attribute("data-theme", theme)
        assert tab.evaluate(CUT_OFF) == []
        assert serious_findings(tab) == []
        if count:
            ink = tab.locator(".plot").first.evaluate("plot => getComputedStyle(plot).color")
            expect(tab.locator(".plot .ytick text").first).to_have_css("fill", ink)


def test_the_search_for_cut_off_content_finds_some(site, tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    visit(tab, site / "notebooks/01_shape.html")
    tab.add_style_tag(
        content="pre { white-space: pre !important } .xtitle { font-size: 60px !important }"
    )
    assert {fault.split()[0] for fault in tab.evaluate(CUT_OFF)} >= {"PRE", "text"}


@pytest.mark.parametrize("name", SLIDES)
def test_each_slide_fits_a_projector_and_the_arrows_turn_them(site, tab, name):
    tab.set_viewport_size({"width": 1280, "height": 720})
    assert visit(tab, site / f"{name}.html") >= 2
    assert (
        tab.evaluate(
            "[...document.querySelectorAll('section')].filter(s => s.offsetHeight > 720).map(s => s.innerText)"
        )
        == []
    )
    assert tab.evaluate(CUT_OFF) == []
    for key, top in (("ArrowRight", 720), ("ArrowRight", 1440), ("ArrowLeft", 720)):
        tab.keyboard.press(key)
        tab.wait_for_function(f"scrollY == {top}")


def test_a_hover_names_a_word_and_the_keyboard_moves_a_slider(site, tab):
    visit(tab, site / "book/intro.html")
    plot = tab.locator(".js-plotly-plot")
    plot.locator(".nsewdrag").hover(force=True)
    assert re.match(r"s\d+ and t\d+", plot.locator(".hovertext").text_content())
    cell = "JSON.stringify(document.querySelector('.js-plotly-plot').calcdata[0][0].z[0])"
    before = tab.evaluate(cell)
    tab.get_by_role("button", name="Play").focus()
    tab.keyboard.press("Tab")
    tab.keyboard.press("ArrowLeft")
    tab.wait_for_function(f"{cell} != {json.dumps(before)}")
    expect(tab.locator(".film output")).to_have_text("The two languages, as trained")


def test_a_film_plays_and_pauses(site, tab):
    tab.clock.install()
    visit(tab, site / "notebooks/04_transform.html")
    tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 60)
    film = tab.locator(".film").first
    for button, frame in (("Play", "3"), ("Pause", "3"), ("Play", "6")):
        film.get_by_role("button", name=button).click()
        tab.clock.run_for(1500)
        assert film.locator("input").input_value() == frame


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


def test_the_explorer_forgives_accents_and_slips_and_shows_one_direction(tab):
    vectors = noise(8, 6)
    english = bs.Embeddings(
        ["house", "girl", "street", "nice", "already", "a", "b", "die"], vectors
    )
    german = bs.Embeddings(
        ["die", "Mädchen", "Straße", "schön", "schon", "c", "d", "house"], vectors
    )
    tab.set_content(explorer(bs.Alignment.of(Space(), english, german), ("en", "de"), "a").data)
    for typed, shown in {
        "madchen": "Mädchen (de)",
        " STRASSE": "Straße (de)",
        "schon": "schon (de)",
        "Scho\u0308n": "schön (de)",
        "house": "house (en)",
        "die": "die (de)",
    }.items():
        tab.fill("input", typed)
        assert tab.locator("strong").all_inner_texts() == [shown]
    tab.get_by_role("button", name="as a word of en").click()
    assert tab.locator("strong").all_inner_texts() == ["die (en)"]
    for typed, meant in {"gril": "girl", "maedchen": "Mädchen", "lready": "already"}.items():
        tab.fill("input", typed)
        assert tab.get_by_role("button").first.inner_text() == meant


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


def test_the_settings_page_has_every_value_in_force_as_set_takes_it(site, tab):
    tab.goto((site / "book/reference/settings.html").as_uri())
    tables = tab.locator(".shown table").evaluate_all(
        "tables => tables.map(t => [...t.rows].map(row => [...row.cells].map(c => c.textContent)))"
    )
    methods = [(one.stages, one.presets) for one in map(find_method, [*METHODS, *BASELINES])]
    methods += [(STAGES, presets) for presets in SYSTEMS.values()]
    for (stages, presets), (header, *rows) in zip(methods, tables, strict=True):
        assert header[1:-1] == list(presets)
        assert len(rows) == sum(len(kind.model_fields) for kind in stages.values())
        for column, preset in enumerate(presets, 1):
            typed = options.settings(preset, [f"{row[0]}={row[column]}" for row in rows])[
                "settings"
            ]
            assert configure(stages, {"": {}}, "", typed) == configure(stages, presets, preset, {})


def test_words_stay_text_in_tables_figures_and_the_explorer(site, tab, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(figures.prose, "display", lambda data, raw: shown.append(data["text/html"]))
    figures.table(["Word"], [[word] for word in HOSTILE])
    figures.say(HOSTILE[1])
    side = bs.Embeddings([*HOSTILE, *"abcde"], noise(8, 4))
    shown.append(explorer(bs.Alignment.of(Space(), side, side), ("a", "b"), HOSTILE[1]).data)
    bars = figures.bar_film(HOSTILE, {HOSTILE[1]: [1, 2, 3]}, "", "")
    output = nbformat.v4.new_output("display_data", {PLOTLY: json.loads(bars.to_json())})
    shown.append(reader_outputs(nbformat.v4.new_code_cell(outputs=[output]))[0].data["text/html"])
    for name in ("plotly.min.js", "figures.js"):
        shown.append(f'<script src="{(site / "_static" / name).as_uri()}"></script>')
    (tmp_path / "page.html").write_text('<meta charset="utf-8">' + "".join(shown), "utf-8")
    tab.goto((tmp_path / "page.html").as_uri())
    tab.wait_for_selector(".ytick")
    assert sorted(tab.locator(".ytick").all_text_contents()) == sorted(HOSTILE)
    assert tab.locator(".shown td").all_text_contents() == HOSTILE
    assert tab.locator(".explorer td button").first.inner_text() == HOSTILE[1]
    assert tab.locator("output").inner_text() == HOSTILE[1]
    assert tab.evaluate("window.ran") is None


def test_each_chapter_downloads_with_and_without_solutions(site):
    for chapter in chapters():
        full, bare = (
            nbformat.read(next(site.rglob(f"{chapter.stem}{ending}.ipynb")), 4)
            for ending in ("", "_exercises")
        )
        assert any(execution.tagged(cell, "solution") for cell in full.cells)
        assert not any(execution.tagged(cell, "solution") for cell in bare.cells)
        assert execution.defaults(bare).keys() == execution.defaults(full).keys() != set()
        assert "pip install" in bare.cells[1].source


def test_only_a_change_to_its_code_or_parameters_runs_a_notebook_again(tmp_path):
    def run(prose, code, n):
        source = tmp_path / "page.py"
        source.write_text(
            '# %% tags=["parameters"]\nn = 0\n\n# %%\nimport os\n'
            "from biospere_lib.companion.recording import record\n"
            f"record(drawn=os.urandom(8).hex()){code}\n\n# %% [markdown]\n# {prose} {{{{drawn}}}}\n"
        )
        done = executed.execute_all({source: execution.read(source)}, {"n": n}, lambda *_: None)
        return done[source].cells[-1].source.split()

    (_, first), reworded = run("Once", "", 1), run("Again", "", 1)
    assert reworded == ["Again", first]
    assert len({first, run("Once", "  # new", 1)[1], run("Once", "", 2)[1]}) == 3


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("# %%\n1 / 0\n", "ZeroDivisionError"),
        ("# %%\nprint(float('nan'))\n", "shows a NaN"),
        ("# %% [markdown]\n# It scores {{score}}.\n", "records no such figure"),
    ],
)
def test_a_fault_fails_the_build_and_other_files_are_never_replaced(
    tmp_path, monkeypatch, source, cause
):
    (tmp_path / "broken.py").write_text(source)
    monkeypatch.setattr(book, "_sources", lambda: [tmp_path / "broken.py"])
    with pytest.raises(NotebookError, match=cause):
        book.build_book(tmp_path / "site")
    with pytest.raises(bs.InputError, match="not a built book"):
        book.build_book(tmp_path)


@pytest.fixture(scope="module")
def pack(site, tmp_path_factory):
    out = tmp_path_factory.mktemp("class") / "pack"
    done = command("pack", "--out", out, *PARAMETERS)
    assert done.returncode == 0, done.stderr
    assert "01_shape" not in done.stderr, "the book had run it already"
    assert command("pack", "--out", out, *PARAMETERS).returncode == 2
    return out


def solutions_in(folder):
    kinds = {".html", ".ipynb", ".py", ".md", ".txt", ".json"}
    texts = (p.read_text("utf-8") for p in folder.rglob("*") if p.suffix in kinds)
    return set().union(*map(telltales, texts))


def test_the_book_has_every_solution_and_the_pack_has_none(site, pack):
    assert len({number for number, _ in solutions_in(site / "notebooks")}) >= 25
    assert solutions_in(pack) == set()
    assert all((pack / "book" / f"{name}.html").is_file() for name in PAGES + SLIDES)
    assert "jupyterlab" in (pack / "requirements.txt").read_text()


def test_the_pack_runs_its_first_chapters_from_its_own_library_and_data(pack, tmp_path):
    env = os.environ | {"BIOSPERE_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    for chapter in chapters()[:2]:
        notebook = nbformat.read(pack / f"{chapter.stem}.ipynb", 4)
        notebook.cells.append(
            nbformat.v4.new_code_cell("import biospere_lib; biospere_lib.__file__")
        )
        nbformat.write(notebook, copy := tmp_path / "copy.ipynb")
        line = [sys.executable, "-m", "papermill", copy, copy]
        subprocess.run(line, cwd=pack, env=env, check=True, capture_output=True)
        done = nbformat.read(copy, 4)
        assert str(pack) in done.cells[-1].outputs[0].data["text/plain"]
        assert execution.figures_of(done)["data"] == "data/toy"
        shown = json.dumps([cell.get("outputs") for cell in done.cells])
        assert "It is not written yet" in shown
        assert "{{" not in shown
    assert {path.name for path in (tmp_path / "cache").iterdir()} == {"work"}
