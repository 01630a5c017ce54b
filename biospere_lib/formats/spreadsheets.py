"""Write rows as CSV, so that a spreadsheet shows text as the text that it is."""

import csv
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

MISREAD = re.compile(r"\s*[=+@-]|[\t\r]|[\d.][\d\s.,:/%eE+-]*$")
"""A spreadsheet would run this text as a formula, or turn it into a number or a date."""


def write_csv(
    path: Path, columns: Iterable[str], rows: Iterable[Mapping[str, Any]], encoding: str = "utf-8"
) -> None:
    """Excel needs `utf-8-sig` to open accents correctly."""
    names = list(columns)
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
        csv.writer(file).writerows(map(_inert, line) for line in lines)


def _inert(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value)
    return f"'{value}" if isinstance(value, str) and MISREAD.match(value) else value
