"""Say what a chapter runs on, and warn where its scores do not mean what they usually do."""

from ...alignment import Alignment
from ..experiments import Example, Story
from ..experiments.example import STAND_IN
from .prose import say


def describe(example: Example, result: Story | Alignment | None = None) -> None:
    """`result` is the run that the chapter builds on."""
    source, target = example.source, example.target
    say(
        f"This run uses {example.dataset.name}: {len(source):,} source words and {len(target):,} "
        f"target words, in {source.dimensions} dimensions. Its scores are ours, on “{example.gold.name}”.",
        "recorded",
    )
    if example.gold.name == STAND_IN:
        say(
            "This data has no gold dictionary, so the confident pairs of a separate run of fast stand "
            "in for one. Wherever this page says “gold” or “right”, it means agreement with that "
            "run. That is not accuracy, and it flatters fast.",
            "notice",
        )
    if isinstance(result, Story) and not result.training["converged"]:
        say(
            "Align did not converge in this run, so the later stages start from a poor map and may "
            "gain nothing. Try another seed, or more align_steps.",
            "notice",
        )
    if isinstance(result, Alignment) and not result.report["aligned"]:
        reason = result.report["verdict"]["reason"]
        say(f"The verdict is that fast did not align this pair: {reason}.", "notice")
