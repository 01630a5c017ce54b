"""Turn an executed notebook into a page of the book, and into the copies that readers download.

The sources are plain Markdown with cell tags, so that they read well in JupyterLab too.
"""

from copy import deepcopy
from itertools import groupby

import plotly.io
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from .execution import tagged

PLOTLY = "application/vnd.plotly.v1+json"
CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}
FRAGMENT = {"full_html": False, "include_plotlyjs": False, "auto_play": False, "validate": False}


def as_download(notebook: NotebookNode, solutions: bool) -> NotebookNode:
    """A copy with no outputs. Without solutions, each exercise is followed by an empty cell."""
    copy = deepcopy(notebook)
    copy.metadata = {"kernelspec": copy.metadata.kernelspec}
    cells, copy.cells = copy.cells, []
    for cell in cells:
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if solutions or not tagged(cell, "solution"):
            copy.cells.append(cell)
        if not solutions and tagged(cell, "exercise"):
            copy.cells.append(new_code_cell())
    return copy


def as_page(notebook: NotebookNode, stem: str, is_chapter: bool) -> NotebookNode:
    page = deepcopy(notebook)
    for cell in page.cells:
        if cell.cell_type == "code":
            if not is_chapter or cell.source.startswith("say"):
                cell.metadata.tags.append("remove-input")
            for output in cell.outputs:
                _figure_to_html(output.get("data", {}))
    page.cells = _with_exercises(page.cells, stem)
    if is_chapter:
        page.cells[0].source += (
            f"\n\nDownload this notebook {{download}}`with solutions <downloads/{stem}.ipynb>` "
            f"or {{download}}`without <downloads/{stem}_exercises.ipynb>`."
        )
    return page


def _figure_to_html(data: dict) -> None:
    if figure := data.pop(PLOTLY, None):
        height = figure["layout"].get("height", 450)
        html = plotly.io.to_html(figure, CONFIG, default_height=height, **FRAGMENT)
        # Module scripts wait for the deferred plotly.js.
        data["text/html"] = html.replace("<script>", '<script type="module">')


def _with_exercises(cells: list[NotebookNode], stem: str) -> list[NotebookNode]:
    """Wrap the tagged cells in sphinx-exercise's directives, with each solution folded."""
    wrapped: list[NotebookNode] = []
    label = ""
    for is_solution, group in groupby(cells, lambda cell: tagged(cell, "solution")):
        if is_solution:
            start = f"```{{solution-start}} {label}\n:class: dropdown\n```"
            end = "```{solution-end}\n```"
            wrapped += [new_markdown_cell(start), *group, new_markdown_cell(end)]
            continue
        for cell in group:
            if tagged(cell, "exercise"):
                label = f"exercise-{stem}-{len(wrapped)}"
                cell.source = f"````{{exercise}}\n:label: {label}\n\n{cell.source}\n````"
            wrapped.append(cell)
    return wrapped
