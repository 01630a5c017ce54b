"""Load word vectors from whatever holds them, and clean them the same way."""

import codecs
import io
import os
from pathlib import Path
from typing import IO, Any

from ..core.embeddings import Embeddings
from ..core.errors import InputError, notice
from . import fasttext, word2vec
from .frequency import HOW_TO_NAME, by_frequency, check_language, is_alphabetical
from .limits import check_max_vocab, check_shape
from .npz import PICKLE_ADVICE, read_npz
from .texts import opened


def load_embeddings(
    source: Any,
    max_vocab: int | None = None,
    *,
    words: list[str] | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> Embeddings:
    """Load the first `max_vocab` words or, if their `language` is named, the most frequent.

    `source` is a path (word2vec text or binary, GloVe, fastText .vec or .bin, any of those
    compressed, or .npz), "spacy:MODEL", "hf:MODEL" with a `language`, gensim's KeyedVectors, or an
    array or tensor with its `words`. Raises `InputError`, and reports repairs as `InputWarning`.
    """
    check_max_vocab(max_vocab)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__
    from_hub = isinstance(source, str) and source.startswith("hf:")
    if from_hub or language is not None:
        check_language(language, name)
    if from_hub:
        from .hub import read_input_table

        return _cleaned(read_input_table(name[3:], str(language)).head(max_vocab), name)
    if isinstance(source, str) and source.startswith("spacy:"):
        from .spacy_models import read_model

        return _cleaned(read_model(name.removeprefix("spacy:"), language, max_vocab), name)
    if isinstance(source, str | os.PathLike):
        loaded = _read_file(Path(source), encoding, max_vocab, whole=bool(language))
    elif hasattr(source, "index_to_key"):
        loaded = Embeddings(source.index_to_key, source.vectors[: len(source.index_to_key)])
    else:
        loaded = Embeddings(map(str, range(len(source))) if words is None else words, source)
    if language:
        return _cleaned(by_frequency(loaded, language, max_vocab), name)
    if max_vocab and len(loaded) >= max_vocab and is_alphabetical(loaded.words[:max_vocab]):
        raise InputError(
            f"{name} is in alphabetical order, so its first {max_vocab:,} words are not its most "
            f"frequent. Name its language ({HOW_TO_NAME}), or leave out --max-vocab."
        )
    return _cleaned(loaded.head(max_vocab), name)


def _read_file(path: Path, encoding: str, max_vocab: int | None, whole: bool) -> Embeddings:
    """`whole` reads on past `max_vocab`, which then only says how many rows are enough."""
    most = None if whole else max_vocab
    with opened(path, encoding) as stream:
        start, encoding = stream.peek(4)[:4], codecs.lookup(encoding).name
        if start == b"PK\x03\x04":
            return Embeddings(*read_npz(path, most))
        if start == fasttext.MAGIC or (".bin" in path.suffixes and start[2:] == b"\0\0"):
            words, vectors = fasttext.read(stream, path, most, start == fasttext.MAGIC)
        else:
            _refuse_other_formats(path, start, encoding)
            if encoding.startswith(("utf-16", "utf-32")):
                stream, encoding = _as_utf8(stream, encoding), "utf-8"
            words, vectors = word2vec.read(stream, path, most, enough=max_vocab)
        return Embeddings(_decoded(words, encoding, path), vectors)


def _refuse_other_formats(path: Path, start: bytes, encoding: str) -> None:
    if start[:1] == b"\x80" and start[1:2] in (b"\2", b"\3", b"\4", b"\5"):
        raise InputError(f"{path} {PICKLE_ADVICE}")
    if start == b"\x93NUM":
        raise InputError(f"{path} has no words; save it with np.savez(path, words=…, vectors=…).")
    if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) and encoding == "utf-8":
        raise InputError(f"{path} is UTF-16 text; read it with --encoding utf-16.")


def _as_utf8(stream: IO[bytes], encoding: str) -> IO[bytes]:
    """A wide encoding as UTF-8, whose digits and spaces the reader knows."""

    class Recoded(io.RawIOBase):
        text = io.TextIOWrapper(stream, encoding, newline="")

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            data = self.text.read(max(1, len(buffer) // 4)).encode()
            buffer[: len(data)] = data
            return len(data)

    return io.BufferedReader(Recoded())


def _decoded(words: list[bytes], encoding: str, name: object) -> list[str]:
    decoded = [word.decode(encoding, "backslashreplace") for word in words]
    pairs = zip(words, decoded, strict=True)
    escaped = sum("\\x" in text and text != raw.decode(encoding, "ignore") for raw, text in pairs)
    if escaped:
        notice(
            f"{name}: {escaped:,} words are not valid {encoding} and were kept with escapes such "
            "as \\xe9; if the file has another encoding, name it with --encoding."
        )
    return decoded


def _cleaned(loaded: Embeddings, name: str) -> Embeddings:
    if not len(loaded):
        raise InputError(f"{name} holds no word vectors.")
    check_shape(name, len(loaded), loaded.dimensions)
    loaded.check_finite(name)
    repeated = len(loaded) - len(loaded.rows)
    if repeated:
        notice(f"{name}: {repeated:,} rows repeat an earlier word and were left out.")
        loaded = loaded.select(sorted(loaded.rows.values()))
    zeros = int((loaded.extents() == 0).sum())
    if zeros:
        notice(f"{name}: {zeros:,} vectors are zero and take no part in fitting or retrieval.")
    loaded.origin = {
        "name": Path(name).name if os.path.isabs(name) else name,
        "sha256": loaded.checksum(),
        "repeated_words": repeated,
        "zero_vectors": zeros,
    }
    return loaded
