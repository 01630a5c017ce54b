"""The paper's method on the running example, one stage after another: chapters 2 to 5."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from torch import Tensor

from ...core.linalg import identity, principal_axes
from ...core.maps import Chain, Directions, Space
from ...methods.biospere import METHOD, passes_verdict, until_aligned
from ...methods.verdict import Validator
from ...paper.align import AlignSettings, Run, align
from ...paper.correspond import correspond, induce
from ...paper.transform import transform
from .example import Example
from .records import cached_json

DRAWN_WORDS = 150
type Row = dict[str, Any]


def stages_of(preset: str, align_steps: int, words: int, changes: Row) -> dict[str, Any]:
    """The paper's method, comparing at most `words` words. Zero steps leaves them to the preset."""
    usual: dict[str, Any] = METHOD.configure(preset, {})
    sizes = {
        "align.steps": align_steps or usual["align"].steps,
        "align.criterion_words": min(words, usual["align"].criterion_words),
        "transform.words": min(words, usual["transform"].words),
        "correspond.words": words,
    }
    return METHOD.configure(preset, sizes | changes)


@dataclass
class Story:
    """Each stage starts from the one before. Align is cached, so every chapter also runs alone."""

    example: Example
    seed: int = 0
    preset: str = "quick"
    align_steps: int = 0
    words: int = 10_000

    @cached_property
    def stages(self) -> dict[str, Any]:
        return stages_of(self.preset, self.align_steps, self.words, {})

    @cached_property
    def training(self) -> Row:
        """The `runs` of one batch, which of them was `chosen`, its `movie` and its `maps`."""
        settings = self.stages["align"]
        key = ["align", self.example.key, self.seed, settings.model_dump(mode="json")]
        return cached_json(key, lambda: _train(self.example, settings, self.seed))

    @cached_property
    def directions(self) -> Directions:
        """Align's result: the spaces of (XF, Y) and of (X, YG)."""
        return [Space.linear(*map(self.example.x.new_tensor, one)) for one in self.training["maps"]]

    @cached_property
    def pairs(self) -> Tensor:
        """The dictionary that Align's maps induce."""
        return induce(self.example.x, self.example.y, self.directions, self.words).mutual

    @cached_property
    def corresponded(self) -> Space:
        x, y = self.example.x, self.example.y
        return correspond(x, y, self.pairs, self.stages["correspond"]).space

    @cached_property
    def transformed(self) -> Space:
        clouds = self.corresponded(self.example.x[: self.words], self.example.y[: self.words])
        return self.corresponded + transform(*clouds, self.stages["transform"]).side_by_side

    def scores(self, stages: int) -> dict[str, float]:
        """Precision at 1 before any training, and after each of the first three stages or fewer."""
        spaces = {
            "Before training": Space,
            "Align": lambda: self.directions[0],
            "Correspond": lambda: self.corresponded,
            "Transform": lambda: self.transformed,
        }
        return {name: self.example.score(spaces[name]()) for name in list(spaces)[: stages + 1]}


def _train(example: Example, settings: AlignSettings, seed: int) -> Row:
    sides = example.x, example.y
    validator = Validator(*sides, seed)
    chosen, runs = until_aligned(align(*sides, settings, seed), validator, settings)
    batch = [run for run in runs if run.seed == chosen.seed]
    return {
        "runs": [_course(example, run) for run in batch],
        "chosen": next(n for n, run in enumerate(batch) if run is chosen),
        "runs_made": len(runs),
        "converged": passes_verdict(validator, chosen.best.directions),
        "movie": _movie(example, chosen),
        "maps": [
            [_matrix(chain, side).tolist() for chain, side in zip((one.source, one.target), sides)]
            for one in chosen.best.directions
        ],
    }


def _course(example: Example, run: Run) -> Row:
    return {
        "step": [one.step for one in run.history],
        "criterion": [one.criterion for one in run.history],
        "precision": [example.score(one.directions[0]) for one in run.history],
    } | {name: [one.losses[name] for one in run.history] for name in run.best.losses}


def _movie(example: Example, run: Run) -> Row:
    """Some gold pairs on the target's first two principal axes: with no map, and at each checkpoint."""
    sources, targets = (pairs := example.familiar(DRAWN_WORDS)).T
    y = run.best.directions[0].target(example.y)
    plane = principal_axes(y)[1][:, :2]
    spaces = run.best.reduction, *(one.directions[0] for one in run.history)
    frames = (space.source(example.x[sources]) for space in spaces)
    return {
        "words": example.spelt(pairs),
        "targets": (y[targets] @ plane).tolist(),
        "frames": [(frame @ plane).tolist() for frame in frames],
    }


def _matrix(chain: Chain, rows: Tensor) -> Tensor:
    """Linear steps as one matrix. The scaling of rows between them changes no cosine."""
    return reduce(lambda matrix, step: step(matrix), chain.steps, identity(rows))
