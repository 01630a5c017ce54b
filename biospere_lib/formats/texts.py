"""The one way in for files and pipes: as bytes, as text, or as lines."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from ..core.errors import InputError
from .limits import LARGEST_TEXT

COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip,
    rb"BZh\d1AY&SY": bz2,
    rb"\xfd7zXZ\x00": lzma,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd,
}
type Source = Path | IO[bytes]


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[Any]:
    """Its bytes, decompressed. A failure to read them inside the block is an `InputError`."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"{encoding!r} is not a text encoding.") from error
    file: Any
    try:
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as file:
            kinds = [kind for magic, kind in COMPRESSIONS.items() if re.match(magic, file.peek(10))]
            yield kinds[0].open(file) if kinds else file
    except (EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise InputError(f"{_named(source)} is cut off or damaged: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {_named(source)}: {error.strerror or error}.") from error


def read_text(source: Source, encoding: str = "utf-8", option: str = "--encoding") -> str:
    """`option` is how the user would name another encoding, if they can."""
    with opened(source, encoding) as stream:
        data = stream.read(LARGEST_TEXT + 1)
    if len(data) > LARGEST_TEXT:
        raise InputError(f"{_named(source)} is larger than the limit of {LARGEST_TEXT:,} bytes.")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
        if "\0" in text:
            raise UnicodeError("it holds NUL")
    except UnicodeError as error:
        other = f", or name its encoding with {option} (Windows often uses cp1252 or utf-16)"
        raise InputError(
            f"{_named(source)} is not {encoding} text; save it as text in UTF-8{option and other}."
        ) from error
    return text


def read_lines(source: Source, encoding: str = "utf-8") -> list[str]:
    # splitlines would also split at U+2028 and its like, and shift every later line.
    text = read_text(source, encoding)
    return text.removesuffix("\n").split("\n") if text else []


def _named(source: Source) -> object:
    return source if isinstance(source, Path) else "Standard input"
