"""Run three baselines beside their authors' code, on the same files and with the same settings.

python benchmarks/record_authors.py muse|rcsls|gromov-wasserstein CHECKOUT

The checkouts are of facebookresearch/MUSE, facebookresearch/fastText and dmelis/otalign; the last
needs matplotlib. Where the published schedule takes hours, both sides get the same shorter one. We
score the vectors of both, on the same words. VecMap has record_vecmap.py.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pairs
import peers
import torch
from measure import record

import biospere_lib as bs
from biospere_lib.companion.sweep.cell import held_out, scores
from biospere_lib.core.maps import normalise, procrustes
from biospere_lib.fitting import attempt
from biospere_lib.formats.word2vec import write_text

WORDS = 10_000
FASTTEXT_LENGTH = 0.3 * 300**0.5
"""MUSE's rates were set for raw fastText vectors of about this length."""


@dataclass
class Study:
    data: str
    schedule: str
    run: Callable[..., peers.Outcome]
    options: tuple[object, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    head_start: int = 0
    """A GAN converges by luck, after hours. This many training pairs turn the source file first."""


def flags(**values: object) -> tuple[object, ...]:
    return tuple(part for name, value in values.items() for part in (f"--{name}", value))


STUDIES = {
    "muse": Study(
        "spacy-es-fr",
        "from a turn that 60 pairs give: 2,500 steps with 512 units, and one refinement",
        peers.run_muse,
        flags(seed=0, n_epochs=1, epoch_size=32 * 2500, dis_hid_dim=512, n_refinement=1)
        + flags(dis_most_frequent=WORDS, dico_max_rank=WORDS),
        {"align.steps": 2500, "align.checkpoints": 1, "align.hidden": 512, "muse.rounds": 1},
        head_start=60,
    ),
    "rcsls": Study("spacy-en-de", "as published", peers.run_rcsls),
    "gromov-wasserstein": Study(
        "spacy-es-fr", "2,000 words, 50 steps", peers.run_otalign, (2000, 50), {"gromov.steps": 50}
    ),
}


def write_pairs(pairs: list[tuple[str, str]], path: Path) -> Path:
    path.write_text("".join(f"{a} {b}\n" for a, b in pairs), "utf-8")
    return path


def compare(method: str, checkout: Path, scratch: Path) -> list[dict[str, Any]]:
    study, files = STUDIES[method], [scratch / "source.vec", scratch / "target.vec"]
    pair = pairs.dataset(study.data, WORDS)
    x, y = normalise(pair.source.vectors), normalise(pair.target.vectors)
    if study.head_start:
        rows = bs.Dictionary(pair.gold("train").known(pair.source, pair.target)).rows(
            pair.source, pair.target
        )
        x = procrustes(x, y, rows[:: len(rows) // study.head_start][: study.head_start]).source(x)
    for side, vectors, path in zip((pair.source, pair.target), (x, y), files, strict=True):
        write_text(bs.Embeddings(side.words, FASTTEXT_LENGTH * vectors), path)
    source, target = map(bs.load_embeddings, files)
    train = [
        one for one in pair.gold("train").pairs if one[0] in source.rows and one[1] in target.rows
    ]
    seeds, options = write_pairs(train, scratch / "train.txt"), study.options
    if method == "muse":  # it logs a score on this dictionary, and does not steer by it
        options += ("--dico_eval", write_pairs(train[:500], scratch / "logged.txt"))
    seeded = method == "rcsls"
    cost, theirs = study.run(checkout, *files, *[seeds] * seeded, scratch, *options)
    asked = {"method": method, "preset": "paper", "settings": study.settings}
    ours = attempt(
        source, target, seed_dictionary=bs.Dictionary(train) if seeded else None, **asked
    )
    facts = {"method": method, "data": study.data, "schedule": study.schedule}
    return [
        facts | {"code": code, "seconds": seconds} | scores([bs.evaluate(found, held_out(pair))])
        for code, found, seconds in (
            ("theirs", theirs, cost["seconds"]),
            ("ours", ours, ours.report["seconds"]),
        )
    ]


if __name__ == "__main__":
    torch.set_num_threads(1)
    name, checkout = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        rows = compare(name, Path(checkout), Path(folder))
    record(f"authors-{name}", f"python benchmarks/record_authors.py {name} CHECKOUT", rows)
