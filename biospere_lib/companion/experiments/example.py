"""The running example of a chapter: a data set, normalised, with a way to score any space."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ...alignment import Alignment
from ...core.devices import resolve_device
from ...core.dictionary import Dictionary
from ...core.embeddings import Embeddings
from ...core.maps import Space, normalise
from ...datasets import Dataset, is_at_hand, load_dataset
from ...evaluation import evaluate
from ...fitting import fit
from ...formats.results import read_alignment, write_alignment
from .records import cached_json, cached_work, recorded

FAMILIAR = (
    "dog cat horse water wine bread king queen mother father red green friday sunday "
    "war school buy speak because never"
)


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

    def through(self, space: Space) -> Alignment:
        return Alignment.of(space, self.source, self.target)

    def score(self, space: Space, reverse: bool = False) -> float:
        """CSLS precision at 1, in percent."""
        return self.score_of(self.through(space), reverse)

    def score_of(self, alignment: Alignment, reverse: bool = False) -> float:
        gold = self.dataset.gold(reverse=True) if reverse else self.gold
        return evaluate(alignment, gold, reverse).csls.precision_at_1

    def share_right(self, pairs: Tensor) -> float:
        """The percentage of paired rows that is right, among those that the gold can judge."""
        gold = self.dataset.widest_gold().rows(self.source, self.target)
        judged = pairs[torch.isin(pairs[:, 0], gold[:, 0])]
        codes = [rows[:, 0] * len(self.target) + rows[:, 1] for rows in (judged, gold)]
        return 100 * float(torch.isin(*codes).float().mean())

    def familiar(self, count: int) -> list[tuple[str, str]]:
        """Everyday words, where the data has them, each with its first gold translation."""
        first = dict(reversed(self.gold.pairs))
        words = dict.fromkeys(w for w in [*FAMILIAR.split(), *reversed(first)] if w in first)
        return [(word, first[word]) for word in list(words)[:count]]

    def fitted(
        self, seed: int = 0, preset: str = "quick", settings: dict | None = None
    ) -> Alignment:
        """What `fast` makes of this pair. Chapters share it through the cache."""
        options: dict[str, Any] = {"seed": seed, "preset": preset, "settings": settings}
        sides, device = (self.dataset.source, self.dataset.target), self.x.device
        path = cached_work(
            [self.key, options],
            ".safetensors",
            lambda out: write_alignment(fit(*sides, device=device, **options), out),
        )
        return read_alignment(Alignment, path, device)


def load_example(data: str, device: str = "auto") -> Example:
    dataset, place = load_dataset(data), resolve_device(device)
    source, target = (
        Embeddings(side.words, normalise(side.vectors.to(place)))
        for side in (dataset.source.without_zeros(), dataset.target.without_zeros())
    )
    gold = dataset.gold()
    return Example(dataset, source, target, Dictionary(gold.known(source, target), gold.name))


def recorded_or_live(study: Callable[..., Any], device: str, **arguments: Any) -> dict[str, Any]:
    """Run a study. Its record stands in only for the same arguments, when the data is absent."""
    data, record = arguments["data"], recorded(study.__name__)
    if arguments == record["arguments"] and not is_at_hand(data):
        return record
    example = load_example(arguments.pop("data"), device)
    key = [study.__name__, example.key, arguments]
    return {"rows": cached_json(key, lambda: list(study(example, **arguments)))}
