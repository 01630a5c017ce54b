"""The two long studies of the CycleGAN. Each yields plain rows, so that it can be recorded."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...core.linalg import principal_axes, unit
from ...core.maps import Space
from ...methods import METHODS
from ...methods.self_learning import rotate_in_rounds
from ...paper.align import AlignSettings, Checkpoint, Run, train
from ...paper.correspond import induce
from ...paper.generate import generate
from .example import Example

DRAWN_WORDS = 200
READINGS: dict[str, dict[str, Any]] = {
    "Eq. 2 with norms": {"align.cycle_loss": "norm"},
    "Eq. 2 with squares": {"align.cycle_loss": "squared"},
    "whiten the dictionary": {"correspond.whiten": "dictionary"},
    "whiten the vocabulary": {"correspond.whiten": "vocabulary"},
    "similarity CPD": {"transform.kind": "similarity"},
    "affine CPD": {"transform.kind": "affine"},
    "outlier weight 0": {"transform.outliers": 0},
    "outlier weight 0.5": {"transform.outliers": 0.5},
    "induce in two directions": {"generate.induction": "two-way"},
    "induce in one space": {"generate.induction": "shared"},
    "Adam": {"align.optimiser": "adam"},
    "SGD at 0.1": {
        "align.optimiser": "sgd",
        "align.map_rate": 0.1,
        "align.discriminator_rate": 0.1,
        "align.orthogonality": 0.01,
    },
}
type Row = dict[str, Any]


def _configured(preset: str, steps: int, changes: dict[str, Any]) -> dict[str, Any]:
    """The paper's method. Zero steps leaves the number to the preset."""
    length = {"align.steps": steps} if steps else {}
    return METHODS["biospere"].configure(preset, changes | length)


def training(
    example: Example, seeds: Sequence[int], steps: int, cycle_weight: float, preset: str
) -> Iterator[Row]:
    """Each seed's run: its losses, criterion and accuracy, and where some words were."""
    pairs = example.gold.rows(example.source, example.target)
    pairs = pairs[:: max(1, len(pairs) // DRAWN_WORDS)][:DRAWN_WORDS]
    plane = principal_axes(example.y)[1][:, :2]

    def drawn(vectors: Any) -> list[list[float]]:
        return (unit(vectors) @ plane).double().round(decimals=2).tolist()

    for seed in seeds:
        settings = _configured(preset, steps, {})["align"]
        history = train(example.x, example.y, cycle_weight, settings, seed).history
        yield {
            "seed": seed,
            "step": [one.step for one in history],
            "criterion": [round(one.criterion, 4) for one in history],
            "precision": [round(example.score(one.directions[0]), 1) for one in history],
            **{name: [round(one.losses[name], 4) for one in history] for name in history[0].losses},
            "words": [example.source.words[row] for row in pairs[:, 0]],
            "translations": [example.target.words[row] for row in pairs[:, 1]],
            "targets": drawn(example.y[pairs[:, 1]]),
            "frames": [drawn(example.x[pairs[:, 0]] @ one.maps[0]) for one in history],
        }


def ablation(example: Example, seeds: Sequence[int], steps: int, preset: str) -> Iterator[Row]:
    """The rows of the paper's Table 4, then each reading of its unclear places."""
    for seed in seeds:
        for name, directions in _variants(example, seed, steps, preset):
            forward = example.score(directions[0])
            backward = example.score(directions[-1], reverse=True)
            scores = {"forward": round(forward, 1), "backward": round(backward, 1)}
            yield {"seed": seed, "variant": name, "reading": name in READINGS} | scores


def _variants(
    example: Example, seed: int, steps: int, preset: str
) -> Iterator[tuple[str, Sequence[Space]]]:
    x, y = example.x, example.y
    runs: dict[AlignSettings, Run] = {}
    spaces: dict[tuple, Space] = {}

    def trained(changes: dict[str, Any]) -> Run:
        settings = _configured(preset, steps, changes)["align"]
        if settings not in runs:
            runs[settings] = train(x, y, 5, settings, seed)
        return runs[settings]

    def refined(start: Checkpoint, changes: dict[str, Any]) -> list[Space]:
        stages = _configured(preset, steps, changes)
        key = (start.step, *stages.values())
        if key not in spaces:
            settings = [stages[name] for name in ("generate", "correspond", "transform")]
            pairs = induce(x, y, start.directions).mutual
            spaces[key] = generate(x, y, pairs, *settings).best.space
        return [spaces[key]]

    # With no cycle loss, each map is trained on its own discriminator alone, as MUSE's does.
    yield "MUSE GAN", train(x, y, 0, _configured(preset, steps, {})["align"], seed).best.directions
    good, bad = trained({}).best, trained({}).halfway
    yield "CycleGAN", good.directions
    yield "CycleGAN + Procrustes", [rotate_in_rounds(x, y, good.directions)]
    yield "CycleGAN + Sym-Wh.", refined(good, {"transform.steps": 0})
    yield "BioSpere", refined(good, {})
    yield "Bad-GAN", bad.directions
    yield "BioSpere with Bad-GAN", refined(bad, {})
    for name, changes in READINGS.items():
        yield name, refined(trained(changes).best, changes)
