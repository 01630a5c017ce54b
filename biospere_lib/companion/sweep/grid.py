"""A grid file, and the cells that it stands for."""

import hashlib
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, ValidationError

from ...core.errors import InputError
from ...core.settings import Settings
from ...datasets.folders import fingerprint
from ...formats.texts import read_text
from ...methods import find_method
from ..runner.sources import book_root

MOST_CELLS = 100_000


class Cell(Settings):
    """One fit."""

    data: str
    method: str = "fast"
    seed: int = Field(default=0, ge=0)
    preset: str = "quick"
    max_vocab: int | None = Field(default=None, ge=1)
    seeds: Literal["none", "train", "identical"] = "none"
    settings: dict[str, Any] = Field(default_factory=dict)
    name: str = ""
    """The row of the table, if it is not the method's name."""

    @property
    def key(self) -> str:
        asked = self.model_dump_json(exclude={"name"}) + fingerprint(self.data)
        return hashlib.sha256(asked.encode()).hexdigest()[:24]

    @property
    def training(self) -> str:
        """Equal for cells that refine the same adversarial training, as an ablation's do."""
        if self.seeds != "none" or "align" not in find_method(self.method).stages:
            return self.key
        later = ("align.choice", "refine.", "correspond.", "transform.", "generate.", "muse.")
        kept = sorted(one for one in self.settings.items() if not one[0].startswith(later))
        return self.model_copy(update={"settings": dict(kept)}).key


def find_grid(name: str) -> Path:
    """A file, or one of the grids that come with the book."""
    shipped = {path.stem: path for path in sorted((book_root() / "book/grids").glob("*.yml"))}
    if not Path(name).is_file() and name not in shipped:
        raise InputError(f"There is no grid {name!r}; name a file or one of {', '.join(shipped)}.")
    return Path(name) if Path(name).is_file() else shipped[name]


def read_grid(path: Path) -> list[Cell]:
    """Every combination of the lists in each of `rows`, over the values at the top of the file."""
    try:
        top = yaml.safe_load(read_text(path, option=""))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}.") from error
    rows = top.pop("rows", [{}]) if isinstance(top, dict) else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{path} must hold names with values, and may hold a list of `rows`.")
    cells: dict[tuple[str, str], Cell] = {}
    for row in rows:
        axes = {str(k): v if isinstance(v, list) else [v] for k, v in (top | row).items()}
        for count, values in enumerate(product(*axes.values()), len(cells) + 1):
            if count > MOST_CELLS:
                raise InputError(f"{path} has more than the limit of {MOST_CELLS:,} cells.")
            cell = _checked(dict(zip(axes, values)), path)
            cells[cell.key, cell.name] = cell
    if not cells:
        raise InputError(f"{path} has an empty list, and so no cells.")
    return list(cells.values())


def _checked(values: dict[str, Any], path: Path) -> Cell:
    try:
        cell = Cell(**values)
    except ValidationError as error:
        fault, known = error.errors()[0], ", ".join(Cell.model_fields)
        cause = f"{fault['loc'][0]}: {fault['msg']}"
        raise InputError(f"{path}, {cause}. A grid takes {known}.") from None
    find_method(cell.method).configure(cell.preset, cell.settings)
    return cell
