"""The chapters as notebooks to work in, made from the same sources as the book."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ...formats.staging import written_whole
from ..runner.execution import read, set_parameters, tagged
from ..runner.fields import FIELD
from ..runner.sources import book_root, chapters

LINK = re.compile(r"\[([^][]+)\]\((?!https?:)([^()\s]+)\)")
"""A link to another place in the book."""
BLANK = "raise NotImplementedError  # write your code in place of this line"
SHOWING = "record(", "describe(", "diagram(", "library_code(", "say_recorded("
INSTALLING = """\
**To run this notebook**, install BioSpere with Python 3.14 or later. In its source folder, run
`pip install ".[lab]"`, and then `jupyter lab`. The default data is downloaded once; with
`data = "toy"` in the next cell, nothing is."""


def write_lab(folder: Path) -> list[Path]:
    """Write the students' notebooks that the folder lacks, and return those."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = {source: folder / f"{source.stem}.ipynb" for source in chapters()}
    missing = {
        source: path for source, path in paths.items() if not path.exists(follow_symlinks=False)
    }
    for source, path in missing.items():
        with written_whole(path) as partial:
            nbformat.write(handout(source), partial)
    return list(missing.values())


def handout(
    source: Path, parameters: Mapping[str, Any] = {}, solutions: bool = False, alone: bool = False
) -> NotebookNode:
    """A notebook that travels `alone` says how to install, and has no links to other chapters."""
    notebook, glossary = read(source), _glossary()
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "biospere": {"chapter": source.stem},
    }
    set_parameters(notebook, parameters)
    used: set[str] = set()

    def relinked(link: re.Match) -> str:
        page, _, term = link[2].partition("#")
        if page.endswith("glossary.md") and term:
            used.add(term)
            return f"[{link[1]}](#{glossary[term].splitlines()[0].replace(' ', '-')})"
        return link[1] if alone or "/" in page else link[0]

    cells = [
        c for c in notebook.cells if solutions or c.cell_type == "code" or not tagged(c, "solution")
    ]
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = LINK.sub(relinked, cell.source)
        elif tagged(cell, "solution") and not solutions:
            cell.source, cell.metadata.tags = f"{signature(cell.source)}\n    {BLANK}", ["answer"]
    terms = (f"### {LINK.sub(r'\1', glossary[term])}" for term in sorted(used))
    if used:
        cells.append(new_markdown_cell("\n\n".join(["## Terms in this chapter", *terms])))
    if alone:
        cells.insert(1, new_markdown_cell(INSTALLING))
    notebook.cells = list(map(_folded, cells))
    return notebook


def hides_code(cell: NotebookNode) -> bool:
    """Whether a cell is only there to show something, so that a reader can do without its code."""
    return cell.source.startswith(SHOWING) or tagged(cell, "remove-input")


def _glossary() -> dict[str, str]:
    """Each entry, from its heading on, by the anchor that the book gives it."""
    entries = (book_root() / "book/glossary.md").read_text("utf-8").split("\n## ")[1:]
    return {entry.splitlines()[0].lower().replace(" ", "-"): entry.strip() for entry in entries}


def signature(solution: str) -> str:
    """A function's first line and its docstring."""
    (function,) = ast.parse(solution).body
    assert isinstance(function, ast.FunctionDef)
    return "\n".join(solution.splitlines()[: function.body[0].end_lineno])


def _folded(cell: NotebookNode) -> NotebookNode:
    """Prose with fields becomes a cell that shows it, since no runner will fill it in."""
    if cell.cell_type == "markdown" and FIELD.search(cell.source):
        cell = new_code_cell(
            "# Run this cell to read about your results.\n"
            f'from biospere_lib.companion.recording import narrate\n\nnarrate(r"""\n{cell.source}\n""")',
            metadata={"tags": ["remove-input"]},
        )
    if cell.cell_type == "code" and hides_code(cell):
        cell.metadata["jupyter"] = {"source_hidden": True}
    return cell
