"""Options and input that several commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..core.errors import InputError

BAD_INPUT, NOT_ALIGNED = 2, 3

Result = Annotated[Path, Argument(metavar="DIR", help="A folder that `align` wrote.")]
Method = Annotated[str, Option(help="fast, biospere (the paper's), or a baseline: muse, vecmap, …")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Reverse = Annotated[bool, Option("--reverse", help="Translate from the target to the source.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Encoding = Annotated[str, Option(help="The encoding of the input files.")]
Language = Annotated[str | None, Option(help="Such as en: rank its words by frequency.")]
Preset = Annotated[str, Option(help="quick, or paper for the published settings.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier result at --out.")]
Columns = Annotated[str | None, Option(metavar="A,B", help="The dictionary's columns of words.")]
Table = Annotated[Path, Option("--out", metavar="FILE.csv", help="The table to write.")]
MaxVocab = Annotated[int | None, Option(help="Read only this many words of each.")]


def settings(preset: str, changes: list[str] | None) -> dict[str, Any]:
    """--preset and --set, as the library's keyword arguments."""
    return {"preset": preset, "settings": dict(map(_setting, changes or []))}


def _setting(change: str) -> tuple[str, Any]:
    name, equals, value = change.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as search.starts=100, and not {change!r}.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value


@contextmanager
def new_table(out: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a place for a CSV file, which becomes `out` if the block ends without error."""
    from ..formats.staging import check_writable, written_whole

    if out.is_dir() or out.suffix == ".ipynb":
        raise InputError(f"{out} is no place for a table; give --out a name such as table.csv.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists already; use another --out, or --overwrite.")
    check_writable(out.parent)
    out.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(out) as partial:
        yield partial


@contextmanager
def needs(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f'This needs {error.name}: in a clone of biospere, run pip install ".[{extra}]".'
        ) from error
