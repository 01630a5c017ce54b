"""Sentences and tables whose numbers come from the run."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from IPython.display import display

# MathJax passes over this class, so that a word such as \(x\) stays a word.
_PLAIN = "mathjax_ignore tex2jax_ignore"


def _show(markup: str, plain: str) -> None:
    display({"text/html": markup, "text/plain": plain}, raw=True)


def say(text: str) -> None:
    """Show a paragraph."""
    _show(f'<p class="said {_PLAIN}">{escape(text)}</p>', text)


def say_recorded(*records: Mapping[str, Any]) -> None:
    """Say which results were recorded earlier, and how to repeat them. Live ones need no notice."""
    for record in records:
        if "command" in record:
            text = f"A recorded run ({record['machine']['cpu']}), not made in this build. Repeat:"
            command = f"<code>{escape(record['command'])}</code>"
            _show(
                f'<p class="recorded">{escape(text)} {command}</p>', f"{text} {record['command']}"
            )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return f"{value:,}" if type(value) is int else str(value)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Show a table. Floats get one decimal."""
    cells = [list(map(_cell, row)) for row in rows]

    def markup(row: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    body = "".join(markup(row, "td") for row in cells)
    _show(
        f'<div class="shown {_PLAIN}"><table><thead>{markup(header, "th")}</thead>'
        f"<tbody>{body}</tbody></table></div>",
        "\n".join("\t".join(row) for row in [list(header), *cells]),
    )
