"""A table of recorded runs that a reader can sort, switch to another measure, and open by seed."""

from collections.abc import Iterable
from typing import Any

from IPython.display import HTML

from ..report.published import CANNOT_RUN
from ..report.results import Results, Run
from .prose import widget

MEASURES = {
    "Precision at 1": lambda run: [run["forward"], run["backward"]],
    "Precision at 5": lambda run: run["at_5"],
    "Precision at 10": lambda run: run["at_10"],
    "Precision at 1 by cosine": lambda run: run["cosine"],
    "Seconds to fit": lambda run: [run["seconds"]] * 2,
}
ROW_NAMES = {"biospere": "BioSpere", "fast": "fast (ours)"}


def score_table(
    results: Results, caption: str, rows: Iterable[str] = (), pairs: Iterable[str] = ()
) -> HTML:
    """By default the paper's rows and pairs, with the paper's figure under each of ours."""
    published = results.published
    rows = list(rows or [*published, *["fast"] * (("fast", results.pairs[0]) in results.cells)])
    pairs = list(pairs or next(iter(published.values())))
    # Rows that share one training have no time of their own.
    measures = list(MEASURES)[: -1 if any(run["name"] for run in results.record["rows"]) else None]
    data = {
        "caption": caption,
        "measures": measures,
        "pairs": pairs,
        "rows": [
            {
                "name": _label(results, row),
                "cells": [_cell(results, row, p, measures) for p in pairs],
            }
            for row in rows
        ],
    }
    return widget("scores", data)


def _label(results: Results, row: str) -> str:
    seeds = next(runs[0]["seeds"] for (name, _), runs in results.cells.items() if name == row)
    helped = {"train": " (supervised)", "identical": " (spelling)"}
    return ROW_NAMES.get(row, row) + helped.get(seeds, "")


def _cell(results: Results, row: str, pair: str, measures: list[str]) -> dict[str, Any]:
    paper = results.published.get(row, {}).get(pair)
    if pair in CANNOT_RUN:
        return {"paper": paper, "runs": [], "reason": CANNOT_RUN[pair]}
    runs = [_run(run, measures) for run in results.cells[row, pair]]
    return {"paper": paper, "runs": runs, "tuned": results.is_tuned(row, pair)}


def _run(run: Run, measures: list[str]) -> dict[str, Any]:
    values = [MEASURES[name](run) for name in measures]
    return {"seed": run["seed"], "aligned": run["aligned"], "values": values}
