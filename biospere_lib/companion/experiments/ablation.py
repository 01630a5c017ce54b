"""The study of chapter 7. It yields plain rows, so that it can be recorded."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ...core.maps import Directions, Space
from ...methods.baselines.muse import OneWayGAN
from ...methods.self_learning import rotate_in_rounds
from ...paper.align import Checkpoint, Run, align, leader
from ...paper.correspond import induce
from ...paper.cyclegan import CycleGAN
from ...paper.generate import generate
from .example import Example
from .story import Row, stages_of

READINGS: dict[str, dict[str, Any]] = {
    "Eq. 2 with norms": {"align.cycle_loss": "norm"},
    "Eq. 2 with squares": {"align.cycle_loss": "squared"},
    "whiten the dictionary": {"correspond.whiten": "dictionary"},
    "whiten the vocabulary": {"correspond.whiten": "vocabulary"},
    "similarity CPD": {"transform.kind": "similarity"},
    "affine CPD": {"transform.kind": "affine"},
    "outlier weight 0": {"transform.outliers": 0},
    "outlier weight 0.5": {"transform.outliers": 0.5},
    "keep the best round": {"generate.result": "best", "generate.patience": 2},
    "refit the last dictionary": {"generate.result": "refit", "generate.patience": 0},
    "hand on every pair": {"generate.share": 1},
    "hand on the confident pairs": {"generate.share": 0.7},
    "induce in two directions": {"generate.induction": "two-way"},
    "induce in one space": {"generate.induction": "shared"},
}


def ablation(
    example: Example, seeds: Sequence[int], preset: str, align_steps: int, words: int
) -> Iterator[Row]:
    """The rows of the paper's Table 4, then each reading of its unclear places."""
    configured = partial(stages_of, preset, align_steps, words)
    for seed in seeds:
        for name, directions in _variants(example, seed, configured):
            forward = example.score(directions[0])
            backward = example.score(directions[-1], reverse=True)
            scores = {"forward": round(forward, 1), "backward": round(backward, 1)}
            yield {"seed": seed, "variant": name, "reading": name in READINGS} | scores


def _variants(
    example: Example, seed: int, configured: Callable[[Row], dict[str, Any]]
) -> Iterator[tuple[str, Directions]]:
    """Every variant gets one batch of runs, and keeps the run with the best criterion."""
    x, y = example.x, example.y
    runs: dict[tuple, Run] = {}
    spaces: dict[tuple, Space] = {}

    def first_batch(changes: dict[str, Any], model: type[CycleGAN]) -> Run:
        # Stopping at the jump would hide how far each kind of training gets.
        settings = configured(changes | {"align.jump": 0})["align"]
        if (settings, model) not in runs:
            runs[settings, model] = leader(next(align(x, y, settings, seed, model=model)))
        return runs[settings, model]

    def refined(start: Checkpoint, changes: dict[str, Any]) -> list[Space]:
        stages = configured(changes)
        key = (start.step, *stages.values())
        if key not in spaces:
            settings = [stages[name] for name in ("generate", "correspond", "transform")]
            pairs = induce(x, y, start.directions, stages["correspond"].words).mutual
            spaces[key] = generate(x, y, pairs, *settings).result.space
        return [spaces[key]]

    yield "MUSE GAN", first_batch({}, OneWayGAN).best.directions
    good, bad = first_batch({}, CycleGAN).best, first_batch({}, CycleGAN).halfway
    yield "CycleGAN", good.directions
    yield "CycleGAN + Procrustes", [rotate_in_rounds(x, y, good.directions)]
    yield "CycleGAN + Sym-Wh.", refined(good, {"transform.steps": 0})
    yield "BioSpere", refined(good, {})
    yield "Bad-GAN", bad.directions
    yield "BioSpere with Bad-GAN", refined(bad, {})
    for name, changes in READINGS.items():
        yield name, refined(first_batch(changes, CycleGAN).best, changes)
