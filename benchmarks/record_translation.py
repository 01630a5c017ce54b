"""Train the sentence translators on disjoint halves of Multi30k, on one thread.

python benchmarks/record_translation.py hybrid|artetxe|lample|ablations|throughput
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

import torch
from measure import record, without_bfloat16

import biospere_lib as bs
from biospere_lib.datasets.corpora import disjoint_halves, multi30k
from biospere_lib.translation import bleu, train
from biospere_lib.translation.translator import Translator

LANGUAGES = ("en", "de")
# The hybrid with Lample et al.'s network and discriminator, so that there is one to leave out.
ABLATED = {"train.steps": 320, "train.iterations": 4, "train.select": 0.25}
ABLATED |= {"network.cell": "lstm", "network.decoders": 1, "train.noise": "shuffle"}
ABLATED |= {"train.back_translation": "previous", "train.discriminator": 128}
ABLATED |= {"train.adversarial": 0.1}
ABLATIONS: dict[str, dict[str, Any]] = {
    "everything": {},
    "no denoising": {"train.denoising": False},
    "no back-translation": {"train.back_translation": "none"},
    "no discriminator": {"train.discriminator": 0},
    "no aligned start": {"network.aligned": False},
}
Rows = Iterator[dict[str, Any]]


@cache
def inputs() -> tuple[list[str], list[str], bs.Alignment]:
    pair = bs.load_dataset("bert-en-de")
    halves = disjoint_halves(*(multi30k(code, "train") for code in LANGUAGES))
    return *halves, bs.fit(pair.source, pair.target)


def trained(system: str, **options: Any) -> Translator:
    with tempfile.TemporaryDirectory() as folder:
        return train(*inputs(), folder, system, **options)


def both_ways(translate: Any, split: str, lines: int | None = None) -> list[float]:
    texts = [multi30k(code, split)[:lines] for code in LANGUAGES]
    return [round(bleu(translate(texts[back], back), texts[not back]), 1) for back in (False, True)]


def watch(translator: Translator) -> dict[str, Any]:
    """The examples are our own sentences. Validation pairs score the run, and never steer it."""
    examples = [
        "two young girls are playing with a red ball in the park .",
        "ein mann , der einen schwarzen hut trägt , sitzt auf einer bank .",
    ]
    samples = [
        [line, translator.translate(line, back)[0]] for back, line in zip((False, True), examples)
    ]
    return {
        "validation": both_ways(partial(translator.translate, beam=1), "val", 300),
        "samples": samples,
    }


def system_run(system: str) -> Rows:
    translator = trained(system, watch=watch)
    yield {
        "system": system,
        "minutes": round(translator.report["seconds"] / 60, 1),
        "steps": translator.report["steps"],
        "word_by_word": both_ways(translator.word_by_word, "test"),
        "greedy": both_ways(partial(translator.translate, beam=1), "test"),
        "beam": both_ways(translator.translate, "test"),
        "history": translator.report["history"],
    }


def ablations() -> Rows:
    for name, changes in ABLATIONS.items():
        translator = trained("hybrid", settings=ABLATED | changes)
        yield {
            "variant": name,
            "steps": translator.report["steps"],
            "beam": both_ways(translator.translate, "test"),
        }


def throughput() -> Rows:
    """Each step learns from 128 sentences. The time includes making the back-translations."""
    lines = multi30k("en", "test")
    brief = {"train.steps": 200, "train.iterations": 1, "train.word_by_word": 0}
    for label, precision in (
        ("hybrid", nullcontext()),
        ("hybrid, without bfloat16", without_bfloat16()),
    ):
        with precision:
            translator = trained("hybrid", settings=brief | {"train.denoised_share": 1})
        row = {"system": label, "training": round(200 * 128 / translator.report["seconds"])}
        for name, beam in (("greedy", 1), ("beam", 4)):
            started = time.perf_counter()
            translator.translate(lines, beam=beam)
            row[name] = round(len(lines) / (time.perf_counter() - started))
        yield row


if __name__ == "__main__":
    torch.set_num_threads(1)
    studies = {"ablations": ablations, "throughput": throughput}
    for name in sys.argv[1:]:
        rows = studies[name]() if name in studies else system_run(name)
        record(f"mt-{name}", f"python benchmarks/record_translation.py {name}", rows)
