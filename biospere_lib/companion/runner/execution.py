"""Run one notebook, with parameters that are checked against its `parameters` cell."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
import scrapbook
from nbformat import NotebookNode

from ...core.errors import InputError, NotebookError
from ...formats.staging import written_whole
from .fields import fill
from .parameters import assigned, assignments, typed


def read(path: Path) -> NotebookNode:
    try:
        return jupytext.read(path)
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook: {error}.") from error


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    return assignments("\n".join(c.source for c in notebook.cells if tagged(c, "parameters")))


def set_parameters(notebook: NotebookNode, parameters: Mapping[str, Any]) -> None:
    for cell in notebook.cells:
        if tagged(cell, "parameters"):
            cell.source = assigned(cell.source, parameters)


def figures_of(notebook: NotebookNode) -> dict[str, Any]:
    """The parameters and figures that an executed notebook recorded."""
    return scrapbook.read_notebook(notebook).scraps.data_dict


def fill_prose(notebook: NotebookNode) -> None:
    figures = figures_of(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = fill(cell.source, figures)


def execute(notebook: NotebookNode, parameters: Mapping[str, Any], name: str) -> NotebookNode:
    """Run every cell. The result shows the parameters that were used, once."""
    os.environ["PLOTLY_RENDERER"] = "plotly_mimetype"
    logging.getLogger("papermill").setLevel(logging.ERROR)
    # The kernel's own log is about its transport and shutdown; the cells' errors are raised.
    quiet = {"progress_bar": False, "extra_arguments": ["--Application.log_level=CRITICAL"]}
    kernel = {"kernel_name": "python3", "language": "python"}
    try:
        done = papermill.execute_notebook(notebook, None, dict(parameters), **kernel, **quiet)
    except papermill.PapermillExecutionError as error:
        message = f"This cell of {name} failed with {error.ename}: {error.evalue}"
        if error.ename == "InputError":
            raise InputError(f"{name}: {error.evalue}") from error
        raise NotebookError(f"{error.source}\n\n{message}") from error
    done.cells = [cell for cell in done.cells if not tagged(cell, "injected-parameters")]
    set_parameters(done, parameters)
    return done


def run_notebook(source: Path, given: Mapping[str, str], out: Path, overwrite: bool) -> None:
    """Execute `source`, and write the result to `out` only once every cell has run."""
    notebook = read(source)
    parameters = typed(given, defaults(notebook))
    if out.is_dir() or (out.exists() and not overwrite):
        raise InputError(f"{out} exists already; use another --out, or --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(out) as partial:
        partial.touch()  # an unwritable place shows before the long work
        fill_prose(done := execute(notebook, parameters, source.name))
        nbformat.write(done, partial)
