"""A result folder: the fitted alignment, and exports that other tools read."""

import csv
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..core.embeddings import Embeddings
from ..core.errors import InputError
from ..core.maps import Affine, Chain, Space
from . import word2vec
from .bundles import opened_bundle, write_bundle
from .staging import check_writable, finish_interrupted, staged

FORMAT_VERSION = 1
ALIGNMENT, REPORT, FAILED_REPORT = "alignment.safetensors", "report.json", "failed-report.json"
RESULT_FILES = (ALIGNMENT, "source.vec", "target.vec", "dictionary.tsv", REPORT)
SIDES = ("source", "target")


@dataclass(eq=False, repr=False)
class Contents:
    """All that an alignment stores."""

    space: Space
    source: Embeddings
    """Every source word, in the shared space."""
    target: Embeddings
    floors: tuple[Tensor, Tensor]
    """Lower bounds of the hubness of each side's non-zero rows."""
    word_rows: tuple[Tensor, Tensor]
    """The `Embeddings.word_rows` of those rows."""
    seeds: Sequence[tuple[str, str]] = ()
    identical: bool = False
    spelling: bool = False
    report: dict[str, Any] = field(default_factory=dict)


def check_destination(folder: Path, overwrite: bool, inputs: tuple[Path, ...] = ()) -> None:
    """Refuse a folder that cannot be written, or in which writing would lose something."""
    check_writable(folder)
    finish_interrupted(folder)
    present = [folder / name for name in RESULT_FILES if os.path.lexists(folder / name)]
    for path in present:
        if path.is_dir() or any(
            one.exists() and path.exists() and path.samefile(one) for one in inputs
        ):
            raise InputError(f"{path} is an input or a folder, so use another --out.")
    present = [path for path in present if not _is_failure_report(path)]
    if present and not overwrite:
        raise InputError(f"{present[0]} exists already; use another --out, or --overwrite.")


def save_result(
    alignment: Contents, dictionary: Iterable[Sequence[Any]], folder: Path, overwrite: bool
) -> None:
    if alignment.report.get("aligned") is False:
        raise InputError("This attempt failed its verdict, so it is not saved as a result.")
    check_destination(folder, overwrite)
    with staged(folder) as draft:
        write_alignment(alignment, draft / ALIGNMENT)
        for name in SIDES:
            decimals = 6 if getattr(alignment.space, name).steps else None  # unmapped stays exact
            word2vec.write_text(getattr(alignment, name), draft / f"{name}.vec", decimals)
        with (draft / "dictionary.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, "excel-tab", lineterminator="\n").writerows(
                [*word2vec.one_field(words, "\t\n\r"), f"{score:.4f}", f"{confidence:.4f}"]
                for *words, score, confidence in dictionary
            )
        _write_report(alignment.report, draft / REPORT)
        check_destination(folder, overwrite)


def save_failure(report: dict[str, Any], folder: Path) -> Path:
    """Write the report of a failed run, beside any earlier result and never over it."""
    taken = [folder / name for name in RESULT_FILES if (folder / name).exists()]
    name = REPORT if all(map(_is_failure_report, taken)) else FAILED_REPORT
    with staged(folder) as draft:
        _write_report(report, draft / name)
    return folder / name


def _is_failure_report(path: Path) -> bool:
    try:
        return path.name == REPORT and json.loads(path.read_bytes())["aligned"] is False
    except OSError, ValueError, KeyError, TypeError:
        return False


def _write_report(report: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps({"format_version": FORMAT_VERSION} | report, indent=1) + "\n")


def write_alignment(alignment: Contents, path: Path) -> None:
    """Write the one file that holds all of an alignment."""
    tensors: dict[str, Tensor] = {}
    facts: dict[str, Any] = {
        name: getattr(alignment, name) for name in ("seeds", "identical", "spelling", "report")
    }
    for name, floors, rows in zip(SIDES, alignment.floors, alignment.word_rows, strict=True):
        side, chain = getattr(alignment, name), getattr(alignment.space, name)
        facts[name] = {"words": side.words, "steps": len(chain.steps)}
        tensors |= {f"{name}.vectors": side.vectors, f"{name}.hubness": floors}
        tensors[f"{name}.word_rows"] = rows
        for number, step in enumerate(chain.steps):
            parts = {key: part for key, part in asdict(step).items() if part is not None}
            tensors |= {f"{name}.{number}.{key}": part for key, part in parts.items()}
    write_bundle(path, tensors, facts, FORMAT_VERSION)


def find_alignment(folder: Path) -> Path:
    finish_interrupted(folder)
    if not (folder / ALIGNMENT).is_file():
        cause = "its run failed" if _is_failure_report(folder / REPORT) else f"no {ALIGNMENT}"
        raise InputError(f"{folder} holds no alignment: {cause}.")
    return folder / ALIGNMENT


def read_alignment[C: Contents](kind: type[C], path: Path, device: torch.device) -> C:
    def chain(name: str) -> Chain:
        steps = (f"{name}.{number}" for number in range(facts[name]["steps"]))
        parts = ((tensors.get(f"{step}.matrix"), tensors.get(f"{step}.offset")) for step in steps)
        return Chain(tuple(Affine(*both) for both in parts))

    def word_rows(name: str) -> Tensor:
        # 0.2.0 stored none, and measured hubness with every row as a word of its own.
        each_its_own = torch.arange(len(tensors[f"{name}.hubness"]), device=device)
        return tensors.get(f"{name}.word_rows", each_its_own)

    with opened_bundle(path, "an alignment", FORMAT_VERSION, device) as (tensors, facts):
        return kind(
            Space(*map(chain, SIDES)),
            Embeddings(facts["source"]["words"], tensors["source.vectors"]),
            Embeddings(facts["target"]["words"], tensors["target.vectors"]),
            (tensors["source.hubness"], tensors["target.hubness"]),
            (word_rows("source"), word_rows("target")),
            seeds=[tuple(pair) for pair in facts["seeds"]],
            **{name: facts[name] for name in ("identical", "spelling", "report")},
        )
