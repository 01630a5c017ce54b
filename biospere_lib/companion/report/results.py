"""A recorded sweep, as a table of methods and pairs."""

from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import Any

import numpy as np

from ...core.statistics import unpacked
from ..experiments.records import recorded
from .published import PUBLISHED, Published

type Run = dict[str, Any]
_SMALL = {"word2vec-es-en", "bert-en-de"}
_ALIGN = _SMALL | {"spacy-en-fr"}
_ROMANCE = {"spacy-es-fr", "spacy-es-ro"}
TUNED_ON = {
    "fast": _SMALL | {"spacy-en-fr", "spacy-en-ro", "spacy-en-de"},
    "biospere": {"bert-en-de", "spacy-en-fr", "spacy-en-de"},
    "muse": _ALIGN,
    "dema": _ALIGN,
    "procrustes": set(),
    "rcsls": set(),
    **dict.fromkeys(("vecmap", "geomm"), _SMALL),
    **dict.fromkeys(("adv-auto", "gromov-wasserstein", "umh"), _ALIGN | _ROMANCE),
    "sinkhorn": _SMALL | _ROMANCE | {"spacy-de-fr"},
    **dict.fromkeys(("icp", "wasserstein-procrustes"), _SMALL | _ROMANCE),
}
"""The named pairs whose scores were looked at while a quick preset was chosen."""


@dataclass(frozen=True)
class Results:
    name: str

    @cached_property
    def record(self) -> dict[str, Any]:
        return recorded(self.name)

    @property
    def published(self) -> Published:
        return PUBLISHED.get(self.name, {})

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[Run]]:
        """The runs of each row and pair, failures among them, in the order of their seeds."""
        cells: dict[tuple[str, str], list[Run]] = {}
        for run in sorted(self.record["rows"], key=lambda run: run["seed"]):
            cells.setdefault((run["name"] or run["method"], run["data"]), []).append(run)
        return cells

    @property
    def pairs(self) -> list[str]:
        return list(dict.fromkeys(pair for _, pair in self.cells))

    def score(self, row: str, pair: str) -> float:
        """Precision at 1, as the mean of both directions and all the seeds."""
        return mean(run[way] for run in self.cells[row, pair] for way in ("forward", "backward"))

    def aligned(self, row: str, pair: str) -> int:
        return sum(run["aligned"] for run in self.cells[row, pair])

    def is_tuned(self, row: str, pair: str) -> bool:
        return pair in TUNED_ON[self.cells[row, pair][0]["method"]]

    def right(self, row: str, pair: str) -> np.ndarray:
        return right_words(self.cells[row, pair])


def right_words(runs: list[Run]) -> np.ndarray:
    """A row for each run, and a column for each word of either direction."""
    return np.stack([np.hstack(list(map(unpacked, run["right"], run["words"]))) for run in runs])
