"""fastText's .bin. A word's vector is the mean of its own row and those of its n-grams."""

import struct
from itertools import islice, takewhile
from typing import IO

import numpy as np
import torch

from ..core.errors import InputError
from .limits import LONGEST_LINE, check_shape

MAGIC = struct.pack("<i", 793712314)
"""Models have begun with this since 2017. Older ones lack it, and the fields for quantising."""
ROWS_AT_ONCE = 4096
LONGEST_NGRAM = 64


def read(
    stream: IO[bytes], name: object, max_vocab: int | None, recent: bool
) -> tuple[list[bytes], np.ndarray]:
    """Read undecoded words and their vectors. The table of rows passes through in blocks."""

    def take(layout: str) -> tuple:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    try:
        version = take("<2i")[1] if recent else 0
        dimensions, *_, kind, buckets, shortest, longest, _, _ = take("<12id")
        entries, count, _, _ = take("<3iq")
        check_shape(name, min(count, max_vocab or count), dimensions)
        pruned = recent and take("<q")[0] >= 0
        words = [_entry(stream) for _ in range(entries)][:count][:max_vocab]
        if pruned or (recent and take("?")[0]):
            raise ValueError("it is quantised, so use the .bin or .vec that it was made from")
        if take("<2q") != (count + buckets, dimensions) or buckets < 0 or longest > LONGEST_NGRAM:
            raise ValueError("its sizes disagree")
        if not buckets or (version, kind) == (11, 3):  # such classifiers were given no n-grams
            longest = 0
        owners, hashes = _ngrams(words, shortest, longest)
        owners = np.concatenate([np.arange(len(words)), owners])
        rows = np.concatenate([np.arange(len(words)), count + hashes.astype(int) % max(1, buckets)])
        order = rows.argsort()
        owners, rows = owners[order], rows[order]
        sums = torch.zeros(len(words), dimensions, device="cpu")
        for first in range(0, count + buckets, ROWS_AT_ONCE):
            height = min(ROWS_AT_ONCE, count + buckets - first)
            block = np.frombuffer(stream.read(4 * height * dimensions), "<f4")
            within = slice(*rows.searchsorted([first, first + height]))
            parts = block.reshape(height, dimensions)[rows[within] - first]
            sums.index_add_(0, torch.from_numpy(owners[within]), torch.from_numpy(parts))
    except InputError:
        raise
    except (struct.error, ValueError) as error:
        raise InputError(f"{name} is cut off, or is not a fastText model: {error}.") from error
    return words, sums.numpy() / np.bincount(owners)[:, None].astype(np.float32)


def _entry(stream: IO[bytes]) -> bytes:
    """A word up to its NUL. Its count and type follow, and are passed over."""
    characters = takewhile(b"\0".__ne__, iter(lambda: stream.read(1), b""))
    word = b"".join(islice(characters, LONGEST_LINE))
    struct.unpack("<qb", stream.read(9))
    return word


def _ngrams(words: list[bytes], shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """The word and FNV-1a hash of each n-gram of characters. They all grow together, byte by byte."""
    padded = [b"" if word == b"</s>" else b"<%b>" % word for word in words]
    text = np.frombuffer(b"".join(padded) + b"\0", np.int8)  # fastText hashes signed bytes
    sizes = np.array([len(word) for word in padded], int)
    ends, continues = sizes.cumsum(), text < -64
    at = np.flatnonzero(~continues[:-1])
    owners, hashes = ends.searchsorted(at, "right"), np.full(len(at), 2166136261, np.uint32)
    found = [(owners[:0], hashes[:0])]
    for size in range(1, longest + 1):
        fits = at < ends[owners]
        at, owners, hashes = at[fits], owners[fits], hashes[fits]
        bracket = (size == 1) & ((at == (ends - sizes)[owners]) | (at == ends[owners] - 1))
        growing = np.arange(len(at))
        while len(growing):
            hashes[growing] = (hashes[growing] ^ text[at[growing]].astype(np.uint32)) * 16777619
            at[growing] += 1
            growing = growing[continues[at[growing]]]
        if size >= shortest:
            found.append((owners[~bracket], hashes[~bracket]))
    owners, hashes = map(np.concatenate, zip(*found))
    return owners, hashes
