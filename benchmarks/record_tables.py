"""Record the tables that compare the methods, the paper's Figure 2, and sentence retrieval.

python benchmarks/record_tables.py spacy-table1|...|spacy-table4|methods|coverage|retrieval

A table is the sweep of that name, which resumes from _build/sweeps.
"""

import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from measure import record
from wordfreq import get_frequency_dict

import biospere_lib as bs
from biospere_lib.companion.sweep.cluster import sweep
from biospere_lib.companion.sweep.grid import find_grid, read_grid
from biospere_lib.datasets.corpora import tatoeba
from biospere_lib.datasets.sources import spacy

SIZES = 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000


def coverage() -> Iterator[dict]:
    """The share of running text, by wordfreq's counts, that each model's first words cover."""
    for language in ("en", "de", "es", "fr", "ru", "fi", "ro"):
        left, words = dict(get_frequency_dict(language)), spacy(language).words
        total = sum(left.values())
        covered = list(accumulate(left.pop(word.casefold(), 0) / total for word in words))
        sizes = [*(size for size in SIZES if size < len(words)), len(words)]
        shares = [round(100 * covered[size - 1], 1) for size in sizes]
        yield {"language": language, "words": sizes, "covered": shares}


def retrieval() -> Iterator[dict]:
    for name in ("bert-en-de", "mixed-en-fr", "word2vec-es-en"):
        pair = bs.load_dataset(name)
        alignment, texts = bs.fit(pair.source, pair.target), tatoeba(*pair.languages)
        for reverse in (False, True):
            found = bs.retrieve_sentences(alignment, *texts, reverse)
            yield {
                "data": name,
                "direction": "-".join(pair.languages[:: -1 if reverse else 1]),
                "token_coverage": round(found.token_coverage, 1),
                "csls": round(found.csls.precision_at_1, 1),
                "cosine": round(found.cosine.precision_at_1, 1),
            }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        if study := {"coverage": coverage, "retrieval": retrieval}.get(name):
            record(name, f"python benchmarks/record_tables.py {name}", study())
        else:
            rows = sweep(read_grid(find_grid(name)), Path("_build/sweeps", name))
            record(name, f"biospere sweep {name}", rows)
