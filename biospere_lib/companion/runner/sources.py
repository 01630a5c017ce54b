"""Where the book's sources are: in the checkout, or inside the installed package."""

import hashlib
from functools import cache
from pathlib import Path

from ...core.errors import InputError

PACKAGE = Path(__file__).parents[2]


def book_root() -> Path:
    """The folder that holds _toc.yml, book/ and notebooks/."""
    return PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parent


@cache
def library_digest(*skipped: str) -> str:
    """Changes with any file of the library that is outside the `skipped` folders."""
    names = (path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.*")))
    kept = (name for name in names if {"__pycache__", "_book", *skipped}.isdisjoint(name.parts))
    return hashlib.sha256(b"".join((PACKAGE / name).read_bytes() for name in kept)).hexdigest()


def chapters() -> list[Path]:
    return sorted((book_root() / "notebooks").glob("*.py"))


def find_notebook(name: str) -> Path:
    return Path(name) if Path(name).is_file() else find_chapter(name)


def find_chapter(name: str) -> Path:
    """By its number or name: 3, correspond or 03_correspond."""
    stem = Path(name).stem
    for path in chapters():
        number, _, title = path.stem.partition("_")
        if stem in (path.stem, title, number, number.lstrip("0")):
            return path
    names = ", ".join(path.stem for path in chapters())
    raise InputError(f"There is no notebook {name!r}; the chapters are {names}.")
