"""NumPy's .npz, of which only the rows that are needed are unpacked."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ..core.embeddings import Embeddings
from ..core.errors import InputError
from .limits import LONGEST_LINE, MOST_NUMBERS, check_shape

PICKLE_ADVICE = (
    "holds a pickle, which can run code when it is opened, so it is refused. If you trust it, "
    "open it with the tool that wrote it and save it again, with gensim's "
    "KeyedVectors.load(path).save_word2vec_format('out.vec') or with "
    "np.savez('out.npz', words=list(words), vectors=vectors)."
)


def read_npz(path: Path, max_vocab: int | None) -> tuple[list[str], np.ndarray]:
    """Read an archive of one array of strings and one matrix, whatever their names."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            headers = {name: _header(archive.open(name)) for name in names if name.endswith(".npy")}
            types = [dtype for _, _, dtype in headers.values()]
            if any(name.endswith(".pkl") for name in names) or any(t.hasobject for t in types):
                raise InputError(f"{path} {PICKLE_ADVICE}")
            lists, tables = (
                [
                    n
                    for n, (shape, _, t) in headers.items()
                    if len(shape) == axes and t.kind in kinds
                ]
                for axes, kinds in ((1, "US"), (2, "fiu"))
            )
            if len(lists) != 1 or len(tables) != 1:
                raise InputError(
                    f"{path} must hold one array of words and one matrix, and it holds "
                    f"{', '.join(names[:5]) or 'nothing'}. Unpack any other zip archive first."
                )
            (count,), (rows, dimensions) = headers[lists[0]][0], headers[tables[0]][0]
            if count != rows:
                raise InputError(f"{path} has {count:,} words and {rows:,} vectors.")
            rows = min(rows, max_vocab or rows)
            check_shape(path, rows, dimensions)
            words, vectors = (_first_rows(archive.open(name), rows) for name in lists + tables)
        text = np.char.decode(words, "utf-8") if words.dtype.kind == "S" else words
        return text.tolist(), vectors
    except InputError:
        raise
    except Exception as error:  # zipfile and numpy signal damage with many unrelated types
        raise InputError(f"{path} is not a readable .npz file: {error}.") from error


def write_npz(table: Embeddings, path: Path) -> None:
    np.savez(path, words=table.words, vectors=table.vectors.numpy())


def _header(member: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    version = npy.read_magic(member)
    return (npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0)(member)


def _first_rows(member: IO[bytes], rows: int) -> np.ndarray:
    shape, by_columns, dtype = _header(member)
    read = shape if by_columns else (rows, *shape[1:])
    count = int(np.prod(read, dtype=object))
    if count > MOST_NUMBERS or dtype.itemsize > LONGEST_LINE:
        raise ValueError("an array is past the size limit")
    values = np.frombuffer(member.read(count * dtype.itemsize), dtype, count)
    return values.reshape(read, order="F" if by_columns else "C")[:rows]
