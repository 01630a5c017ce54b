"""A sweep's results as JSON, as a spreadsheet, and as a table in the paper's layout."""

import json
import re
from pathlib import Path
from statistics import mean
from typing import Any

from ...formats.spreadsheets import write_csv
from ...formats.staging import staged
from .grid import Cell

OUTCOMES = "aligned", "forward", "backward", "seconds", "gold", "reason", "error"
type Row = dict[str, Any]


def write_summary(rows: list[Row], out: Path) -> None:
    with staged(out) as draft:
        (draft / "results.json").write_text(json.dumps(rows, indent=1) + "\n")
        (draft / "table.md").write_text(markdown_table(rows) + "\n", "utf-8")
        write_csv(draft / "results.csv", [*Cell.model_fields, *OUTCOMES], rows)


def markdown_table(rows: list[Row]) -> str:
    """Precision at 1 in both directions, as the mean of all runs, and how many aligned."""
    labels = _labels(rows)
    columns = list(dict.fromkeys(row["data"] for row in rows))
    lines = [["", *(f"{_plain(data)} →, ←" for data in columns)], ["---"] * (len(columns) + 1)]
    for label in dict.fromkeys(labels):
        own = [row for row, its in zip(rows, labels, strict=True) if its == label]
        entries = (_entry([row for row in own if row["data"] == data]) for data in columns)
        lines.append([_plain(label), *entries])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _labels(rows: list[Row]) -> list[str]:
    """Each row's name, with whatever else tells apart the rows of that name."""
    named: dict[str, list[Row]] = {}
    for row in rows:
        named.setdefault(row["name"] or row["method"], []).append(row)
    options = ("method", "preset", "max_vocab", "seeds", "settings")
    varied = {
        name: [option for option in options if len({str(row[option]) for row in group}) > 1]
        for name, group in named.items()
    }
    return [
        ", ".join([name := row["name"] or row["method"], *(f"{o} {row[o]}" for o in varied[name])])
        for row in rows
    ]


def _entry(runs: list[Row]) -> str:
    scored = [run for run in runs if "error" not in run]
    if not scored:
        return "error" if runs else ""
    ways = [way for way in ("forward", "backward") if way in scored[0]]
    scores = ", ".join(f"{mean(run[way] for run in scored):.1f}" for way in ways)
    return f"{scores or 'no gold'} ({sum(run['aligned'] for run in scored)} of {len(runs)})"


def _plain(text: str) -> str:
    return re.sub(r"([\\|<>*_\[\]`&])", r"\\\1", " ".join(text.split()))
