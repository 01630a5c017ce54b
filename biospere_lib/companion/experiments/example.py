"""The running example of a chapter: a data set, normalised, with a way to score any space."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median
from typing import Any

import torch
from torch import Tensor

from ...alignment import Alignment
from ...core.devices import resolve_device
from ...core.dictionary import Dictionary
from ...core.embeddings import Embeddings
from ...core.errors import InputError
from ...core.maps import Space
from ...core.neighbours import top_k
from ...datasets import Dataset, load_dataset, split_by_word
from ...evaluation import evaluate
from ...fitting import attempt, fit, preparation, usable
from ...formats.results import read_alignment, write_alignment
from .records import cached_json, cached_work, recorded

FAMILIAR = (
    "dog cat horse water wine bread king queen mother father red green friday sunday "
    "war school buy speak because never"
)
FEWEST_GOLD, FREQUENT = 40, 8000
"""The chapters' figures need this many gold words, among this many of the most frequent."""
STAND_IN, STAND_IN_SEED = "stand-in pairs from another run of fast", 2**31


@dataclass(frozen=True)
class Example:
    dataset: Dataset
    source: Embeddings
    target: Embeddings
    gold: Dictionary
    """The pairs of the data set's dictionary that have vectors. They score, and never steer."""

    @property
    def x(self) -> Tensor:
        return self.source.vectors

    @property
    def y(self) -> Tensor:
        return self.target.vectors

    @property
    def key(self) -> list[Any]:
        """All that a result on this example depends on."""
        return [self.source.checksum(), self.target.checksum(), self.gold.pairs, str(self.x.device)]

    @cached_property
    def known(self) -> Tensor:
        """All the paired rows that gold can vouch for."""
        return self.dataset.widest_gold().rows(self.source, self.target)

    def through(self, space: Space) -> Alignment:
        return Alignment.of(space, self.source, self.target)

    def score(self, space: Space, reverse: bool = False) -> float:
        """CSLS precision at 1, in percent."""
        return self.score_of(self.through(space), reverse)

    def score_of(self, alignment: Alignment, reverse: bool = False) -> float:
        gold = self.dataset.gold(reverse=True) if reverse else self.gold
        return evaluate(alignment, gold, reverse).csls.precision_at_1

    def judged(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Those of some paired rows that the gold can judge, and which of them are right."""
        judged = pairs[torch.isin(pairs[:, 0], self.known[:, 0])]
        codes = [rows[:, 0] * len(self.target) + rows[:, 1] for rows in (judged, self.known)]
        return judged, torch.isin(*codes)

    def share_right(self, pairs: Tensor) -> float:
        """The percentage of paired rows that is right, among those that the gold can judge."""
        right = self.judged(pairs)[1]
        return 100 * int(right.sum()) / max(1, len(right))

    def nearest_right(self, space: Space, words: Tensor | None = None) -> float:
        """A quick score, by cosine, of these source rows or of all that have gold."""
        words = self.known[:, 0].unique() if words is None else words
        best = top_k(*space(self.x[words], self.y), 1).rows[:, 0]
        return self.share_right(torch.stack([words, best], 1))

    def familiar(self, count: int) -> Tensor:
        """Gold pairs of rows to draw, with no word twice. Up to 20 everyday words come first."""
        first: dict[int, int] = {}
        for word, translation in self.gold.pairs:
            first.setdefault(self.source.row(word), self.target.row(translation))
        everyday = [row for word in FAMILIAR.split() if (row := self.source.find(word)) in first]
        others = sorted(first)[:: max(1, len(first) // (2 * count))]
        by_translation: dict[int, int] = {}
        for row in (*everyday, *others):
            by_translation.setdefault(first[row], row)
        return self.known.new_tensor([(i, j) for j, i in by_translation.items()][:count])

    def spelt(self, pairs: Tensor) -> tuple[list[str], list[str]]:
        """The source words and the target words of paired rows."""
        sources, targets = pairs.T.tolist()
        return [self.source.words[i] for i in sources], [self.target.words[j] for j in targets]

    def fitted(
        self, seed: int = 0, preset: str = "quick", settings: dict | None = None
    ) -> Alignment:
        """What `fast` makes of this pair, whatever its verdict. Chapters share it through the cache."""
        options: dict[str, Any] = {"seed": seed, "preset": preset, "settings": settings}
        sides, device = (self.dataset.source, self.dataset.target), self.x.device
        path = cached_work(
            [self.key, options],
            ".safetensors",
            lambda out: write_alignment(attempt(*sides, device=device, **options), out),
        )
        return read_alignment(Alignment, path, device)


def load_example(data: str, device: str = "auto") -> Example:
    """Both sides as `fit` prepares them, in equally many dimensions."""
    dataset, place = load_dataset(data), resolve_device(device)
    sides = usable(dataset.source, "source"), usable(dataset.target, "target")
    raw = [side.vectors.to(place) for side in sides]
    prepared = Space(*preparation(raw, equal_widths=True))(*raw)
    source, target = (Embeddings(side.words, rows) for side, rows in zip(sides, prepared))
    if not dataset.dictionaries:
        dataset = replace(dataset, dictionaries=partial(split_by_word, _stand_in(*sides, place)))
    gold = dataset.gold()
    example = Example(dataset, source, target, Dictionary(gold.known(source, target), gold.name))
    count = len(example.known[(example.known < FREQUENT).all(1), 0].unique())
    if count < FEWEST_GOLD:
        raise InputError(
            f"{gold.name} has {count} words with a translation among the {FREQUENT:,} most frequent, "
            f"and the chapters need {FEWEST_GOLD}. Add some, or take the file out of the folder."
        )
    return example


def _stand_in(source: Embeddings, target: Embeddings, device: torch.device) -> Dictionary:
    """For want of gold, the more confident half of the pairs that a run of `fast` finds."""
    source, target = source.head(FREQUENT), target.head(FREQUENT)

    def confident() -> list[tuple[str, str]]:
        pairs = fit(source, target, seed=STAND_IN_SEED, device=device).dictionary()
        least = median(pair.confidence for pair in pairs)
        return [(pair.source, pair.target) for pair in pairs if pair.confidence >= least]

    pairs = cached_json(["stand-in", source.checksum(), target.checksum(), str(device)], confident)
    return Dictionary(list(map(tuple, pairs)), STAND_IN)


def recorded_or_live(
    study: Callable[..., Any], device: str, live: bool, **arguments: Any
) -> dict[str, Any]:
    """Run a study. Unless it must be `live`, its record stands in for the same arguments."""
    record = recorded(study.__name__)
    if arguments == record["arguments"] and not live:
        return record
    example = load_example(arguments.pop("data"), device)
    key = [study.__name__, example.key, arguments]
    rows = cached_json(key, lambda: list(study(example, **arguments)))
    return {"rows": rows, "gold": example.gold.name}
