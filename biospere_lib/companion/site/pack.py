"""One folder for a room with no network: the book, slides, notebooks, library and data."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import nbformat

from ...core.errors import InputError
from ...core.progress import Progress, silent
from ...datasets import load_dataset
from ...datasets.folders import write_folder
from ..course.handouts import handout
from ..runner.execution import defaults, read
from ..runner.sources import PACKAGE, book_root, chapters
from .book import book_parameters, build_book


def build_pack(out: Path, given: Mapping[str, str] = {}, progress: Progress = silent) -> Path:
    """It holds no solutions. The folder appears only when it is whole."""
    parameters = book_parameters("quick", given)
    if out.exists():
        raise InputError(f"{out} exists already, and may hold someone's work; use another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as scratch:
        draft = Path(scratch, "pack")
        build_book(draft / "book", "quick", given, progress, solutions=False)
        data = parameters.get("data", defaults(read(chapters()[0]))["data"])
        folder = _copy_data(data, draft)
        for source in chapters():
            own = defaults(read(source))
            own |= {name: parameters[name] for name in own.keys() & parameters.keys()}
            own |= {"data": folder} if own.get("data") == data else {}
            nbformat.write(handout(source, own), draft / f"{source.stem}.ipynb")
        _copy_library(draft)
        shutil.copy(Path(__file__).with_name("pack.md"), draft / "README.md")
        draft.rename(out)
    return out


def _copy_data(data: str, pack: Path) -> str:
    pair, folder = load_dataset(data), f"data/{Path(data).resolve().name}"
    write_folder(pack / folder, pair.source, pair.target, pair.dictionaries and pair.widest_gold())
    return folder


def _copy_library(pack: Path) -> None:
    """A kernel imports from its own folder first, so beside the notebooks this needs no installing."""
    copy, installed = pack / PACKAGE.name, distribution("biospere")
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__", "_book"))
    for name in ("book/results", "book/grids"):
        shutil.copytree(book_root() / name, copy / "_book" / name)
    (info := pack / f"biospere-{installed.version}.dist-info").mkdir()
    (info / "METADATA").write_text(installed.read_text("METADATA") or "", "utf-8")
    needed = (re.sub(r"; extra == .lab.$", "", line) for line in installed.requires or ())
    (pack / "requirements.txt").write_text(
        "".join(f"{line}\n" for line in needed if "extra ==" not in line)
    )
