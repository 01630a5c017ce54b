"""What a run says of itself: its report, and its advice when it fails."""

import time
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from .alignment import Alignment
from .core.embeddings import Embeddings
from .core.errors import NotAlignedError
from .methods.task import Task
from .methods.verdict import Verdict


def report(
    task: Task,
    verdict: Verdict,
    inputs: tuple[Embeddings, Embeddings],
    asked: dict[str, Any],
    started: float,
) -> dict[str, Any]:
    """`asked` holds the options of the run, and `started` its first `time.perf_counter()`."""
    source, target = (s.origin | {"words": len(s), "dimensions": s.dimensions} for s in inputs)
    return {
        "aligned": verdict.aligned,
        "verdict": asdict(verdict),
        **({} if verdict.aligned else {"advice": _advice(asked["method"], task.seeds is not None)}),
        **asked,
        "device": str(task.x.device),
        "settings": {name: one.model_dump(mode="json") for name, one in task.settings.items()},
        "inputs": {"source": source, "target": target},
        "versions": {name: version(name) for name in ("biospere", "torch", "numpy")},
        "history": task.history,
        "seconds": round(time.perf_counter() - started, 2),
    }


def raise_if_failed(alignment: Alignment, what: str = "The spaces") -> None:
    if not alignment.report["aligned"]:
        reason, advice = alignment.report["verdict"]["reason"], alignment.report["advice"]
        raise NotAlignedError(f"{what} could not be aligned: {reason}. {advice}", alignment)


def _advice(method: str, seeded: bool) -> str:
    order = "Check the row order first: both files must list their most frequent words first."
    if method != "fast":
        return f"{order} Then try --method fast, with a --seed-dictionary if you have one."
    if seeded:
        return f"{order} Then check that the seed pairs are right, and add more of them."
    return (
        f"{order} Then try --seed-dictionary with 25 or more known pairs, --identical if the "
        "languages share an alphabet, or --set search.starts=300."
    )
