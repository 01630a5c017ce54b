"""The default method on spaCy's vectors: many languages, and seeds against supervised baselines.

python benchmarks/languages.py languages|seeded
"""

import random
import sys
from collections.abc import Iterator
from itertools import product

import pairs
import torch
from accuracy import Row, scored_run
from measure import record

import biospere_lib as bs
from biospere_lib.fitting import attempt

WITH_ENGLISH = "fr", "ro", "de", "es", "ru"
WITHOUT_ENGLISH = "de-es", "de-fr", "es-fr", "es-ro", "fr-ro", "de-ru"


def languages() -> Iterator[Row]:
    """At most 20,000 words a side."""
    runs = [(f"en-{code}", seed, False) for code in WITH_ENGLISH for seed in range(10)]
    runs += [("en-fi", 0, False), *((f"en-{code}", 0, True) for code in ("ru", "fi"))]
    runs += [(codes, seed, False) for codes in WITHOUT_ENGLISH for seed in range(2)]
    for codes, seed, spelling in runs:
        pair = pairs.dataset(f"spacy-{codes}", 20_000)
        row = scored_run(pair, seed=seed, spelling=spelling)[1]
        yield {"pair": pair.name, "spelling": spelling, "seed": seed} | row


def seeded() -> Iterator[Row]:
    """Seeds are 25 words of the training split, or all. 500 words of the test split score them.

    A vocabulary of 1,000 has no test words, so there 300 words of the training split are set aside.
    """
    for words, count in product((1000, 20_000, 200_000), (25, 5000)):
        pair = pairs.dataset("spacy-en-de", words)
        train, test = (_by_word(pair, split) for split in ("train", "test"))
        train, test = (train[300:], train[:300]) if words == 1000 else (train, test[:500])
        seeds, gold = (
            bs.Dictionary([p for w in part for p in w]) for part in (train[:count], test)
        )
        row: Row = {"words": words, "seed_words": len(train[:count])}
        for method in ("fast", "geomm", "rcsls") if count > 25 else ("fast", "geomm"):
            alignment = attempt(pair.source, pair.target, method=method, seed_dictionary=seeds)
            row[method] = round(bs.evaluate(alignment, gold).csls.precision_at_1, 1)
        yield row


def _by_word(pair: pairs.Dataset, split: str) -> list[list[tuple[str, str]]]:
    """The pairs of each word of a split, with the words shuffled."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for one in pair.gold(split).known(pair.source, pair.target):
        groups.setdefault(one[0], []).append(one)
    return random.Random(0).sample(list(groups.values()), len(groups))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for study in sys.argv[1:]:
        rows = {"languages": languages, "seeded": seeded}[study]()
        record(study, f"python benchmarks/languages.py {study}", rows)
