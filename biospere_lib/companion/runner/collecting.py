"""Gather the parameters and figures of executed notebooks, a row for each."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...formats.spreadsheets import write_csv
from .execution import figures_of, read


def collect(notebooks: Iterable[Path], out: Path) -> list[dict[str, Any]]:
    """A run that did not finish keeps its row, with what it had recorded and its `error`."""
    rows = list(map(_row, notebooks))
    write_csv(out, dict.fromkeys(name for row in rows for name in row), rows)
    return rows


def _row(path: Path) -> dict[str, Any]:
    try:
        notebook = read(path)
    except InputError as error:
        return {"notebook": str(path), "error": str(error)}
    figures = figures_of(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    errors = [f"{o.ename}: {o.evalue}" for c in code for o in c.outputs if o.output_type == "error"]
    if any(cell.execution_count is None for cell in code):
        errors.append("It was not run to its end.")
    elif not figures:
        errors.append("It recorded nothing.")
    return {"notebook": str(path), "error": errors[0] if errors else ""} | figures
