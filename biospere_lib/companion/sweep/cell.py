"""What a worker does with one cell."""

from functools import partial
from typing import Any

from ...datasets import load_dataset
from ...evaluation import evaluate
from ...fitting import attempt
from .grid import Cell


def run_cell(cell: Cell, device: str = "auto") -> dict[str, Any]:
    """Fit and score both ways. A failed verdict is a result, and is scored like any other."""
    pair = load_dataset(cell.data, cell.max_vocab)
    split = "test" if cell.data == "bert-en-de" else "default"
    golds = pair.gold(split), pair.gold(split, reverse=True)
    options = cell.model_dump(include={"method", "seed", "preset", "settings"})
    options |= {"device": device, "identical": cell.seeds == "identical"}
    fitted = partial(attempt, pair.source, pair.target, **options)
    trained = cell.seeds == "train"
    there = fitted(seed_dictionary=pair.gold("train") if trained else None)
    # One direction's training split holds test words of the other, so each has its own fit.
    back = fitted(seed_dictionary=pair.gold("train", True).reversed()) if trained else there
    forward, backward = evaluate(there, golds[0]), evaluate(back, golds[1], reverse=True)
    return {
        "aligned": there.report["aligned"],
        "forward": round(forward.csls.precision_at_1, 2),
        "backward": round(backward.csls.precision_at_1, 2),
        "seconds": there.report["seconds"],
        "gold": golds[0].name,
        "reason": there.report["verdict"]["reason"],
    }
