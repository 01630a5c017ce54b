"""What the command prints: results to standard output, and progress to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING

from typer import echo

if TYPE_CHECKING:
    from ..alignment import Translation
    from ..core.progress import Progress
    from ..evaluation import Evaluation, Scores


def printable(text: str) -> str:
    """Words come from files, so control characters in them must not reach the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)


def note(message: object) -> None:
    sys.stderr.write("".join(f"{printable(line)}\n" for line in str(message).split("\n")))


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage on a terminal, and a line for each in a log."""
    tasks: dict = {}
    if not sys.stderr.isatty():

        def log(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = None
                note(f"{label}…")

        yield log
        return
    from rich import progress as rich
    from rich.console import Console

    columns = "{task.description}", rich.BarColumn(), rich.MofNCompleteColumn()
    shown: dict = {"console": Console(stderr=True), "transient": True, "redirect_stdout": False}
    with rich.Progress(*columns, rich.TimeElapsedColumn(), **shown) as bars:

        def update(label: str, done: int, total: int) -> None:
            if label not in tasks:
                for earlier in tasks.values():
                    bars.stop_task(earlier)
                tasks[label] = bars.add_task(label)
            bars.update(tasks[label], completed=done, total=total)

        yield update


def print_translations(
    words: Iterable[str], found: dict[str, list[Translation]], as_json: bool
) -> None:
    if as_json:
        echo(json.dumps({w: [one._asdict() for one in found[w]] for w in found}, indent=1))
        return
    shown = cache(printable)
    sys.stdout.writelines(
        f"{shown(word)}\t{shown(one.word)}\t{one.score:.3f}\t{one.confidence:.3f}\n"
        for word in words
        for one in found[word]
    )


def evaluation_json(result: Evaluation) -> str:
    return json.dumps({k: v for k, v in asdict(result).items() if k != "answers"}, indent=1)


def score_table(rankings: dict[str, Scores]) -> str:
    lines = [f"{'':<16}{'P@1':>5}{'95% interval':>16}{'P@5':>7}{'P@10':>7}{'MRR':>7}"]
    for name, s in rankings.items():
        interval = f"{s.interval[0]:.1f} to {s.interval[1]:.1f}"
        rest = f"{s.precision_at_5:>7.1f}{s.precision_at_10:>7.1f}{s.mrr:>7.1f}"
        lines.append(f"{name:<16}{s.precision_at_1:>5.1f}{interval:>16}{rest}")
    return "\n".join(lines)


def evaluation_table(result: Evaluation) -> str:
    rankings = {"CSLS": result.csls, "cosine": result.cosine}
    lines = [
        f"{printable(result.dictionary)}: {result.words:,} words scored, "
        f"coverage {result.coverage:.1f}%",
        score_table(rankings | ({"CSLS, not seeds": result.unseeded} if result.unseeded else {})),
    ]
    if result.seed_words:
        fate = "scored too" if result.seeds_scored else "left out"
        lines.append(f"{result.seed_words:,} seed words were {fate}.")
    return "\n".join(lines)
