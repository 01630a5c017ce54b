"""Pairs of vocabularies by name, with the dictionaries that score them."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from ..core.dictionary import Dictionary
from ..core.embeddings import Embeddings, fold
from ..core.errors import InputError
from ..formats.limits import check_max_vocab
from . import corpora, sources
from .folders import read_folder
from .toy import toy_pair

DESCRIPTIONS = {
    "toy": "two generated languages with known answers; needs no download",
    "bert-en-de": "10,000 words each from English and German BERT; 190 MB to download",
    "word2vec-es-en": "4,774 Spanish and 6,637 English nouns in 50 dimensions",
    "mixed-en-fr": "English BERT against spaCy's French fastText vectors; a hard pair",
    "spacy-xx-yy": "spaCy's 300-dimensional vectors, such as en with es, de, fr, ro, ru or fi",
    "fasttext-xx-yy": "the paper's 200,000 Wikipedia words: en with es, de, fr, ru, fi, he or ro",
    "muse-xx-yy": "MUSE's training and test dictionaries, both ways (CC BY-NC 4.0)",
    "tatoeba-xx-yy": "1,000 parallel sentences, for `retrieve`",
    "multi30k-xx-yy": "image captions in en, de or fr, for `mt`; `fetch` splits them in halves",
}


@dataclass(frozen=True)
class Dataset:
    name: str
    source: Embeddings
    target: Embeddings
    languages: tuple[str, str]
    dictionaries: Callable[[str, bool], Dictionary] | None
    """None for a folder without gold."""

    def gold(self, split: str = "default", reverse: bool = False) -> Dictionary:
        """A dictionary to score with. Its first column is the language of the queries.

        `split` is MUSE's "train", "test" or "full". "default" is the built-in dictionary for
        English and German, the full one for word2vec-es-en and for a folder, and otherwise "test".
        """
        if not self.dictionaries:
            raise InputError(f"{self.name} has no gold.* file, so there is nothing to score with.")
        if split not in ("default", *sources.MUSE_SPLITS):
            raise InputError(f"There is no split {split!r}; choose default, train, test or full.")
        return self.dictionaries(split, reverse)

    def widest_gold(self) -> Dictionary:
        """MUSE's test split has no frequent words, so here its training split joins it."""
        gold = self.gold()
        if gold.name.endswith(" test"):
            return Dictionary([*self.gold("train").pairs, *gold.pairs], f"{gold.name} and train")
        return gold


def load_dataset(name: str | os.PathLike = "bert-en-de", max_vocab: int | None = None) -> Dataset:
    """Load a folder of your own, or a data set from BIOSPERE_DATA, the cache or its makers."""
    check_max_vocab(max_vocab)
    gold: Callable[[str, bool], Dictionary] | None
    name = os.fspath(name)
    if name == "toy":
        source, target, answers = toy_pair()
        languages, gold = ("source", "target"), partial(split_by_word, answers)
    elif name == "bert-en-de":
        source, target = sources.bert("en"), sources.bert("de")
        languages, gold = ("en", "de"), _english_german
    elif name == "word2vec-es-en":
        source, target = sources.word2vec("es"), sources.word2vec("en")
        languages, gold = ("es", "en"), partial(_muse, "es", "en", "full")
    elif name == "mixed-en-fr":
        target, source = sources.small_french(), sources.bert("en")
        languages, gold = ("en", "fr"), partial(_muse, "en", "fr", "test")
    elif codes := re.fullmatch(r"(fasttext|spacy)-([a-z]{2,3})-([a-z]{2,3})", name):
        read = sources.spacy if codes[1] == "spacy" else sources.fasttext
        languages, gold = (codes[2], codes[3]), partial(_muse, codes[2], codes[3], "test")
        if codes[1] == "spacy" and "en" not in languages:
            gold = partial(gold, read=sources.through_english)
        source, target = (read(code, max_vocab) for code in languages)
    elif name and Path(name).is_dir():
        source, target, own = read_folder(Path(name), max_vocab)
        languages, gold = ("source", "target"), partial(split_by_word, own) if own else None
    else:
        names = "toy, bert-en-de, word2vec-es-en, mixed-en-fr, spacy-xx-yy or fasttext-xx-yy"
        raise InputError(f"There is no data set {name!r}; name a folder, or {names}.")
    return Dataset(name, source.head(max_vocab), target.head(max_vocab), languages, gold)


def fetch_dataset(name: str) -> list[Path]:
    """Fill the cache with anything in `DESCRIPTIONS`. Returns files that commands take by path."""
    if codes := re.fullmatch(r"muse-([a-z]{2,3})-([a-z]{2,3})", name):
        for split, reverse in product(("train", "test"), (False, True)):
            _muse(codes[1], codes[2], split, split, reverse)
    elif codes := re.fullmatch(r"tatoeba-([a-z]{2})-([a-z]{2})", name):
        corpora.tatoeba(codes[1], codes[2])
    elif codes := re.fullmatch(r"multi30k-(en|de|fr)-(en|de|fr)", name):
        return corpora.multi30k_files(codes[1], codes[2])
    else:
        dataset = load_dataset(name)
        for reverse in (False, True):
            dataset.gold(reverse=reverse)
    return []


def split_by_word(answers: Dictionary, split: str, reverse: bool) -> Dictionary:
    """The splits of a lone dictionary: its source words go in turn to training and to testing."""
    if split in ("train", "test"):
        words = list(dict.fromkeys(fold(word) for word, _ in answers.pairs))
        half = set(words[split == "test" :: 2])
        pairs = [pair for pair in answers.pairs if fold(pair[0]) in half]
        answers = Dictionary(pairs, f"{answers.name}, {split}")
    return answers.reversed() if reverse else answers


def _english_german(split: str, reverse: bool) -> Dictionary:
    if split != "default":
        return _muse("en", "de", split, split, reverse)
    return sources.built_in().reversed() if reverse else sources.built_in()


def _muse(
    source: str,
    target: str,
    default: str,
    split: str,
    reverse: bool,
    read: Callable[..., Dictionary] = sources.muse,
) -> Dictionary:
    languages = (target, source) if reverse else (source, target)
    return read(*languages, default if split == "default" else split)
