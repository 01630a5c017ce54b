"""Where the book's sources are: in the checkout, or inside the installed package."""

from pathlib import Path

from ...core.errors import InputError


def book_root() -> Path:
    """The folder that holds _toc.yml, book/ and notebooks/."""
    package = Path(__file__).parents[2]
    return package / "_book" if (package / "_book").is_dir() else package.parent


def chapters() -> list[Path]:
    return sorted((book_root() / "notebooks").glob("*.py"))


def find_notebook(name: str) -> Path:
    """A file, or a chapter by its number or name: 3, correspond or 03_correspond."""
    if Path(name).is_file():
        return Path(name)
    stem = Path(name).stem
    for path in chapters():
        number, _, title = path.stem.partition("_")
        if stem in (path.stem, title, number, number.lstrip("0")):
            return path
    names = ", ".join(path.stem for path in chapters())
    raise InputError(f"There is no notebook {name!r}; name a file or one of {names}.")
