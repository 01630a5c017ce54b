"""A result folder: the fitted alignment, and exports that other tools read."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..alignment import Alignment
from ..devices import resolve_device
from ..embeddings import Embeddings
from ..errors import InputError
from ..maps import Affine, Chain, Space
from . import word2vec
from .bundles import opened_bundle, write_bundle
from .staging import check_writable, finish_interrupted, staged

FORMAT_VERSION = 1
ALIGNMENT, REPORT, FAILED_REPORT = "alignment.safetensors", "report.json", "failed-report.json"
RESULT_FILES = (ALIGNMENT, "source.vec", "target.vec", "dictionary.tsv", REPORT)
SIDES = ("source", "target")


def check_destination(folder: Path, overwrite: bool, inputs: tuple[Path, ...] = ()) -> None:
    """Refuse a folder that cannot be written, or in which writing would lose something."""
    check_writable(folder)
    finish_interrupted(folder)
    present = [folder / name for name in RESULT_FILES if os.path.lexists(folder / name)]
    for path in present:
        if path.is_dir() or any(
            one.exists() and path.exists() and path.samefile(one) for one in inputs
        ):
            raise InputError(
                f"{path} is an input or a folder, and would be replaced; use another --out."
            )
    present = [path for path in present if not _is_failure_report(path)]
    if present and not overwrite:
        raise InputError(f"{present[0]} exists already; use another --out, or --overwrite.")


def save_alignment(
    alignment: Alignment, folder: str | os.PathLike, overwrite: bool = False
) -> None:
    folder = Path(folder)
    if alignment.report.get("aligned") is False:
        raise InputError("This attempt was judged to have failed, so it is not saved as a result.")
    check_destination(folder, overwrite)
    with staged(folder) as draft:
        write_alignment(alignment, draft / ALIGNMENT)
        for name in SIDES:
            unmapped = not getattr(alignment.space, name).steps
            word2vec.write_text(
                getattr(alignment, name), draft / f"{name}.vec", None if unmapped else 6
            )
        with (draft / "dictionary.tsv").open("w", encoding="utf-8", newline="\n") as file:
            for source, target, score, confidence in alignment.dictionary():
                words = "\t".join(word2vec.one_field((source, target), "\t\n\r"))
                file.write(f"{words}\t{score:.4f}\t{confidence:.4f}\n")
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
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _write_report(report: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps({"format_version": FORMAT_VERSION} | report, indent=1) + "\n")


def write_alignment(alignment: Alignment, path: Path) -> None:
    """Write the one file that holds all of an alignment."""
    tensors: dict[str, Tensor] = {}
    facts: dict[str, Any] = {
        name: getattr(alignment, name) for name in ("seeds", "identical", "spelling", "report")
    }
    for name, floors in zip(SIDES, alignment.floors, strict=True):
        side, chain = getattr(alignment, name), getattr(alignment.space, name)
        facts[name] = {"words": side.words, "steps": len(chain.steps)}
        tensors |= {f"{name}.vectors": side.vectors, f"{name}.hubness": floors}
        for number, step in enumerate(chain.steps):
            parts = {key: part for key, part in asdict(step).items() if part is not None}
            tensors |= {f"{name}.{number}.{key}": part for key, part in parts.items()}
    write_bundle(path, tensors, facts, FORMAT_VERSION)


def load_alignment(folder: str | os.PathLike, device: str | torch.device = "auto") -> Alignment:
    """Open what `Alignment.save` or `biospere align` wrote."""
    folder, place = Path(folder), resolve_device(device)
    finish_interrupted(folder)
    path = folder / ALIGNMENT
    if not path.is_file():
        cause = (
            "its run failed" if _is_failure_report(folder / REPORT) else f"it has no {ALIGNMENT}"
        )
        raise InputError(f"{folder} holds no alignment: {cause}.")
    return read_alignment(path, place)


def read_alignment(path: Path, device: torch.device) -> Alignment:
    with opened_bundle(path, "an alignment", FORMAT_VERSION, device) as (tensors, facts):
        return _assembled(tensors, facts)


def _assembled(tensors: dict[str, Tensor], facts: dict[str, Any]) -> Alignment:
    def chain(name: str) -> Chain:
        steps = (f"{name}.{number}" for number in range(facts[name]["steps"]))
        return Chain(
            tuple(Affine(tensors.get(f"{s}.matrix"), tensors.get(f"{s}.offset")) for s in steps)
        )

    source, target = (
        Embeddings(facts[name]["words"], tensors[f"{name}.vectors"]) for name in SIDES
    )
    return Alignment(
        Space(*map(chain, SIDES)),
        source,
        target,
        (tensors["source.hubness"], tensors["target.hubness"]),
        [tuple(pair) for pair in facts["seeds"]],
        facts["identical"],
        facts["spelling"],
        facts["report"],
    )
