"""Sentences and tables whose numbers come from the run."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from string.templatelib import Template
from typing import Any

from IPython.display import display

# MathJax passes over this class, so that a word such as \(x\) stays a word.
_PLAIN = "mathjax_ignore tex2jax_ignore"


def _markup(part: Template | Iterable[Template] | str) -> str:
    """HTML, in which whatever a template's fields hold is text, unless it is more templates."""
    if isinstance(part, Template):
        return "".join(p if isinstance(p, str) else _markup(p.value) for p in part)
    return escape(part) if isinstance(part, str) else "".join(map(_markup, part))


def _show(template: Template, plain: str) -> None:
    display({"text/html": _markup(template), "text/plain": plain}, raw=True)


def say(text: str) -> None:
    """Show a paragraph."""
    _show(t'<p class="said {_PLAIN}">{text}</p>', text)


def say_recorded(*records: Mapping[str, Any]) -> None:
    """Say which results were recorded earlier, and how to repeat them. Live ones need no notice."""
    for record in records:
        if command := record.get("command"):
            text = f"A recorded run ({record['machine']['cpu']}), not made in this build. Repeat:"
            _show(t'<p class="recorded">{text} <code>{command}</code></p>', f"{text} {command}")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}".replace("nan", "NaN")
    return f"{value:,}" if type(value) is int else str(value)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Show a table. Floats get one decimal."""
    cells = [list(map(_cell, row)) for row in rows]
    head = t"<thead><tr>{[t'<th>{name}</th>' for name in header]}</tr></thead>"
    body = [t"<tr>{[t'<td>{cell}</td>' for cell in row]}</tr>" for row in cells]
    plain = "\n".join("\t".join(row) for row in [list(header), *cells])
    _show(t'<div class="shown {_PLAIN}"><table>{head}<tbody>{body}</tbody></table></div>', plain)
