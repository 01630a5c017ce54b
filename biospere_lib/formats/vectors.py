"""Load word vectors from whatever holds them, and clean them the same way."""

import codecs
import gzip
import io
import os
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..core.embeddings import Embeddings
from ..core.errors import InputError, InputWarning
from . import fasttext, word2vec
from .limits import check_max_vocab, check_shape
from .npz import PICKLE_ADVICE, read_npz


def load_embeddings(
    source: Any,
    max_vocab: int | None = None,
    *,
    words: list[str] | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> Embeddings:
    """Load the first `max_vocab` words, which should be the most frequent.

    `source` is a path (word2vec text or binary, GloVe, fastText .vec or .bin, any of those
    gzipped, or .npz), "hf:MODEL" with a `language`, gensim's KeyedVectors, or an array or tensor
    with its `words`. Raises `InputError`, and reports repairs as `InputWarning`.
    """
    check_max_vocab(max_vocab)
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__
    if isinstance(source, str) and source.startswith("hf:"):
        from .hub import read_input_table

        loaded = read_input_table(source.removeprefix("hf:"), language)
    elif isinstance(source, str | os.PathLike):
        loaded = Embeddings(*_read_file(Path(source), max_vocab, encoding))
    elif hasattr(source, "index_to_key"):
        loaded = Embeddings(source.index_to_key, source.vectors[: len(source.index_to_key)])
    else:
        loaded = Embeddings(map(str, range(len(source))) if words is None else words, source)
    return _cleaned(loaded.head(max_vocab), name)


def _read_file(path: Path, max_vocab: int | None, encoding: str) -> tuple[list[str], np.ndarray]:
    try:
        encoding = codecs.lookup(encoding).name
        with path.open("rb") as file:
            stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            start = stream.peek(4)[:4]
            if start == b"PK\x03\x04":
                return read_npz(path, max_vocab)
            if start == fasttext.MAGIC or (".bin" in path.suffixes and start[2:] == b"\0\0"):
                words, vectors = fasttext.read(stream, path, max_vocab, start == fasttext.MAGIC)
                return _decoded(words, encoding, path), vectors
            _refuse_other_formats(path, start, encoding)
            if encoding.startswith(("utf-16", "utf-32")):
                stream, encoding = _as_utf8(stream, encoding), "utf-8"
            words, vectors = word2vec.read(stream, path, max_vocab)
        return _decoded(words, encoding, path), vectors
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a text encoding.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, UnicodeError) as error:
        raise InputError(f"{path} is cut off or damaged: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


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
        _tell(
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
        _tell(f"{name}: {repeated:,} rows repeat an earlier word and were left out.")
        loaded = loaded.select(sorted(loaded.rows.values()))
    zeros = int((loaded.extents() == 0).sum())
    if zeros:
        _tell(f"{name}: {zeros:,} vectors are zero and take no part in fitting or retrieval.")
    loaded.origin = {
        "name": Path(name).name if os.path.isabs(name) else name,
        "sha256": loaded.checksum(),
        "repeated_words": repeated,
        "zero_vectors": zeros,
    }
    return loaded


def _tell(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=4)
