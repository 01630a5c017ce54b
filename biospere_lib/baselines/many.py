"""Three or more languages in one space, by UMH."""

import time
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import torch

from ..alignment import Alignment
from ..devices import resolve_device
from ..embeddings import Embeddings
from ..errors import InputError
from ..fitting import FITTED_WORDS, checked_draws, preparation, usable
from ..maps import Space
from ..reports import raise_if_failed, report
from ..stage import Progress, silent
from ..task import Task
from ..verdict import Judge
from . import umh


def fit_many(
    languages: Mapping[str, Embeddings],
    seed: int = 0,
    device: str | torch.device = "auto",
    *,
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> dict[tuple[str, str], Alignment]:
    """An alignment for each pair of names, all in the space of the first language.

    Raises `NotAlignedError` for the first pair that fails its verdict.
    """
    started, place = time.perf_counter(), resolve_device(device)
    if len(languages) < 2:
        raise InputError("Aligning needs at least two languages.")
    configured: Any = umh.METHOD.configure(preset, settings or {})
    draws = checked_draws(seed, place)
    raw = [usable(side, name).vectors[:FITTED_WORDS].to(place) for name, side in languages.items()]
    chains = preparation(raw, equal_widths=True)
    sides = [chain(side) for chain, side in zip(chains, raw, strict=True)]
    maps = umh.hyperalign(sides, configured["umh"], configured["gromov"], draws, progress)
    asked = {"method": "umh", "preset": preset, "seed": seed, "languages": list(languages)}
    alignments = {}
    for (i, a), (j, b) in combinations(enumerate(languages), 2):
        judge, found = Judge(sides[i], sides[j], draws.seed()), Space.linear(maps[i], maps[j])
        task = Task(sides[i], sides[j], None, configured, draws, judge, progress)
        inputs = languages[a], languages[b]
        alignment = Alignment.of(Space(chains[i], chains[j]) + found, *inputs, place)
        alignment.report = report(task, judge.by_regrowth(found), inputs, asked, started)
        raise_if_failed(alignment, f"{a} and {b}")
        alignments[a, b] = alignment
    return alignments
