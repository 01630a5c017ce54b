"""Build the site from the executed notebooks."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat

from ...core.errors import InputError, NotebookError
from ...core.progress import Progress, silent
from ..course.handouts import handout
from ..runner.execution import defaults, read
from ..runner.fields import FIELD
from ..runner.parameters import check_common, typed
from ..runner.sources import book_root, chapters
from .executed import execute_all
from .pages import as_page
from .slides import as_slides, has_slides

PROFILES: dict[str, dict[str, str]] = {
    "quick": {},
    "paper": {"data": "fasttext-en-de", "preset": "paper", "words": "25000"},
}
MANIFEST = ".biospere-book"
"""Lists the files of the last build, which are the only ones that the next may replace."""


def build_book(
    out: Path,
    profile: str = "quick",
    given: Mapping[str, str] = {},
    progress: Progress = silent,
    solutions: bool = True,
) -> Path:
    """Build the site in `out` and return its front page. A parameter goes to all that have it."""
    parameters = book_parameters(profile, given)
    if out.exists() and not (out / MANIFEST).is_file() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} holds files that are not a built book; use another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / MANIFEST).touch()
    progress("Running the notebooks", 0, 1)
    executed = execute_all({source: read(source) for source in _sources()}, parameters, progress)
    with tempfile.TemporaryDirectory() as folder:
        progress("Writing the pages", 0, 1)
        draft = _copy_sources(Path(folder))
        for source, notebook in executed.items():
            _write_page(notebook, source, draft, solutions)
        _publish(_run_sphinx(draft), out)
    return out / "index.html"


def book_parameters(profile: str, given: Mapping[str, str]) -> dict[str, Any]:
    if profile not in PROFILES:
        raise InputError(f"There is no profile {profile!r}; choose {' or '.join(PROFILES)}.")
    known = {name: value for one in _sources() for name, value in defaults(read(one)).items()}
    check_common(parameters := typed(PROFILES[profile] | dict(given), known))
    return parameters


def _sources() -> list[Path]:
    pages = (book_root() / "book").glob("[a-z]*.py"), (book_root() / "book/reference").glob("*.py")
    return chapters() + sorted(path for folder in pages for path in folder)


def _copy_sources(draft: Path) -> Path:
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(book_root() / name, draft)
    shutil.copytree(book_root() / "book", draft / "book")
    for name in ("notebooks/downloads", "_build/html/slides"):
        (draft / name).mkdir(parents=True)
    return draft


def _write_page(
    notebook: nbformat.NotebookNode, source: Path, draft: Path, solutions: bool
) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (field := FIELD.search(cell.source)):
            raise NotebookError(
                f"{source.name} has the field {field[0]}, and records no such figure."
            )
    page, is_chapter = draft / source.relative_to(book_root()), source in chapters()
    stem = source.stem if is_chapter else None
    nbformat.write(as_page(notebook, stem, solutions), page.with_suffix(".ipynb"))
    if is_chapter:
        for ending, solved in (("_exercises", False), ("", True))[: 1 + solutions]:
            copy = handout(source, defaults(notebook), solved, alone=True)
            nbformat.write(copy, page.parent / "downloads" / f"{stem}{ending}.ipynb")
    if is_chapter and has_slides(source.stem):
        slides = draft / "_build/html/slides" / f"{stem}.html"
        slides.write_text(as_slides(notebook, source.stem), "utf-8")


def _run_sphinx(draft: Path) -> Path:
    script = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", script, "build", str(draft), "-W", "--keep-going", "-q"]
    done = subprocess.run(command, capture_output=True, errors="replace", check=False)
    if done.returncode:
        raise NotebookError(f"Jupyter Book failed:\n{done.stderr}")
    return draft / "_build/html"


def _publish(site: Path, out: Path) -> None:
    """Copy the site in, and remove what only the last build had."""
    built = {str(path.relative_to(site)) for path in site.rglob("*") if path.is_file()}
    stale = set((out / MANIFEST).read_text("utf-8").splitlines()) - built
    shutil.copytree(site, out, dirs_exist_ok=True)
    for path in out.rglob("*"):
        if str(path.relative_to(out)) in stale:
            path.unlink()
    (out / MANIFEST).write_text("\n".join(sorted(built)), "utf-8")
