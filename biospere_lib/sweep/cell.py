"""What a worker does with one cell."""

from typing import Any

from ..alignment import Alignment
from ..datasets import Dataset, load_dataset
from ..errors import NotAlignedError
from ..evaluation import evaluate
from ..fitting import fit
from .grid import Cell


def run_cell(cell: Cell, device: str = "auto") -> dict[str, Any]:
    """Fit and score both ways. A failed verdict is a result, and is scored like any other."""
    pair = load_dataset(cell.data, cell.max_vocab)
    split = "test" if cell.data == "bert-en-de" else "default"
    golds = pair.gold(split), pair.gold(split, reverse=True)
    there = _attempt(cell, pair, device, reverse=False)
    # One direction's training split holds test words of the other, so each has its own fit.
    back = _attempt(cell, pair, device, reverse=True) if cell.seeds == "train" else there
    forward, backward = evaluate(there, golds[0]), evaluate(back, golds[1], reverse=True)
    return {
        "aligned": there.report["aligned"],
        "forward": round(forward.csls.precision_at_1, 2),
        "backward": round(backward.csls.precision_at_1, 2),
        "seconds": there.report["seconds"],
        "gold": golds[0].name,
        "reason": there.report["verdict"]["reason"],
    }


def _attempt(cell: Cell, pair: Dataset, device: str, reverse: bool) -> Alignment:
    seeds = pair.gold("train", reverse) if cell.seeds == "train" else None
    try:
        return fit(
            pair.source,
            pair.target,
            cell.method,
            cell.seed,
            device,
            seed_dictionary=seeds.reversed() if seeds and reverse else seeds,
            identical=cell.seeds == "identical",
            preset=cell.preset,
            settings=cell.settings,
        )
    except NotAlignedError as failure:
        return failure.attempt
