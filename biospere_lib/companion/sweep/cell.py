"""What a worker does with one cell."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...core.dictionary import Dictionary
from ...core.embeddings import fold
from ...core.statistics import packed
from ...datasets import Dataset, load_dataset
from ...evaluation import Evaluation, evaluate
from ...fitting import attempt
from .grid import Cell


def run_cell(
    cell: Cell, device: str = "auto", trainings: dict[object, Any] | None = None
) -> dict[str, Any]:
    """Fit and score both ways. A failed verdict is a result, and is scored like any other.

    Cells with one `Cell.training` may share a dictionary of `trainings`, and then train only once.
    """
    pair = load_dataset(cell.data, cell.max_vocab)
    options = cell.model_dump(include={"method", "seed", "preset", "settings"})
    options |= {"device": device, "identical": cell.seeds == "identical", "_trainings": trainings}
    fitted = partial(attempt, pair.source, pair.target, **options)
    trained = cell.seeds == "train"
    there = fitted(seed_dictionary=pair.gold("train") if trained else None)
    # One direction's training split holds test words of the other, so each has its own fit.
    back = fitted(seed_dictionary=pair.gold("train", True).reversed()) if trained else there
    outcome = {
        "aligned": there.report["aligned"] and back.report["aligned"],
        "seconds": there.report["seconds"],
        "reason": (back if there.report["aligned"] else there).report["verdict"]["reason"],
    }
    if not pair.dictionaries:
        return outcome
    ways = evaluate(there, held_out(pair)), evaluate(back, held_out(pair, True), reverse=True)
    return outcome | {
        "forward": round(ways[0].csls.precision_at_1, 2),
        "backward": round(ways[1].csls.precision_at_1, 2),
        "gold": ways[0].dictionary,
        **scores(ways),
    }


def scores(ways: Sequence[Evaluation]) -> dict[str, list[Any]]:
    """For each direction, the other measures, and which words were right for paired comparisons."""
    return {
        "words": [way.words for way in ways],
        "at_5": [round(way.csls.precision_at_5, 2) for way in ways],
        "at_10": [round(way.csls.precision_at_10, 2) for way in ways],
        "cosine": [round(way.cosine.precision_at_1, 2) for way in ways],
        "right": [packed([answer.rank == 1 for answer in way.answers]) for way in ways],
    }


def held_out(pair: Dataset, reverse: bool = False) -> Dictionary:
    """Gold without the training split's words, so that cells with and without seeds score alike."""
    gold = pair.gold("test" if pair.name == "bert-en-de" else "default", reverse)
    taught = {fold(word) for word, _ in pair.gold("train", reverse).pairs}
    return Dictionary([one for one in gold.pairs if fold(one[0]) not in taught], gold.name)
