"""A folder of the user's own files: `source.*`, `target.*` and perhaps `gold.*`."""

import csv
import hashlib
from functools import cache
from pathlib import Path

from ..core.dictionary import Dictionary
from ..core.embeddings import Embeddings
from ..core.errors import InputError
from ..formats.dictionaries import load_dictionary
from ..formats.npz import write_npz
from ..formats.vectors import load_embeddings

ROLES = "source", "target", "gold"


def read_folder(
    folder: Path, max_vocab: int | None
) -> tuple[Embeddings, Embeddings, Dictionary | None]:
    files = _files(folder)
    for role in ("source", "target"):
        if role not in files:
            raise InputError(
                f"{folder} needs a file of vectors named {role}.*, such as {role}.vec."
            )
    source, target = (load_embeddings(files[role], max_vocab) for role in ("source", "target"))
    if "gold" not in files:
        return source, target, None
    gold = load_dictionary(files["gold"], vocabularies=(source, target))
    gold.check(source, target)
    return source, target, gold


def write_folder(
    folder: Path, source: Embeddings, target: Embeddings, gold: Dictionary | None
) -> None:
    folder.mkdir(parents=True)
    write_npz(source, folder / "source.npz")
    write_npz(target, folder / "target.npz")
    if gold:
        # Scores name their dictionary, so the file carries its name.
        name = "-".join(gold.name.removeprefix("gold.").replace(",", "").split())
        with (folder / f"gold.{name}.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab").writerows(gold.pairs)


def fingerprint(name: str) -> str:
    """Changes when the files of the folder `name` do. It is empty if there is no such folder."""
    files = _files(Path(name)).values() if name and Path(name).is_dir() else ()
    return "".join(_digest(path.resolve(), path.stat().st_mtime_ns) for path in files)


@cache
def _digest(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files(folder: Path) -> dict[str, Path]:
    files = {}
    for role in ROLES:
        found = sorted(p for p in folder.glob(f"{role}.*", case_sensitive=False) if p.is_file())
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise InputError(f"{folder} holds {names}; keep only one {role} there.")
        if found:
            files[role] = found[0]
    return files
