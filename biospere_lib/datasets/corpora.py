"""Sentences: Tatoeba's for retrieval, and Multi30k's captions for translation."""

from pathlib import Path
from random import Random

from langcodes import Language

from ..core.errors import InputError
from ..formats.cache import cached
from ..formats.texts import read_lines
from .downloads import fetch

TATOEBA_URL = (
    "https://raw.githubusercontent.com/facebookresearch/LASER/"
    "74bc6ae7ffb7cba670fe0f428d0ede9f666fb821/data/tatoeba/v1"
)
TATOEBA_LANGUAGES = "de", "es", "fr", "ru", "fi", "he", "ro"
MULTI30K_URL = (
    "https://raw.githubusercontent.com/multi30k/dataset/"
    "a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok"
)
MULTI30K_SPLITS = {"train": "train", "val": "val", "test": "test_2016_flickr"}


def tatoeba(source: str, target: str) -> tuple[list[str], list[str]]:
    """1,000 parallel sentences of English and another language, in the order that is asked for."""
    code = target if source == "en" else source if target == "en" else ""
    if code not in TATOEBA_LANGUAGES:
        raise InputError(f"Tatoeba pairs en with one of {', '.join(TATOEBA_LANGUAGES)}.")
    other = Language.get(code).to_alpha3()
    files = (f"tatoeba.{other}-eng.{'eng' if code == 'en' else other}" for code in (source, target))
    first, second = (fetch(f"tatoeba/{file}", f"{TATOEBA_URL}/{file}") for file in files)
    return read_lines(first), read_lines(second)


def multi30k(language: str, split: str) -> list[str]:
    """The captions in en, de or fr: "train", "val", or the "test" set of 2016."""
    file = f"{MULTI30K_SPLITS[split]}.lc.norm.tok.{language}"
    return read_lines(fetch(f"multi30k/{file}", f"{MULTI30K_URL}/{file}"))


def disjoint_halves(source: list[str], target: list[str]) -> tuple[list[str], list[str]]:
    """Half of each side of a parallel text, such that no sentence is kept with its translation."""
    # At random, for a file has an order: in Multi30k, short and long captions take turns.
    order, half = Random(0).sample(range(len(source)), len(source)), len(source) // 2
    ours = [source[n] for n in order[:half]]
    # A caption may occur twice, so it is not enough to take the other lines.
    taken = set(ours)
    translations = {b for a, b in zip(source, target, strict=True) if a in taken}
    theirs = [target[n] for n in order[half:] if target[n] not in translations]
    kept = set(theirs)
    assert not any(a in taken and b in kept for a, b in zip(source, target, strict=True))
    return ours, theirs


def multi30k_files(source: str, target: str) -> list[Path]:
    """Cached files of the two disjoint training halves, and then of the two test sets."""
    halves = disjoint_halves(multi30k(source, "train"), multi30k(target, "train"))
    texts = {f"random-half.{code}": half for code, half in zip((source, target), halves)}
    texts |= {f"test.{code}": multi30k(code, "test") for code in (source, target)}

    def file(name: str) -> Path:
        data = "".join(f"{line}\n" for line in texts[name]).encode()
        return cached(f"multi30k/{source}-{target}/{name}", lambda out: out.write_bytes(data))

    return list(map(file, texts))
