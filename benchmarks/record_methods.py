"""Record the comparison of the methods, and sentence retrieval with the default one.

python benchmarks/record_methods.py methods|retrieval
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from measure import record

import biospere_lib as bs
from biospere_lib.companion.sweep.cluster import sweep
from biospere_lib.companion.sweep.grid import find_grid, read_grid
from biospere_lib.datasets.corpora import tatoeba


def methods() -> list[dict]:
    return sweep(read_grid(find_grid("methods")), Path("_build/sweeps/methods"), workers=1)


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
        rows = {"methods": methods, "retrieval": retrieval}[name]()
        record(name, f"python benchmarks/record_methods.py {name}", rows)
