"""Time each feature beside its fastest peer, with the same number of threads on both sides.

python benchmarks/speed.py SECTION... [--vecmap DIR] [--muse DIR] [--fasttext DIR]

The folders are checkouts of the peers. Each section is stored as book/results/speed-SECTION.json.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

import peers
import torch
from measure import (
    RESULTS,
    best_of,
    product_seconds,
    record,
    run_process,
    without_bfloat16,
    yardstick,
)
from pairs import pure_noise, reported_gold

import biospere_lib as bs
from biospere_lib.companion.runner.sources import chapters
from biospere_lib.core import linalg, neighbours
from biospere_lib.core.draws import Draws
from biospere_lib.core.maps import normalise
from biospere_lib.datasets.toy import toy_pair
from biospere_lib.fitting import attempt
from biospere_lib.formats.npz import write_npz
from biospere_lib.formats.word2vec import write_text
from biospere_lib.methods.biospere import MUSE_TRAINING, PLAIN_TRAINING
from biospere_lib.paper import align, transform

IMPORT_TORCH = "import gc; gc.set_threshold(50_000); import torch"  # as the command does
BIOSPERE = (sys.executable, "-m", "biospere_lib")
Rows = Iterator[dict[str, Any]]


def process(*command: object, threads: int = 2, repeats: int = 1) -> dict[str, float]:
    costs = [run_process(*command, threads=threads)[0] for _ in range(repeats)]
    return min(costs, key=lambda cost: cost["seconds"]) | {"threads": threads}


def as_files(
    folder: Path, source: bs.Embeddings, target: bs.Embeddings, gold: bs.Dictionary
) -> list[Path]:
    files = [folder / name for name in ("source.txt", "target.txt", "gold.txt")]
    write_text(source, files[0], 5)
    write_text(target, files[1], 5)
    files[2].write_text("".join(f"{a} {b}\n" for a, b in gold.pairs), "utf-8")
    return files


def real_files(folder: Path, name: str) -> list[Path]:
    pair = bs.load_dataset(name)
    return as_files(folder, pair.source, pair.target, reported_gold(pair))


def generated_files(folder: Path, words: int) -> list[Path]:
    source, target, gold = toy_pair(words, 300, noise=0.6, seed=7)
    test = bs.Dictionary(gold.pairs[:: len(gold) // 1500][:1500])
    return as_files(folder, source, target, test)


def aligned(files: list[Path], *options: object, threads: int) -> dict[str, float]:
    """Run the command from files to files, into a folder `out` beside them, and score it."""
    out = files[0].with_name("out")
    cost = process(
        *BIOSPERE, "align", *files[:2], "--out", out, "--overwrite", *options, threads=threads
    )
    result = bs.evaluate(bs.load_alignment(out), bs.load_dictionary(files[2]))
    return cost | {"precision": round(result.csls.precision_at_1, 2)}


def against(peer: str, theirs: dict[str, Any]) -> dict[str, Any]:
    return {"peer": peer} | {f"peer_{name}": value for name, value in theirs.items()}


def english_german(folder: Path, paths: argparse.Namespace) -> Rows:
    files = real_files(folder, "bert-en-de")
    stored = json.loads((RESULTS / "vecmap-en-de.json").read_text())
    seconds = round(stored["seconds"] * stored["machine"]["yardstick_gflops"] / yardstick())
    theirs = {"seconds": seconds, "peak_mb": stored["peak_mb"], "precision": stored["precision"][0]}
    row = {
        "work": "align, bert-en-de",
        **min((aligned(files, threads=1) for _ in range(3)), key=lambda cost: cost["seconds"]),
        **against("VecMap, recorded", theirs),
    }
    row["products"] = round(row["seconds"] / product_seconds(), 1)
    exports = (folder / "out" / name for name in ("source.vec", "target.vec"))
    yield row | {"by_vecmaps_script": peers.vecmap_score(paths.vecmap, *exports, files[2])[1]}
    yield {"work": "align, bert-en-de", **aligned(files, threads=2)}
    sides = [bs.load_embeddings(file) for file in files[:2]]
    yield {
        "work": "fit in the library, bert-en-de",
        "threads": 2,
        "seconds": best_of(lambda: bs.fit(*sides), 1),
    }
    yield from one_word(folder / "out", "dog", "10,000 words")
    yield {"work": "biospere --help", **process(*BIOSPERE, "--help", repeats=5)}


def one_word(out: Path, word: str, size: str) -> Rows:
    cost = process(*BIOSPERE, "translate", out, word, repeats=5)
    cost["seconds"] = round(
        cost["seconds"] - process(sys.executable, "-c", IMPORT_TORCH, repeats=5)["seconds"], 3
    )
    yield {"work": f"translate one word, beyond importing torch, {size}", **cost}


def spanish_english(folder: Path, paths: argparse.Namespace) -> Rows:
    files = real_files(folder, "word2vec-es-en")
    theirs = peers.vecmap_align(paths.vecmap, *files[:2], files[2:])
    vecmap = against("VecMap", theirs | {"precision": theirs["precision"][0]})
    yield {"work": "align, word2vec-es-en", **aligned(files, threads=1), **vecmap}
    yield {
        "work": "align --method vecmap, word2vec-es-en",
        **aligned(files, "--method", "vecmap", threads=1),
        **vecmap,
    }


def rcsls(folder: Path, paths: argparse.Namespace) -> Rows:
    for name in ("word2vec-es-en", "bert-en-de"):
        pair, seeds = bs.load_dataset(name), folder / "seeds.txt"
        train = pair.gold("train").known(pair.source, pair.target)
        seeds.write_text("".join(f"{a} {b}\n" for a, b in train), "utf-8")
        seen = {word for word, _ in train}
        unseen = bs.Dictionary([one for one in reported_gold(pair).pairs if one[0] not in seen])
        files = as_files(folder, pair.source, pair.target, unseen)
        ours = aligned(files, "--method", "rcsls", "--seed-dictionary", seeds, threads=1)
        theirs = peers.rcsls(paths.fasttext, *files, seeds)
        yield {
            "work": f"align --method rcsls, {name}",
            **ours,
            **against("fastText's RCSLS", theirs),
        }


def kernels(folder: Path, paths: argparse.Namespace) -> Rows:
    x, y = (normalise(side.vectors) for side in toy_pair(25_000, 300, seed=7)[:2])

    def product(multiply: Callable = linalg.dots) -> None:
        for rows in x.split(neighbours.CPU_TILE):
            for columns in y.split(neighbours.CPU_TILE):
                multiply(rows, columns)

    def row(work: str, seconds: float, peer: str, theirs: float) -> dict[str, Any]:
        return {
            "work": work,
            "threads": 2,
            "seconds": seconds,
            **against(peer, {"seconds": theirs}),
        }

    searching = best_of(lambda: neighbours.match((x, y)).mutual)
    work = "mutual CSLS, 25,000 x 25,000 x 300, generated"
    yield row(work, searching, "one bare product, at our fastest", best_of(product))
    plain = best_of(lambda: product(torch.nn.functional.linear))
    yield row(work, searching, "one bare product, by torch's default", plain)
    yield row(
        work, searching, "faiss, top 10 one way", best_of(lambda: peers.faiss_search(x, y), 1)
    )
    steps = transform.TransformSettings(steps=3)
    drifting = best_of(lambda: transform.drift(x[:1000], y[:1000], steps), 30) / 3
    yield row(
        "an affine CPD step, 1,000 x 1,000 x 300",
        round(drifting, 4),
        "pycpd",
        peers.pycpd_step(x[:1000], y[:1000]),
    )
    muse = peers.muse_step(paths.muse, *real_files(folder, "bert-en-de")[:2])
    small, equal = (
        {name.removeprefix("align."): value for name, value in training.items()}
        for training in (PLAIN_TRAINING, MUSE_TRAINING)
    )
    for label, changes, count, precision in (
        ("small networks", small, 500, nullcontext()),
        ("small networks, without bfloat16", small, 500, without_bfloat16()),
        ("MUSE's sizes, both directions", equal, 10, nullcontext()),
    ):
        settings = align.AlignSettings(
            **changes | {"steps": count, "checkpoints": 1, "criterion_words": 10}
        )
        with precision:
            step = best_of(lambda settings=settings: align.train(x, y, [5], settings), 5) / count
        yield row(f"a CycleGAN step, {label}", round(step, 5), "MUSE, one direction", muse)


def growth(folder: Path, paths: argparse.Namespace) -> Rows:
    for words in (20_000, 60_000, 200_000):
        files = generated_files(folder, words)
        yield {
            "work": f"align, {words:,} generated words",
            "words": words,
            **aligned(files, threads=2),
        }
    yield from one_word(
        folder / "out", bs.load_dictionary(files[2]).pairs[0][0], "200,000 generated words"
    )


def full_size(folder: Path, paths: argparse.Namespace) -> Rows:
    pair, out = bs.load_dataset("spacy-en-de"), folder / "out"
    files = [folder / name for name in ("source.npz", "target.npz", "gold.txt")]
    for side, file in zip((pair.source, pair.target), files):
        write_npz(side, file)
    files[2].write_text("".join(f"{a} {b}\n" for a, b in pair.gold().pairs), "utf-8")
    yield {"work": "align, spacy-en-de, 200,000 words", **aligned(files, threads=2)}
    lexicons = []
    for options in (["--all"], ["--all", "--approximate"]):
        cost, text = run_process(*BIOSPERE, "translate", out, *options, threads=2)
        lexicons.append({line.rsplit("\t", 2)[0] for line in text.splitlines()})
        if len(lexicons) == 2:
            cost["recall"] = round(100 * len(lexicons[0] & lexicons[1]) / len(lexicons[0]), 2)
        yield {"work": f"translate {' '.join(options)}, 200,000 words", "threads": 2, **cost}


def failure(folder: Path, paths: argparse.Namespace) -> Rows:
    finnish = bs.load_dataset("spacy-en-fi", 20_000)
    noise = pure_noise(finnish.target, Draws(0, torch.device("cpu")))
    for name, target in (("noise", noise), ("Finnish", finnish.target)):
        report = attempt(finnish.source, target).report
        outcome = "aligned" if report["aligned"] else "declined"
        work = f"fit, English with {name}, 20,000 words, {outcome}"
        yield {"work": work, "threads": 2, "seconds": report["seconds"]}


def loading(folder: Path, paths: argparse.Namespace) -> Rows:
    files = generated_files(folder, 200_000)
    ours, theirs = (peers.loading(files[0], reader) for reader in ("biospere", "gensim"))
    yield {
        "work": "load 200,000 x 300 generated, as text",
        "threads": 1,
        **ours,
        **against("gensim", theirs),
    }


def large_files(folder: Path, paths: argparse.Namespace) -> Rows:
    files = generated_files(folder, 200_000)
    precision, out = aligned(files, threads=1)["precision"], folder / "out"
    ours = process(*BIOSPERE, "evaluate", out, files[2], threads=1) | {"precision": precision}
    theirs, score = peers.vecmap_score(
        paths.vecmap, out / "source.vec", out / "target.vec", files[2]
    )
    work = "evaluate 1,500 words against 200,000 generated"
    yield {"work": work, **ours, **against("VecMap's script", theirs | {"precision": score})}


def notebooks(folder: Path, paths: argparse.Namespace) -> Rows:
    """In order and from an empty cache, as a first build of the book runs them."""
    with mock.patch.dict(os.environ, BIOSPERE_CACHE=str(folder), BIOSPERE_DATA=""):
        for name in (path.stem for path in chapters()):
            cost = process(*BIOSPERE, "run", name, "--out", folder / f"{name}.ipynb", threads=1)
            yield {"work": f"run {name}", "threads": 1, "seconds": cost["seconds"]}


def book(folder: Path, paths: argparse.Namespace) -> Rows:
    """From an empty cache, and then again, as after a change to the prose. It needs two cores."""
    with mock.patch.dict(os.environ, BIOSPERE_CACHE=str(folder), BIOSPERE_DATA=""):
        for work in ("book, with the download", "book again, with no code changed"):
            cost = process(*BIOSPERE, "book", threads=1)
            yield {"work": work, "threads": 2, "seconds": cost["seconds"]}


SECTIONS = (
    english_german,
    spanish_english,
    rcsls,
    kernels,
    growth,
    full_size,
    failure,
    loading,
    large_files,
    notebooks,
    book,
)

if __name__ == "__main__":
    by_name = {section.__name__.replace("_", "-"): section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="+", choices=by_name)
    for peer in ("--vecmap", "--muse", "--fasttext"):
        parser.add_argument(peer, type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(2)
    for name in arguments.sections:
        with tempfile.TemporaryDirectory() as scratch:
            rows = by_name[name](Path(scratch), arguments)
            record(f"speed-{name}", f"python benchmarks/speed.py {name}", rows)
