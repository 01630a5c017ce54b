"""Find a NaN in what a notebook showed. It raises no error, and would be published as a result."""

import base64
import re
from typing import Any

import numpy as np
from nbformat import NotebookNode

from ...core.errors import NotebookError

PLOTLY = "application/vnd.plotly.v1+json"
# Tables write a missing number as NaN, so that a cell that is just "nan" can be the word.
IN_TABLES = re.compile(r"NaN|nan%|[+-]nan\b")
IN_TEXT = re.compile(r"(?<![\w“'])(nan|NaN)\b")


def refuse_nan(notebook: NotebookNode, name: str) -> None:
    for cell in notebook.cells:
        if any(map(_shows_nan, cell.get("outputs", []))):
            raise NotebookError(f"{cell.source}\n\nThis cell of {name} shows a NaN.")


def _shows_nan(output: NotebookNode) -> bool:
    data = output.get("data", {})
    if figure := data.get(PLOTLY):
        frames = [figure, *figure.get("frames", [])]
        traces = [trace for frame in frames for trace in frame["data"]]
        traces = [trace for trace in traces if trace.get("meta") != "links"]  # NaN lifts their pen
        return any(_has_nan(trace.get(axis, [])) for trace in traces for axis in "xyz")
    pattern = IN_TABLES if "<table>" in data.get("text/html", "") else IN_TEXT
    return bool(pattern.search(output.get("text") or data.get("text/plain", "")))


def _has_nan(values: Any) -> bool:
    """plotly writes an array as its bytes, and a list with null in place of NaN."""
    if isinstance(values, dict):
        numbers = np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])
        return bool(np.isnan(numbers).any())
    return any(map(_has_nan, values)) if isinstance(values, list) else values is None
