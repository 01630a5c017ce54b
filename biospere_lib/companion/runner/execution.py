"""Run one notebook, with parameters that are checked against its `parameters` cell."""

import ast
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from nbformat import NotebookNode
from pydantic import TypeAdapter, ValidationError

from ...core.errors import InputError, NotebookError
from ...formats.staging import written_whole

KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def read(path: Path) -> NotebookNode:
    try:
        return jupytext.read(path)
    except (ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook: {error}.") from error


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The names that the `parameters` cell assigns, with their values where those are literal."""
    source = "\n".join(cell.source for cell in notebook.cells if tagged(cell, "parameters"))
    found: dict[str, Any] = {}
    for line in ast.parse(source).body:
        if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
            name = ast.unparse(line.targets[0] if isinstance(line, ast.Assign) else line.target)
            found[name] = None
            with suppress(ValueError):
                found[name] = ast.literal_eval(line.value)
    return found


def typed(given: Mapping[str, str], known: Mapping[str, Any]) -> dict[str, Any]:
    """Read each value as the type of its default. papermill would take "false" for true."""
    values = {}
    for name, text in given.items():
        if name not in known:
            raise InputError(f"There is no parameter {name!r}; choose from {', '.join(known)}.")
        default = known[name]
        kind: Any = str if default is None else type(default)
        try:
            if kind in KINDS:
                values[name] = TypeAdapter(kind).validate_python(text)
            else:
                kind = kind[type(default[0])] if kind is list and default else kind
                values[name] = TypeAdapter(kind).validate_json(text)
        except ValidationError:
            wanted = KINDS.get(kind, f"JSON such as {default}")
            raise InputError(f"The parameter {name} takes {wanted}, and not {text!r}.") from None
    return values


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
    for cell in done.cells:
        if tagged(cell, "parameters"):
            for key, value in parameters.items():
                cell.source = _assigned(cell.source, key, value)
    return done


def _assigned(source: str, name: str, value: object) -> str:
    """Change a one-line assignment and keep its comment. A longer one is overridden below."""
    line = re.compile(rf"^{name} = [^#\n]*[^#\s(\[{{](?=(  #.*)?$)", re.MULTILINE)
    changed, count = line.subn(lambda _: f"{name} = {value!r}", source)
    return changed if count else f"{source}\n{name} = {value!r}"


def run_notebook(source: Path, given: Mapping[str, str], out: Path, overwrite: bool) -> None:
    """Execute `source`, and write the result to `out` only once every cell has run."""
    notebook = read(source)
    parameters = typed(given, defaults(notebook))
    if out.is_dir() or (out.exists() and not overwrite):
        raise InputError(f"{out} exists already; use another --out, or --overwrite.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(out) as partial:
        partial.touch()  # an unwritable place shows before the long work
        nbformat.write(execute(notebook, parameters, source.name), partial)
