"""Text files: whole, or as lines that only a line break can end."""

from pathlib import Path

from ..core.errors import InputError
from .limits import LARGEST_TEXT


def read_text(path: Path, encoding: str = "utf-8") -> str:
    try:
        if path.stat().st_size > LARGEST_TEXT:
            raise InputError(f"{path} is larger than the limit of {LARGEST_TEXT:,} bytes.")
        text = path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text; save it as text in UTF-8, or name its encoding with "
            "--encoding (Windows often uses cp1252 or utf-16)."
        ) from error
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a text encoding.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes; if it is UTF-16, name that with --encoding.")
    return text


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    # splitlines would also split at U+2028 and its like, and shift every later line.
    return read_text(path, encoding).removesuffix("\n").split("\n")
