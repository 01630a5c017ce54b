"""What a run says of itself: its report, and its advice when it fails."""

import time
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from ..core.embeddings import Embeddings
from .task import Task
from .verdict import Verdict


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
        **({} if verdict.aligned else {"advice": _advice(asked, task)}),
        **asked,
        "device": str(task.x.device),
        "settings": {name: one.model_dump(mode="json") for name, one in task.settings.items()},
        "inputs": {"source": source, "target": target},
        "versions": {name: version(name) for name in ("biospere", "torch", "numpy")},
        "history": task.history,
        "seconds": round(time.perf_counter() - started, 2),
    }


def _advice(asked: dict[str, Any], task: Task) -> str:
    if task.history.get("featureless"):
        seeds = "" if "languages" in asked else " If they do, try --seed-dictionary."
        return (
            "One side has no more structure than random numbers, so the search gave up early. "
            f"Check that the files hold trained vectors.{seeds}"
        )
    naming = "--languages" if "languages" in asked else "--source-language, --target-language"
    if asked["method"] != "fast":
        step = "try --method fast"
    elif task.seeds is not None:
        step = "check that the seed pairs are right, and for these two languages"
    elif "languages" in asked:
        step = "add a language that is close to this one, or try --set search.starts=300"
    else:
        spelling = "" if asked["spelling"] else "--spelling, "
        step = (
            f"try {spelling}--seed-dictionary with 25 or more known pairs, --identical if the "
            "languages share an alphabet, or --set search.starts=300"
        )
    order = f"a file lists its most frequent words first, or needs its language ({naming})"
    return f"Check the row order: {order}. Then {step}."
