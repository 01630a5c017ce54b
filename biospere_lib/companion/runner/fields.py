"""Fill the fields of a Markdown text, such as {{score:.1f}}, with the figures of a run."""

import re
from collections.abc import Mapping
from typing import Any

FIELD = re.compile(r"\{\{(\w+)(?::([^{}]*))?\}\}")


def fill(markdown: str, figures: Mapping[str, Any]) -> str:
    """Whatever a figure holds, it stays text. A field that has no figure is left as it is."""

    def filled(field: re.Match) -> str:
        if field[1] not in figures:
            return field[0]
        value = figures[field[1]]
        usual = {int: ",", float: ",.1f"}.get(type(value), "")
        text = " ".join(format(value, field[2] or usual).split())
        # An entity is text to Markdown, to TeX and to whatever finds links.
        return re.sub(r"[\\`*_{}\[\]<>#!|$&~@/]|\.(?=[a-z])", lambda c: f"&#{ord(c[0])};", text)

    return FIELD.sub(filled, markdown)
