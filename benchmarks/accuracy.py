"""How often the methods align, how well, and whether the verdict tells the truth.

python benchmarks/accuracy.py robustness|verdict|help|cure|cyclegan
"""

import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import pairs
import torch
from measure import record

import biospere_lib as bs
from biospere_lib.datasets import Dataset
from biospere_lib.fitting import attempt

REAL = ("bert-en-de", "word2vec-es-en", "mixed-en-fr")
CYCLEGAN_PAIRS = "spacy-en-de", "word2vec-es-en", "spacy-en-es", "bert-en-de", "spacy-en-fr"
Row = dict[str, Any]


def scored_run(pair: Dataset, **options: Any) -> tuple[bs.Alignment, Row]:
    """Fit, and score the outcome on the test words whatever the verdict was."""
    started = time.perf_counter()
    alignment = attempt(pair.source, pair.target, **options)
    report = alignment.report
    row = {"seconds": round(time.perf_counter() - started, 1), "aligned": report["aligned"]}
    row |= {name: round(value, 3) for name, value in report["verdict"]["evidence"].items()}
    row |= {"starts": len(report["history"].get("search", [])), **both_ways(alignment, pair)}
    return alignment, row


def both_ways(alignment: bs.Alignment, pair: Dataset, prefix: str = "") -> Row:
    scores = {}
    for name, reverse in (("forward", False), ("backward", True)):
        # Of a hopeless pair's words, hardly any may have their translation on the other side.
        gold = bs.Dictionary(pairs.reported_gold(pair, reverse).known(*alignment.sides(reverse)))
        score = bs.evaluate(alignment, gold, reverse).csls.precision_at_1 if len(gold) else 0
        scores[prefix + name] = round(score, 2)
    return scores


def most_confident_tenth(alignment: bs.Alignment, pair: Dataset) -> float:
    """The percentage right in the most confident tenth of the pairs, of those in the test."""
    gold = set(pairs.reported_gold(pair).known(pair.source, pair.target))
    covered = {word for word, _ in gold}
    ranked = sorted(alignment.dictionary(), key=lambda one: -one.confidence)
    judged = [one[:2] in gold for one in ranked[: len(ranked) // 10] if one.source in covered]
    return round(100 * sum(judged) / max(1, len(judged)), 1)


def robustness() -> Iterator[Row]:
    """The default method with its default settings: ten seeds on three pairs, and three on the rest."""
    for name in pairs.PAIRS | pairs.HELD_OUT:
        yield from (default_run(name, seed) for seed in range(10 if name in REAL else 3))


def default_run(name: str, seed: int) -> Row:
    pair = (pairs.PAIRS | pairs.HELD_OUT)[name]()
    alignment, row = scored_run(pair, seed=seed)
    if name in REAL:
        row |= both_ways(replace(alignment, spelling=True), pair, "spelling_")
        row["confident_tenth"] = most_confident_tenth(alignment, pair)
    return {"pair": name, "held_out": name in pairs.HELD_OUT, "seed": seed} | row


def verdict() -> Iterator[Row]:
    """60 runs that are hopeless by construction, and 16 on a slope from easy to impossible."""
    names = "bert-en-de", "word2vec-es-en"

    def run(kind: str, pair: Dataset, seed: int, hopeless: bool = True) -> Row:
        row = scored_run(pair, seed=seed, settings={"search.starts": 3})[1]
        return {"data": pair.name, "kind": kind, "hopeless": hopeless, "seed": seed} | row

    for name, seed in product(names, range(8)):
        yield run("noise", pairs.changed(pairs.pure_noise, name, seed), seed)
        yield run("shuffled dimensions", pairs.changed(pairs.shuffled_dimensions, name, seed), seed)
        yield run("disjoint topics", pairs.disjoint_topics(name, seed), seed)
    for seed in range(12):
        yield run("other concepts", pairs.other_concepts(seed), seed)
    for name, seed, length in product(names, range(2), (0.25, 0.5, 0.75, 1)):
        pair = pairs.changed(partial(pairs.noisy, length=length), name, seed)
        yield run(f"noise of {length}", pair, seed, hopeless=False)


def help_from_seeds() -> Iterator[Row]:
    """What known pairs buy. They come from the training split, so every run scores the test's."""
    for name in ("bert-en-de", "mixed-en-fr"):
        pair = pairs.PAIRS[name]()
        yield from _with_few_seeds(pair)
        yield {"pair": name, "help": "identical"} | scored_run(pair, identical=True)[1]
        # Each direction has its own training split; the other's holds some of its test words.
        there, back = (
            scored_run(pair, seed_dictionary=seeds)[1]
            for seeds in (pair.gold("train"), pair.gold("train", True).reversed())
        )
        yield {"pair": name, "help": "training split"} | there | {"backward": back["backward"]}


def cure() -> Iterator[Row]:
    """A pair that `fast` cannot align alone, without help and then with 25 known pairs."""
    pair = pairs.dataset("spacy-en-fi", 20_000)
    yield {"pair": pair.name, "help": "none"} | scored_run(pair)[1]
    yield from _with_few_seeds(pair)


def _with_few_seeds(pair: Dataset) -> Iterator[Row]:
    known = pair.gold("train").known(pair.source, pair.target)
    for seed in range(3):
        few = bs.Dictionary(random.Random(seed).sample(known, 25))
        yield {"pair": pair.name, "help": "25 pairs"} | scored_run(
            pair, seed=seed, seed_dictionary=few
        )[1]


def cyclegan() -> Iterator[Row]:
    """The paper's method on two threads and at most 20,000 words."""
    torch.set_num_threads(2)
    method, runs = "biospere", [(name, seed) for seed in range(5) for name in CYCLEGAN_PAIRS]
    runs += [(f"spacy-en-{code}", 0) for code in ("ro", "ru", "fi")]
    for name, seed in runs:
        alignment, row = scored_run(pairs.dataset(name, 20_000), method=method, seed=seed)
        runs_made = len(alignment.report["history"].get("align", []))
        yield {"method": method, "data": name, "seed": seed} | row | {"runs": runs_made}


if __name__ == "__main__":
    torch.set_num_threads(1)
    studies = {
        "robustness": robustness,
        "verdict": verdict,
        "help": help_from_seeds,
        "cure": cure,
        "cyclegan": cyclegan,
    }
    for study in sys.argv[1:]:
        record(study, f"python benchmarks/accuracy.py {study}", studies[study]())
