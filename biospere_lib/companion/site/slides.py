"""A chapter as slides: its question, its equations with their code, its figures and its summary."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from ..course.handouts import LINK
from ..runner.execution import tagged
from .shown import reader_outputs

CORE_CHAPTERS = 1, 2, 3, 4, 5, 6, 7, 8, 10
"""The others are a template and two surveys, which do not make a lecture."""


def _for_mathjax(tex: str, options: dict) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


_COLOURED = HtmlFormatter(nowrap=True)
_MARKDOWN = MarkdownIt(
    "commonmark", {"highlight": lambda code, *_: highlight(code, PythonLexer(), _COLOURED)}
).use(dollarmath_plugin, renderer=_for_mathjax)


def has_slides(stem: str) -> bool:
    return int(stem[:2]) in CORE_CHAPTERS


def as_slides(notebook: NotebookNode, stem: str) -> str:
    opening, _, _, *body = notebook.cells
    title, question, *_ = opening.source.split("\n\n")
    setting = (cell for cell in body if cell.source.startswith(("diagram(", "describe(")))
    first = _html(f"{title}\n\n{question}") + "".join(map(_shown, setting))
    first += f'<p class="help">Use the arrow keys. <a href="../notebooks/{stem}.html">The chapter</a></p>'
    slides = "\n".join(f"<section>{slide}</section>" for slide in (first, *_slides(body)))
    page = Template(Path(__file__).with_name("slides.html").read_text("utf-8"))
    return page.substitute(
        title=escape(title[2:]), slides=slides, colours=_COLOURED.get_style_defs("pre")
    )


def _slides(cells: list[NotebookNode]) -> Iterator[str]:
    heading = ""
    for cell, after in zip(cells, [*cells[1:], cells[-1]]):
        if cell.cell_type == "code":
            if tagged(after, "caption"):
                yield f'{heading}{_shown(cell)}<div class="plot-caption">{_html(after.source)}</div>'
            continue
        blocks = cell.source.split("\n\n")
        for before, block in zip(["", *blocks], blocks):
            if block.startswith("## "):
                heading = _html(block)
            elif before == "## What we learned":
                yield heading + _html(block)
            elif block.startswith("$$") and not tagged(cell, "exercise"):
                is_above_code = block is blocks[-1] and after.source.startswith("library_code")
                yield heading + _html(f"{before}\n\n{block}") + _shown(after) * is_above_code


def _html(markdown: str) -> str:
    return _MARKDOWN.render(LINK.sub(r"\1", markdown))


def _shown(cell: NotebookNode) -> str:
    outputs = (
        (output.get("data", {}) for output in reader_outputs(cell)) if "outputs" in cell else ()
    )
    return "".join(
        data.get("text/html") or _html(data.get("text/markdown", "")) for data in outputs
    )
