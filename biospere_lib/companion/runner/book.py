"""Execute every notebook, and build the site from the results."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbformat

from ...core.errors import InputError, NotebookError
from ...core.progress import Progress, silent
from .execution import defaults, execute, read, typed
from .outputs import refuse_nan
from .pages import as_download, as_page
from .sources import book_root, chapters

PROFILES: dict[str, dict[str, str]] = {
    "quick": {},
    "paper": {"data": "fasttext-en-de", "preset": "paper", "words": "25000"},
}
MANIFEST = ".biospere-book"
"""Lists the files of the last build, which are the only ones that the next may replace."""


def build_book(
    out: Path, profile: str = "quick", given: Mapping[str, str] = {}, progress: Progress = silent
) -> Path:
    """Build the site in `out` and return its front page. A parameter goes to all that have it."""
    if profile not in PROFILES:
        raise InputError(f"There is no profile {profile!r}; choose {' or '.join(PROFILES)}.")
    sources = chapters() + sorted((book_root() / "book").glob("[a-z]*.py"))
    sources += sorted((book_root() / "book/reference").glob("*.py"))
    notebooks = {source: read(source) for source in sources}
    known = {name: value for one in notebooks.values() for name, value in defaults(one).items()}
    parameters = typed(PROFILES[profile] | dict(given), known)
    if out.exists() and not (out / MANIFEST).is_file() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} holds files that are not a built book; use another --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / MANIFEST).touch()
    with tempfile.TemporaryDirectory() as folder:
        draft = _copy_sources(Path(folder))
        for source, notebook in notebooks.items():
            progress(source.stem, 0, 1)
            own = {name: parameters[name] for name in defaults(notebook) if name in parameters}
            executed = execute(notebook, own, source.name)
            refuse_nan(executed, source.name)
            _write_page(executed, source, draft)
            progress(source.stem, 1, 1)
        progress("Writing the pages", 0, 1)
        _publish(_run_sphinx(draft), out)
    return out / "index.html"


def _copy_sources(draft: Path) -> Path:
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(book_root() / name, draft)
    shutil.copytree(book_root() / "book", draft / "book")
    (draft / "notebooks/downloads").mkdir(parents=True)
    return draft


def _write_page(notebook: nbformat.NotebookNode, source: Path, draft: Path) -> None:
    page, is_chapter = draft / source.relative_to(book_root()), source in chapters()
    nbformat.write(as_page(notebook, source.stem, is_chapter), page.with_suffix(".ipynb"))
    if is_chapter:
        for ending, solutions in (("", True), ("_exercises", False)):
            copy = page.parent / "downloads" / f"{source.stem}{ending}.ipynb"
            nbformat.write(as_download(notebook, solutions), copy)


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
