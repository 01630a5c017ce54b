"""The word vectors of a spaCy model, from an installed package, its folder or its wheel."""

import hashlib
import json
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..core.embeddings import Embeddings, fold
from ..core.errors import InputError
from ..core.tokens import is_word
from .cache import cached
from .frequency import by_frequency, check_language, is_by_frequency
from .limits import MOST_NUMBERS, check_shape
from .npz import read_npz, write_npz

FLORET_WORDS = 200_000
"""floret tables hold pieces of words, so they are asked for this many of wordfreq's words."""
NEEDED = ("meta.json", "strings.json", "key2row", "vectors", "vectors.cfg")


def installed(model: str) -> Path | None:
    """The folder of the package, which is never imported."""
    found = find_spec(model) if model.isidentifier() else None
    folders = found.submodule_search_locations if found else None
    return Path(next(iter(folders))) if folders else None


def read_model(model: str, language: str | None, max_vocab: int | None) -> Embeddings:
    """Its words of letters, lower-cased and most frequent first, with each vector once."""
    path = Path(model).expanduser()
    if not model or not (found := path if path.exists() else installed(model)):
        raise InputError(
            f"{model!r} is not an installed spaCy model, nor a folder or a wheel. "
            "Install one with: python -m spacy download MODEL"
        )
    path = found if found.is_file() else _vocabulary_folder(found, model)
    files = [path] if path.is_file() else sorted(path.iterdir())
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = hashlib.sha256(repr((stamps, language)).encode()).hexdigest()[:16]
    table = cached(f"spacy/{key}.npz", lambda out: write_npz(_words(path, language, model), out))
    return Embeddings(*read_npz(table, max_vocab))


def _vocabulary_folder(root: Path, model: str) -> Path:
    found = [file for depth in range(4) for file in root.glob("*/" * depth + "key2row")]
    if len(found) != 1:
        raise InputError(f"{model} holds {len(found)} spaCy vocabularies, and one is needed.")
    return found[0].parent


def _words(path: Path, language: str | None, model: str) -> Embeddings:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = _unpacked(path, Path(scratch), model) if path.is_file() else path
            meta = folder.parent / "meta.json"
            if language is None and meta.exists():
                language = json.loads(meta.read_bytes())["lang"]
            table = _table(folder, language, model)
        except InputError:
            raise
        except (OSError, EOFError, KeyError, IndexError, ValueError, zipfile.BadZipFile) as error:
            raise InputError(f"{model} is damaged, or is not a spaCy model: {error}.") from error
    rows: dict[str, int] = {}
    for row, word in enumerate(table.words):
        rows.setdefault(fold(word), row)
    return Embeddings(rows, table.vectors[list(rows.values())])


def _unpacked(wheel: Path, folder: Path, model: str) -> Path:
    with zipfile.ZipFile(wheel) as archive:
        members = [one for one in archive.infolist() if Path(one.filename).name in NEEDED]
        if sum(one.file_size for one in members) > 4 * MOST_NUMBERS:
            raise InputError(f"{model} unpacks to more than {4 * MOST_NUMBERS:,} bytes.")
        archive.extractall(folder, members)
    return _vocabulary_folder(folder, model)


def _table(folder: Path, language: str | None, model: str) -> Embeddings:
    from wordfreq import available_languages, top_n_list

    vectors = _vectors(folder, model)
    if language is None or vectors.mode == "floret":
        check_language(language, model)
    if vectors.mode == "floret":
        words = list(filter(is_word, top_n_list(str(language), FLORET_WORDS)))
        # spaCy gathers the pieces of a whole batch at once.
        batches = [vectors.get_batch(words[n : n + 2000]) for n in range(0, len(words), 2000)]
        return Embeddings(words, np.concatenate(batches))
    # Other cases of a word and pruned words share a row. The first key of a row is its own.
    owners = {row: key for key, row in reversed(vectors.key2row.items())}
    rows = {w: row for row, key in sorted(owners.items()) if is_word(w := vectors.strings[key])}
    table = Embeddings(rows, vectors.data[list(rows.values())])
    if language not in available_languages() or is_by_frequency(table.words, str(language)):
        return table
    return by_frequency(table, str(language))


def _vectors(folder: Path, model: str) -> Any:
    try:
        from spacy.strings import StringStore
        from spacy.vectors import Vectors
    except ImportError as error:
        raise InputError(f"Reading {model} needs spaCy: pip install spacy.") from error
    file = folder / "vectors"
    shape = np.load(file, mmap_mode="r").shape if file.exists() else (0,)
    if 0 in shape:
        raise InputError(f"{model} has no word vectors. Models that end in _md or _lg have them.")
    check_shape(model, *shape, advice="")
    return Vectors(strings=StringStore().from_disk(folder / "strings.json")).from_disk(folder)
