"""Turn an executed notebook into a page of the book.

The sources are plain Markdown with cell tags, so that they read well in JupyterLab too.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import count, islice

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..course.handouts import hides_code, signature
from ..runner.execution import tagged
from .shown import reader_outputs
from .slides import has_slides


def as_page(notebook: NotebookNode, stem: str | None, solutions: bool = True) -> NotebookNode:
    """`stem` names a chapter. Any other page shows none of its code."""
    page = deepcopy(notebook)
    page.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
    }
    page.metadata["language_info"] = {"name": "python", "pygments_lexer": "python"}
    numbers = (f"**Figure {int(stem[:2])}.{n}.** " if stem else "" for n in count(1))
    for cell in page.cells:
        cell.metadata = {"tags": list(cell.metadata.get("tags", []))}
        if cell.cell_type == "code":
            cell.outputs = reader_outputs(cell)
            if not stem or hides_code(cell):
                cell.metadata.tags.append("remove-input")
        elif tagged(cell, "caption"):
            cell.source = f"```{{div}} plot-caption\n{next(numbers)}{cell.source}\n```"
    if stem:
        page.cells = _chapter(page.cells, stem, solutions)
    return page


def _chapter(cells: list[NotebookNode], stem: str, solutions: bool) -> list[NotebookNode]:
    """A reader meets the question and the diagram first, so the parameters and imports go last."""
    opening, parameters, imports, *body = cells
    imports.metadata.tags.append("hide-input")
    links = [f"{{download}}`the notebook <downloads/{stem}_exercises.ipynb>`"]
    links += [f"{{download}}`the notebook with solutions <downloads/{stem}.ipynb>`"] * solutions
    links += [f'<a href="../slides/{stem}.html">the slides</a>'] * has_slides(stem)
    running = new_markdown_cell(
        f"## Run this chapter\n\nTake {', or '.join(links)}. This page was made with the parameters "
        "below, and you can [rerun it with others](../book/reference/running.md)."
    )
    return [opening, *_with_exercises(body, solutions), running, parameters, imports]


def _with_exercises(cells: list[NotebookNode], solutions: bool) -> Iterator[NotebookNode]:
    """An exercise is four cells: the task, the solution, its explanation and the check."""
    rest = iter(cells)
    for cell in rest:
        if not tagged(cell, "exercise"):
            yield cell
            continue
        code, why, _ = (one.source for one in islice(rest, 3))
        _, title, task = re.split(r"\.?\*\*\s*", cell.source, maxsplit=2)
        yield _box(f"{{admonition}} {title}\n:class: exercise", task, _fenced(signature(code)))
        if solutions:
            yield _box("{dropdown} Solution\n:class-container: solution", _fenced(code), why)


def _box(directive: str, *blocks: str) -> NotebookNode:
    return new_markdown_cell("\n\n".join([f"````{directive}", *blocks, "````"]))


def _fenced(code: str) -> str:
    return f"```python\n{code}\n```"
