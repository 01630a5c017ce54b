"""The outputs of a cell as a browser shows them, on a page or on a slide."""

from nbformat import NotebookNode
from nbformat.v4 import new_output

from ..figures.prose import script_json
from ..runner.outputs import PLOTLY


def reader_outputs(cell: NotebookNode) -> list[NotebookNode]:
    """Recorded figures are left to the prose, and a chart becomes data for figures.js to draw."""
    shown = []
    for output in cell.outputs:
        data = output.get("data", {})
        if "scrapbook" in output.get("metadata", {}) or 'class="listing' in data.get(
            "text/html", ""
        ):
            continue
        if figure := data.get(PLOTLY):
            script = f'<script type="application/json">{script_json(figure)}</script>'
            output = new_output("display_data", {"text/html": f'<div class="plot">{script}</div>'})
        shown.append(output)
    return shown
