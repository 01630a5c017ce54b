"""Tables, notes and code, as a notebook shows them."""

import inspect
import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string.templatelib import Template
from typing import Any

from IPython.display import HTML, Markdown, display

# MathJax passes over this class, so that a word such as \(x\) stays a word.
_PLAIN = "mathjax_ignore tex2jax_ignore"


def _markup(part: Template | Iterable[Template] | str) -> str:
    """HTML, in which whatever a template's fields hold is text, unless it is more templates."""
    if isinstance(part, Template):
        return "".join(p if isinstance(p, str) else _markup(p.value) for p in part)
    return escape(part) if isinstance(part, str) else "".join(map(_markup, part))


def _show(template: Template, plain: str) -> None:
    display({"text/html": _markup(template), "text/plain": plain}, raw=True)


def say(text: str, kind: str = "said") -> None:
    """Show a paragraph, or with the kind "notice" a warning."""
    _show(t'<p class="{kind} {_PLAIN}">{text}</p>', text)


def listing(figures: Mapping[str, Any]) -> None:
    """Show named figures, folded away. The book leaves this out, since its prose has them."""
    text = ", ".join(
        f"{k} = “{v}”" if isinstance(v, str) else f"{k} = {v:g}" for k, v in figures.items()
    )
    _show(t'<details class="listing {_PLAIN}"><summary>Recorded</summary>{text}</details>', text)


def library_code(function: Any, first: str = "", last: str = "") -> None:
    """Show a function of the library, or its lines from one that holds `first` to one with `last`."""
    lines = inspect.getsource(function).splitlines()
    start = next(n for n, line in enumerate(lines) if first in line)
    end = next(n for n in range(start, len(lines)) if last in lines[n]) if last else len(lines)
    code = textwrap.dedent("\n".join(lines[start : end + 1]))
    place = function.__module__.removeprefix("biospere_lib.").replace(".", "/")
    origin = f"# {place}.py" + f", in {function.__qualname__}" * bool(first)
    display(Markdown(f"```python\n{origin}\n{code}\n```"))


def widget(name: str, data: object) -> HTML:
    """The file `name`.html, with the data that its script draws."""
    page, helper = (
        Path(__file__).with_name(file).read_text("utf-8") for file in (f"{name}.html", "add.js")
    )
    return HTML(page.replace("ADD", helper).replace("DATA", script_json(data)))


def script_json(data: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def say_recorded(*records: Mapping[str, Any]) -> None:
    """Say which results were recorded earlier, and how to repeat them. Live ones need no notice."""
    for record in records:
        if command := record.get("command"):
            text = f"This is a recorded run ({record['machine']['cpu']}). To repeat it:"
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
