"""The pairs of vocabularies that the benchmarks use: real, harder, and hopeless."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import torch

import biospere_lib as bs
from biospere_lib.core.draws import Draws
from biospere_lib.core.linalg import principal_axes
from biospere_lib.core.maps import normalise
from biospere_lib.datasets import Dataset, sources
from biospere_lib.datasets.toy import toy_pair

CPU = torch.device("cpu")
dataset = cache(bs.load_dataset)


@cache
def hub_table(model: str, language: str) -> bs.Embeddings:
    return sources.small_table(bs.load_embeddings(f"hf:{model}", language=language))


def english_from(model: str, name: str) -> Dataset:
    """A data set with its English side swapped for another model's."""
    return replace(dataset(name), source=hub_table(model, "en"))


def english_spanish() -> Dataset:
    def gold(split: str, reverse: bool) -> bs.Dictionary:
        return sources.muse(*(("es", "en") if reverse else ("en", "es")), split)

    spanish = hub_table("FacebookAI/xlm-roberta-base", "es")
    return Dataset("bert en, xlm-r es", sources.bert("en"), spanish, ("en", "es"), gold)


def changed(
    change: Callable[[bs.Embeddings, Draws], bs.Embeddings], name: str, seed: int = 0
) -> Dataset:
    pair, draws = dataset(name), Draws(seed, CPU)
    return replace(pair, source=change(pair.source, draws), target=change(pair.target, draws))


def thinned(side: bs.Embeddings, draws: Draws) -> bs.Embeddings:
    """Drop a quarter of the words, so that fewer have their translation on the other side."""
    return side.select((draws.uniform(len(side)) > 0.25).nonzero()[:, 0].tolist())


def noisy(side: bs.Embeddings, draws: Draws, length: float = 0.5) -> bs.Embeddings:
    """Add noise of that length to vectors of length one."""
    noise = draws.normal(len(side), side.dimensions) * length / side.dimensions**0.5
    return bs.Embeddings(side.words, normalise(side.vectors) + noise)


def unequal(name: str) -> Dataset:
    return replace(dataset(name), target=dataset(name).target.head(4000))


PAIRS: dict[str, Callable[[], Dataset]] = {
    "bert-en-de": partial(dataset, "bert-en-de"),
    "word2vec-es-en": partial(dataset, "word2vec-es-en"),
    "mixed-en-fr": partial(dataset, "mixed-en-fr"),
    "bert-cased en, bert de": partial(english_from, "google-bert/bert-base-cased", "bert-en-de"),
    "bert-en-de, a quarter dropped": partial(changed, thinned, "bert-en-de"),
    "bert-en-de, noise added": partial(changed, noisy, "bert-en-de"),
    "bert-en-de, 10,000 against 4,000": partial(unequal, "bert-en-de"),
}
HELD_OUT: dict[str, Callable[[], Dataset]] = {
    "gpt2 en, bert de": partial(english_from, "openai-community/gpt2", "bert-en-de"),
    "t5 en, fasttext fr": partial(english_from, "google-t5/t5-small", "mixed-en-fr"),
    "bert en, xlm-r es": english_spanish,
}
"""No setting was chosen by looking at these."""


def pure_noise(side: bs.Embeddings, draws: Draws) -> bs.Embeddings:
    return bs.Embeddings(side.words, draws.normal(len(side), side.dimensions))


def shuffled_dimensions(side: bs.Embeddings, draws: Draws) -> bs.Embeddings:
    order = draws.uniform(len(side), side.dimensions).argsort(0)
    return bs.Embeddings(side.words, side.vectors.gather(0, order))


def other_concepts(seed: int) -> Dataset:
    """Two generated languages with clusters of their own."""
    source, target = (toy_pair(3000, 50, seed=n)[side] for side, n in enumerate((seed, seed + 100)))
    return replace(dataset("toy"), source=source, target=target)


def disjoint_topics(name: str, seed: int) -> Dataset:
    """Cut the shared space in two by a plane, and give each language a different half."""
    pair = dataset(name)
    x, y = shared_space(name)
    normal = principal_axes(x)[1][:, :10] @ Draws(seed, CPU).normal(10)
    ours, theirs = (side @ normal for side in (x, y))
    source = pair.source.select((ours > ours.quantile(0.65)).nonzero()[:, 0].tolist())
    target = pair.target.select((theirs < theirs.quantile(0.35)).nonzero()[:, 0].tolist())
    return replace(pair, source=source, target=target)


@cache
def shared_space(name: str) -> tuple[torch.Tensor, torch.Tensor]:
    pair = dataset(name)
    alignment = bs.fit(pair.source, pair.target, seed_dictionary=pair.gold("train"))
    return alignment.source.vectors.cpu(), alignment.target.vectors.cpu()


def reported_gold(pair: Dataset, reverse: bool = False) -> bs.Dictionary:
    return pair.gold("full" if pair.name == "word2vec-es-en" else "test", reverse)
