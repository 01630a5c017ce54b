"""What a chapter says of its own run, through scrapbook: its parameters and its main figures."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import scrapbook
from IPython.display import Markdown, display
from torch import Tensor

from .figures.prose import listing, say
from .runner.fields import fill
from .runner.parameters import assignments, check_common, typed

INJECTED = "# Parameters\n"
"""How papermill begins the cell in which it sets parameters."""
_recorded: dict[str, Any] = {}


def begin(chapter: str, namespace: Mapping[str, Any]) -> None:
    """Check and record the parameters. papermill itself accepts any name and any type.

    From here on, a warning about a file is shown as a note, without the kernel's path and code.
    """
    warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}", "notice")
    declared, given = {}, {}
    for cell in namespace.get("In", []):
        with suppress(SyntaxError):
            if cell.startswith(INJECTED):
                given = assignments(cell)
            elif {"seed", "device", "preset"} <= (names := assignments(cell)).keys():
                declared = names
    typed(given, declared, as_text=False)
    check_common(namespace)
    _glue({"chapter": chapter} | {name: namespace[name] for name in declared})


def record(**figures: Any) -> None:
    """Keep figures for the fields of the prose, and for `biospere collect`."""
    plain = {k: v.tolist() if isinstance(v, Tensor) else v for k, v in figures.items()}
    _glue(plain)
    listing(plain)


def narrate(markdown: str) -> None:
    """Show prose with the figures so far, in a notebook that no runner will fill in."""
    display(Markdown(fill(markdown, _recorded)))


def _glue(figures: Mapping[str, Any]) -> None:
    _recorded.update(figures)
    for name, value in figures.items():
        scrapbook.glue(name, value, "text" if isinstance(value, str) else "json")
